package event

import "time"

// State is the health of a camera.
type State string

// The states of a camera.
const (
	Online   State = "online"
	Degraded State = "degraded" // connected, but not all is seen
	Offline  State = "offline"
)

// Status reports a change in the state of a camera. It is stored.
type Status struct {
	Camera string `json:"camera"`
	State  State  `json:"state"`
	// Reason is a fixed code for programs; Detail is a sentence for people.
	Reason string    `json:"reason"`
	Detail string    `json:"detail"`
	At     time.Time `json:"at"`
	Worker string    `json:"worker"`
}

// Scores holds the smoothed labels of one clip. It is not stored.
type Scores struct {
	Camera string `json:"camera"`
	// Zone is empty for the whole picture.
	Zone string    `json:"zone,omitempty"`
	At   time.Time `json:"at"`
	// Top is sorted best first.
	Top []Score `json:"top"`
}

// Score is the score of one action, from 0 to 1.
type Score struct {
	Action string  `json:"action"`
	Score  float64 `json:"score"`
}

// HeartbeatInterval is how often a worker should send a [Heartbeat].
const HeartbeatInterval = 5 * time.Second

// Heartbeat shows that a process is alive. It is not stored.
type Heartbeat struct {
	Worker string    `json:"worker"`
	At     time.Time `json:"at"`
	// Cameras maps the name of each of the worker's cameras to its state.
	Cameras map[string]State `json:"cameras"`
}

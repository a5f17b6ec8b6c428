// Package event holds the messages that Tubelet publishes, and the form that names take in subjects.
package event

import (
	"time"

	"github.com/oklog/ulid/v2"
)

// Type is the place of a message in the life of its event.
type Type string

// An event is one Start, any number of Updates and one End.
const (
	Start  Type = "start"
	Update Type = "update"
	End    Type = "end"
)

// Reason says why an event ended.
type Reason string

// The reasons of an End.
const (
	ReasonEnded       Reason = "ended"        // the action stopped
	ReasonSourceEnded Reason = "source_ended" // the file ran out
	ReasonCameraLost  Reason = "camera_lost"
	ReasonReload      Reason = "reload"
	ReasonShutdown    Reason = "shutdown"
	ReasonRestart     Reason = "restart" // the process died while the event was open
	ReasonHandover    Reason = "handover"
)

// Event is one message about one occurrence of an action. Times are published
// in UTC, whatever their location here.
type Event struct {
	// ID is shared by all the messages of an occurrence; see [NewID].
	ID   string `json:"id"`
	Type Type   `json:"type"`
	// Seq rises with each message of an occurrence.
	Seq int       `json:"seq"`
	At  time.Time `json:"at"`

	Camera string `json:"camera"`
	// Zone is empty for the whole picture.
	Zone string `json:"zone,omitempty"`
	// Box is left, top, right and bottom, from 0 to 1; all zero if unknown.
	Box    [4]float64 `json:"box,omitzero"`
	Action string     `json:"action"`
	// Score is the present score and Peak the highest so far, from 0 to 1.
	Score float64 `json:"score"`
	Peak  float64 `json:"peak"`

	StartedAt time.Time `json:"started_at"`
	// EndedAt is set in an End only.
	EndedAt time.Time `json:"ended_at,omitzero"`
	// StartS and EndS are seconds into a file, and nil for a live source.
	StartS *float64 `json:"start_s,omitempty"`
	EndS   *float64 `json:"end_s,omitempty"`
	// Reason is set in an End only.
	Reason Reason `json:"reason,omitempty"`

	// Snapshot and Clip are links to a JPEG and an MP4 of a live camera's event.
	Snapshot string `json:"snapshot,omitempty"`
	Clip     string `json:"clip,omitempty"`
	// Test marks an event that was sent to try the way to the subscribers.
	Test bool `json:"test,omitempty"`
}

// NewID returns a new event ID: a ULID, which sorts by the time of the call.
func NewID() string { return ulid.Make().String() }

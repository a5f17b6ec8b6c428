package watch

import (
	"time"

	"tubelet/event"
	"tubelet/infer"
	"tubelet/tamper"
)

// Reasons that a watcher adds to those of package ingest. A tamper.Kind is a reason too.
const (
	Connecting = "connecting"
	Stopped    = "stopped"
	Stalled    = "stalled"
	Shedding   = "shedding"
	Damaged    = "damaged"
	Slow       = "slow"
	NewView    = "new_view"
)

// Health is a live camera's state, and its counts since the start.
type Health struct {
	State  event.State `json:"state"`
	Reason string      `json:"reason"`
	Detail string      `json:"detail"`
	// BlindSince is set while an action would probably be missed, and says since when.
	BlindSince time.Time `json:"blind_since,omitzero"`
	// Clips were judged. Shed frames were dropped because the model had no time for them, and
	// Damaged pictures because packets were lost.
	Clips   int `json:"clips"`
	Shed    int `json:"shed"`
	Damaged int `json:"damaged"`
	infer.Work
}

// Blind reports whether an action would probably be missed.
func (h Health) Blind() bool { return !h.BlindSince.IsZero() }

var tamperAdvice = map[tamper.Kind]string{
	tamper.Covered: "nothing can be seen in most of the picture; check that the lens is not covered, and that the room has some light",
	tamper.Blurred: "the picture has lost its sharpness; clean the lens, and check its focus",
	tamper.Moved:   "the camera no longer shows the scene that it did; turn it back, or its new view is taken as the usual one after an hour",
	tamper.Frozen:  "video arrives, but its picture stands still; restart the camera, or whatever relays it",
}

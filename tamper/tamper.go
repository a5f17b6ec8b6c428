// Package tamper notices a camera that still sends video but is blind: covered, blurred, turned away or frozen.
package tamper

import (
	"time"

	"tubelet/video"
)

// Kind names what is wrong with a camera's picture.
type Kind string

// The kinds of tampering.
const (
	None    Kind = ""
	Covered Kind = "covered"
	Blurred Kind = "blurred"
	Moved   Kind = "moved"
	Frozen  Kind = "frozen"
)

// Verdict says whether a camera can see.
type Verdict struct {
	Kind Kind
	// Since is when the trouble began, not when it was decided.
	Since time.Time
	// Adopted says that Kind is None because a moved camera's new view has become the usual one.
	// It is true only on the call that adopts the view.
	Adopted bool
}

// Detector watches one camera, across reconnections, from one goroutine. The zero value is ready for use.
type Detector struct{ verdict Verdict }

// Add takes the camera's picture at a time, and returns the verdict in force.
func (d *Detector) Add(f *video.Frame, at time.Time) Verdict {
	return d.verdict
}

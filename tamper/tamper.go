// Package tamper notices a camera that still sends video but is blind: covered, blurred, turned away or frozen.
//
// Once a second a frame is reduced to a grey thumbnail, and that to a view: a grid of cells, each with the direction
// of its edges and its energy at three scales. Directions and ratios of energies outlast changes of light.
// The view is compared with a reference that follows the scene slowly, and an alarm turns lasting findings into a
// verdict. Apart from that, recent thumbnails are compared with one another to notice a stuck picture.
package tamper

import (
	"slices"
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

const (
	// samplePeriod is the least time between the frames that are looked at: a second, less room for jitter.
	samplePeriod = 800 * time.Millisecond
	// maxSpan is the most time that one frame stands for, so that a gap in the video proves nothing.
	maxSpan = 8 * time.Second
	// adoptTime is how long a camera must stay turned away for its new view to become the usual one.
	adoptTime = time.Hour
)

// Detector watches one camera, across reconnections, from one goroutine. The zero value is ready for use.
type Detector struct {
	// Ignore lists what is usual for the camera. It is never the verdict, and hides no other.
	Ignore []Kind

	// last is the time of the last frame that was looked at.
	last time.Time
	// thumbnail and view are that frame's.
	thumbnail thumbnail
	view      view

	reference reference
	alarm     alarm
	freeze    freezeCheck
	// movedAt is when the verdict became Moved. It is zero under any other verdict.
	movedAt time.Time
}

// Add takes the camera's picture at a time, and returns the verdict in force. It keeps no reference to the frame.
func (d *Detector) Add(f *video.Frame, at time.Time) Verdict {
	elapsed := at.Sub(d.last)
	tooSoon := !d.last.IsZero() && elapsed.Abs() < samplePeriod
	if tooSoon || f.Width <= 0 || f.Height <= 0 {
		return d.verdict()
	}
	span := min(elapsed, maxSpan)
	if d.last.IsZero() || elapsed < 0 {
		span = samplePeriod
	}
	d.last = at

	d.thumbnail.fill(f)
	d.view.measure(&d.thumbnail)
	d.freeze.add(&d.thumbnail, &d.view, at, span)
	finding := Covered
	if !isBlank(&d.thumbnail, &d.view) {
		finding = d.reference.check(&d.view, span)
	}
	d.alarm.add(finding, at, span)

	switch {
	case d.alarm.verdict.Kind != Moved:
		d.movedAt = time.Time{}
	case slices.Contains(d.Ignore, Moved): // the next trouble is then judged against the new view
		d.adopt(span)
	case d.movedAt.IsZero():
		d.movedAt = at
	case finding == Moved && at.Sub(d.movedAt) >= adoptTime:
		return d.adopt(span)
	}
	return d.verdict()
}

// adopt takes the present view as the usual one.
func (d *Detector) adopt(span time.Duration) Verdict {
	d.reference.reset(&d.view, span)
	d.alarm = alarm{}
	d.movedAt = time.Time{}
	verdict := d.verdict()
	verdict.Adopted = verdict.Kind == None
	return verdict
}

// verdict puts a lost view before a stuck picture, as a cover or a blur also takes away the noise that shows life.
func (d *Detector) verdict() Verdict {
	for _, v := range []Verdict{d.alarm.verdict, d.freeze.verdict} {
		if v.Kind != None && !slices.Contains(d.Ignore, v.Kind) {
			return v
		}
	}
	return Verdict{}
}

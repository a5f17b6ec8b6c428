// Package clipper turns frames into sliding, overlapping clips, crops their views, and cuts them
// into tubelets.
package clipper

import (
	"context"
	"math"
	"slices"
	"time"

	"tubelet/video"
)

// Clip is a run of frames of one size. Overlapping clips share their frames, so they are not to
// be changed. A frame is repeated where the source was slower than the clip's rate.
type Clip struct {
	// Frames are as they were decoded, and Views is what is to be judged of them.
	Frames []*video.Frame
	Views  []View
	// Cut says that the clip does not continue the one before it.
	Cut bool
}

// Last is the newest frame, whose times are the clip's.
func (c Clip) Last() *video.Frame { return c.Frames[len(c.Frames)-1] }

// After returns the distinct frames that are later than all of an earlier clip's, which may have none.
func (c Clip) After(earlier Clip) []*video.Frame {
	distinct := slices.Compact(slices.Clone(c.Frames))
	if len(earlier.Frames) == 0 {
		return distinct
	}
	return slices.DeleteFunc(distinct, func(f *video.Frame) bool { return f.Time <= earlier.Last().Time })
}

// Run makes clips until in is closed or ctx ends. It does not close out.
func Run(ctx context.Context, in <-chan video.Frame, o Options, out chan<- Clip) error {
	w := window{viewer: viewer{Options: o}}
	for {
		var clips []Clip
		var f video.Frame
		var more bool
		select {
		case f, more = <-in:
		case <-ctx.Done():
			return ctx.Err()
		}
		if more {
			clips = w.add(&f)
		} else {
			clips = w.flush()
		}
		for _, c := range clips {
			select {
			case out <- c:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		if !more {
			return nil
		}
	}
}

// window holds the newest frames, one for each slot of time.
type window struct {
	viewer
	frames  []*video.Frame
	all     []*video.Frame // those, once each, and the ones between them
	origin  time.Duration  // the time of slot 0
	slot    int            // of the newest frame
	due     float64        // the slot that ends the next clip
	unsent  bool           // the newest frame is in no clip yet
	started bool           // a clip has gone out since the last cut
}

func (w *window) add(f *video.Frame) (clips []Clip) {
	if n := len(w.frames); n > 0 && (f.Cut || f.Width != w.frames[n-1].Width || f.Height != w.frames[n-1].Height) {
		clips = w.flush()
	}
	if len(w.frames) == 0 {
		w.origin, w.slot, w.due = f.Time, -1, float64(w.Frames-1)
	}
	for _, b := range w.Ignore {
		b.Paint(f)
	}
	w.all = append(w.all, f)
	// A frame may be one slot early: the decoder's slots need not start where these do.
	slot := w.slotOf(f.Time - w.origin)
	if slot < w.slot || w.Flow && len(w.frames) > 0 && w.slotOf(f.Time) == w.slotOf(w.frames[len(w.frames)-1].Time) {
		return clips
	}
	slot = max(slot, w.slot+1)
	for range min(slot-w.slot-1, w.Frames) {
		w.frames = append(w.frames, w.frames[len(w.frames)-1])
	}
	w.frames = append(w.frames, f)
	w.frames = slices.Delete(w.frames, 0, max(len(w.frames)-w.Frames, 0))
	w.all = slices.Delete(w.all, 0, slices.Index(w.all, w.frames[0]))
	w.slot, w.unsent = slot, true

	if late := float64(slot) - w.due + 1e-6; late >= 0 {
		hop := w.Hop.Seconds() * w.rate()
		w.due += hop * (math.Floor(late/hop) + 1)
		clips = append(clips, w.clip())
	}
	return clips
}

func (w *window) slotOf(t time.Duration) int { return int((t + time.Millisecond).Seconds() * w.rate()) }

// clip stretches the frames over a whole clip if there are too few.
func (w *window) clip() Clip {
	c := Clip{Frames: make([]*video.Frame, w.Frames), Cut: !w.started}
	for i := range c.Frames {
		c.Frames[i] = w.frames[i*len(w.frames)/w.Frames]
	}
	c.Views = w.views(c.Frames, w.all[:slices.Index(w.all, c.Last())+1])
	w.unsent, w.started = false, true
	return c
}

// flush ends a run of frames, so that its tail is seen too, however short the run was.
func (w *window) flush() (clips []Clip) {
	if w.unsent {
		clips = append(clips, w.clip())
	}
	*w = window{viewer: viewer{Options: w.Options}}
	return clips
}

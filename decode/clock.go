package decode

import (
	"sync/atomic"
	"time"
)

// clock turns a stream's timestamps into times that start at zero and always rise.
type clock struct {
	period time.Duration // the step across a jump

	begun         bool
	stamp, now    time.Duration
	width, height int
	withheld      bool
}

// admit reports whether a frame is whole, and counts in damaged, if not nil, those that are not.
func (c *clock) admit(h header, damaged *atomic.Int64) bool {
	lost := h.refused
	if h.damaged {
		lost++
		if !c.begun {
			c.begun, c.stamp = true, h.stamp // offsets into a file still count from its first frame
		}
	}
	c.withheld = c.withheld || lost > 0
	if damaged != nil {
		damaged.Add(lost)
	}
	return !h.damaged
}

// set fills in f.Time and f.Cut. A step forward of more than longest is a jump, and so is a step
// back, unless it is small enough to be jitter.
func (c *clock) set(f *Frame, h header, longest time.Duration) {
	const jitter = 100 * time.Millisecond
	if !h.stamped {
		h.stamp = c.stamp + c.period
	}
	switch step := h.stamp - c.stamp; {
	case !c.begun:
	case step < -jitter || step > longest:
		c.now += c.period
		f.Cut = true
	default:
		c.now += max(step, time.Millisecond)
		f.Cut = c.withheld && step > time.Second || f.Width != c.width || f.Height != c.height
	}
	f.Time = c.now
	c.begun, c.stamp, c.width, c.height, c.withheld = true, h.stamp, f.Width, f.Height, false
}

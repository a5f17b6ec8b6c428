// Package smooth turns the scores of one view's overlapping clips into the start, updates and end
// of events, so that one occurrence of an action is one event.
package smooth

import (
	"context"
	"slices"
	"time"
)

// span is how far back clips are averaged: three of them at the default hop.
const span = time.Second

// Clip is the scores of one clip, from 0 to 1, one for each rule.
type Clip struct {
	// Start and End are the stream's times of its first and last frames.
	Start, End time.Duration
	// Arrived is passed on to the report.
	Arrived time.Time
	// Cut says that it does not continue the clip before it.
	Cut    bool
	Scores []float32
}

// Report is a clip with its scores smoothed, and the changes that it brought.
type Report struct {
	Clip
	Changes []Change
	// Final marks the report that follows the last clip, which it repeats.
	Final bool
}

// Options sets up Run.
type Options struct {
	Rules []Rule
	// Hop is the time between clips.
	Hop time.Duration
	// Whole says that the clips are a whole recording. One that is too short for an action's
	// MinDuration then has an event if the action fills it.
	Whole bool
}

// Run reports on each clip until in is closed, and then ends the events that are open. If ctx ends
// first they stay open. It does not close out.
func Run(ctx context.Context, in <-chan Clip, o Options, out chan<- Report) error {
	s := newSmoother(o)
	for {
		var r Report
		select {
		case c, ok := <-in:
			if ok {
				r = s.add(c)
			} else {
				r = s.finish()
			}
		case <-ctx.Done():
			return ctx.Err()
		}
		select {
		case out <- r:
		case <-ctx.Done():
			return ctx.Err()
		}
		if r.Final {
			return nil
		}
	}
}

type smoother struct {
	Options
	recent []Clip
	last   Clip // smoothed
	clips  int
	tracks []track
}

func newSmoother(o Options) *smoother {
	s := &smoother{Options: o}
	for i, rule := range o.Rules {
		s.tracks = append(s.tracks, track{Rule: rule, slack: o.Hop / 2, event: Change{Rule: i}})
	}
	return s
}

func (s *smoother) add(c Clip) Report {
	s.recent = slices.DeleteFunc(s.recent, func(old Clip) bool { return c.Cut || c.End-old.End > span+min(s.Hop, span)/2 })
	s.recent = append(s.recent, c)
	c.Scores = make([]float32, len(c.Scores))
	r := Report{Clip: c}
	for i := range s.tracks {
		for _, old := range s.recent {
			c.Scores[i] += old.Scores[i]
		}
		c.Scores[i] /= float32(len(s.recent))
		r.Changes = s.tracks[i].add(c, c.Scores[i], r.Changes)
	}
	s.last = c
	s.clips++
	return r
}

func (s *smoother) finish() Report {
	r := Report{Clip: s.last, Final: true}
	for i := range s.tracks {
		t := &s.tracks[i]
		if s.Whole && t.rising > 0 && t.rising == s.clips {
			r.Changes = t.start(s.last, r.Changes)
		}
		if t.open {
			if t.lastSeen == s.last.End {
				t.event.End = s.last.End
			}
			r.Changes = t.end(r.Changes)
		}
	}
	return r
}

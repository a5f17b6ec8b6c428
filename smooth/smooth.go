// Package smooth turns the scores of one source's overlapping clips into the start, updates and end
// of events, so that one occurrence of an action is one event, however many views see it.
package smooth

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tubelet/video"
)

// span is how far back clips are averaged: three of them at the default hop.
const span = time.Second

// Clip is the scores of one clip.
type Clip struct {
	// Start and End are the stream's times of its first and last frames.
	Start, End time.Duration
	// Arrived is passed on to the report.
	Arrived time.Time
	// Cut says that it does not continue the clip before it.
	Cut   bool
	Views []View
	// Rules, if set, replace those in use. An event carries on if one of them has its rule's name.
	// In a report they are always set.
	Rules []Rule
}

// Highest is each rule's best score in any view. A clip may have no view, if there is nothing to look at.
func (c Clip) Highest() []float32 {
	if len(c.Views) == 0 {
		return make([]float32, len(c.Rules))
	}
	scores := slices.Clone(c.Views[0].Scores)
	for _, v := range c.Views[1:] {
		for i, score := range v.Scores {
			scores[i] = max(scores[i], score)
		}
	}
	return scores
}

// View is what was seen through one crop.
type View struct {
	video.Crop
	// Scores are from 0 to 1, one for each rule.
	Scores []float32
}

// Report is a clip with its scores smoothed, and the changes that it brought.
type Report struct {
	Clip
	Changes []Change
	// Final marks the report that follows the last clip, which it repeats.
	Final bool
}

// Options sets up a Smoother.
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
	s := New(o)
	for {
		var r Report
		select {
		case c, ok := <-in:
			if ok {
				r = s.Add(c)
			} else {
				r = s.Finish()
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

// Smoother is the state of Run, for a caller that has the clips at hand.
type Smoother struct {
	o      Options
	recent []Clip
	last   Clip // smoothed
	clips  int
	tracks [][]*track // of each rule
	made   int
}

// New returns a smoother that has seen nothing.
func New(o Options) *Smoother { return &Smoother{o: o, tracks: make([][]*track, len(o.Rules))} }

// Add reports on the next clip.
func (s *Smoother) Add(c Clip) Report {
	retired := s.replace(c.Rules)
	c.Rules = s.o.Rules
	s.recent = slices.DeleteFunc(s.recent, func(old Clip) bool { return c.Cut || c.End-old.End > span+min(s.o.Hop, span)/2 })
	s.recent = append(s.recent, c)
	c.Views = slices.SortedStableFunc(slices.Values(c.Views), func(a, b View) int { return cmp.Compare(a.Box.Area(), b.Box.Area()) })
	for i, v := range c.Views {
		c.Views[i].Scores = s.average(v)
	}
	r := Report{Clip: c, Changes: retired}
	for rule := range s.tracks {
		s.assign(rule, c.Views)
		s.tracks[rule] = slices.DeleteFunc(s.tracks[rule], func(t *track) bool {
			r.Changes = t.add(c, r.Changes)
			return t.spent(c)
		})
	}
	s.last = c
	s.clips++
	return r
}

// replace returns the ends of the events that no new rule carries on.
func (s *Smoother) replace(rules []Rule) (ends []Change) {
	if rules == nil {
		return nil
	}
	tracks := make([][]*track, len(rules))
	for _, t := range slices.Concat(s.tracks...) {
		if at := slices.IndexFunc(rules, func(r Rule) bool { return r.Name == t.Name }); at >= 0 {
			t.Rule = &rules[at]
			t.event.Rule = at
			tracks[at] = append(tracks[at], t)
		} else if t.open {
			t.event.Retired = true
			ends = t.end(ends)
		}
	}
	if !slices.EqualFunc(rules, s.o.Rules, func(a, b Rule) bool { return a.Name == b.Name }) {
		s.recent = nil
	}
	s.o.Rules, s.tracks = rules, tracks
	return ends
}

func (s *Smoother) average(v View) []float32 {
	mean, n := make([]float32, len(v.Scores)), float32(0)
	for _, c := range s.recent {
		if at := slices.IndexFunc(c.Views, func(old View) bool { return old.ID == v.ID }); at >= 0 {
			n++
			for i, score := range c.Views[at].Scores {
				mean[i] += score
			}
		}
	}
	for i := range mean {
		mean[i] /= n
	}
	return mean
}

// assign gives each view, smallest first, to the occurrence that it overlaps, or else to a new one.
// A track moves to the first view that sees its action, so views apart from each other never share one.
func (s *Smoother) assign(rule int, views []View) {
	for _, t := range s.tracks[rule] {
		t.sighting = sighting{threshold: 1}
	}
	r := &s.o.Rules[rule]
	for _, v := range views {
		seen := sighting{v.Scores[rule], r.thresholdIn(v.Zone)}
		// A view of two occurrences counts for neither, or each would last as long as the other.
		var under *track
		count := 0
		for _, t := range s.tracks[rule] {
			if t.event.Box.Overlaps(v.Box) {
				count++
				if under == nil || t.event.ID == v.ID {
					under = t
				}
			}
		}
		if under == nil && seen.starts() {
			s.made++
			under = &track{Rule: r, slack: s.o.Hop / 2, event: Change{Rule: rule, Track: s.made, Crop: v.Crop}, sighting: sighting{threshold: 1}}
			s.tracks[rule] = append(s.tracks[rule], under)
		}
		if under != nil && (count < 2 || under.event.ID == v.ID) {
			under.see(v.Crop, seen)
		}
	}
}

// Finish ends the events that are open.
func (s *Smoother) Finish() Report {
	r := Report{Clip: s.last, Final: true}
	for _, t := range slices.Concat(s.tracks...) {
		if s.o.Whole && t.rising > 0 && (t.rising == s.clips || t.Lasting && s.last.End >= t.quietUntil) {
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

// Package eval scores a set-up on labelled videos, by the events that it raises.
package eval

import (
	"slices"
	"time"

	"gonum.org/v1/gonum/mathext"

	"tubelet/internal/dataset"
	"tubelet/smooth"
)

// An event belongs to a labelled span if it was raised from early before it to late after it.
const early, late = 500 * time.Millisecond, 4 * time.Second

// Setup is the actions that are watched for, and their rules.
type Setup struct {
	Names []string
	Rules []smooth.Rule
	Hop   time.Duration
}

// Video is a labelled video with the scores of its clips.
type Video struct {
	dataset.Video
	Clips []smooth.Clip
}

func (v Video) length() time.Duration { return v.Clips[len(v.Clips)-1].End }

// Event is one that a video raised. Times are in seconds.
type Event struct {
	Action string  `json:"action"`
	Raised float64 `json:"raised_s"`
	Start  float64 `json:"start_s"`
	End    float64 `json:"end_s"`
	Peak   float32 `json:"peak"`
	// Verdict is right, repeated (a second event for one occurrence) or false.
	Verdict string `json:"verdict"`
}

// Outcome is how one video fared.
type Outcome struct {
	dataset.Video
	Seconds float64 `json:"seconds"`
	Missed  int     `json:"missed"`
	Events  []Event `json:"events"`
}

// Tally is the counts of one action, or of all.
type Tally struct {
	Action      string `json:"action"`
	Occurrences int    `json:"occurrences"`
	Found       int    `json:"found"`
	Repeated    int    `json:"repeated"`
	False       int    `json:"false"`
	// Hours is the footage in which an event would have been false.
	Hours float64 `json:"hours"`

	// The rest is absent where there is nothing to divide by.
	Precision *float64 `json:"precision,omitempty"`
	Recall    *float64 `json:"recall,omitempty"`
	// FalsePerHour is the rate, and the low and high ends of its exact 95% Poisson interval.
	FalsePerHour *[3]float64 `json:"false_per_hour,omitempty"`
	// Delay is the median time from a labelled start to its event.
	Delay *float64 `json:"median_delay_s,omitempty"`

	delays []float64
}

// Report is the outcome of all videos. Actions lists those that were labelled or raised.
type Report struct {
	Total   Tally     `json:"total"`
	Actions []Tally   `json:"actions"`
	Videos  []Outcome `json:"videos"`
}

// Measure turns scores into events as tubelet run does, and holds them against the labels.
func (s Setup) Measure(videos []Video) Report {
	r, tallies := Report{Total: Tally{Action: "all"}, Actions: []Tally{}}, map[string]*Tally{}
	for _, name := range s.Names {
		tallies[name] = &Tally{Action: name}
	}
	var hours float64
	for _, v := range videos {
		o := Outcome{Video: v.Video, Seconds: v.length().Seconds(), Events: s.events(v)}
		hours += v.length().Hours()
		if own := tallies[v.Action]; own != nil {
			own.judge(&o)
		}
		for _, e := range o.Events {
			if e.Verdict == "false" {
				tallies[e.Action].False++
			}
		}
		r.Videos = append(r.Videos, o)
	}
	total := &r.Total
	total.Hours = hours
	for _, name := range s.Names {
		t := tallies[name]
		if len(s.Names) == 1 {
			total.Hours += t.Hours
		}
		if t.Hours += hours; t.Occurrences+t.False > 0 {
			total.Occurrences, total.Found, total.Repeated = total.Occurrences+t.Occurrences, total.Found+t.Found, total.Repeated+t.Repeated
			total.False, total.delays = total.False+t.False, append(total.delays, t.delays...)
			t.derive()
			r.Actions = append(r.Actions, *t)
		}
	}
	total.derive()
	return r
}

func (s Setup) events(v Video) []Event {
	events, open := []Event{}, map[int]int{}
	note := func(r smooth.Report) {
		for _, c := range r.Changes {
			if c.Phase == smooth.Start {
				open[c.Track] = len(events)
				events = append(events, Event{Action: s.Names[c.Rule], Raised: r.End.Seconds(), Start: c.Start.Seconds(), Verdict: "false"})
			}
			events[open[c.Track]].End, events[open[c.Track]].Peak = c.End.Seconds(), c.Peak
		}
	}
	smoother := smooth.New(smooth.Options{Rules: s.Rules, Hop: s.Hop, Whole: true})
	for _, c := range v.Clips {
		note(smoother.Add(c))
	}
	note(smoother.Finish())
	return events
}

// window is when an event belongs to an occurrence, in seconds.
type window struct{ from, onset, to float64 }

func (w window) holds(t float64) bool { return w.from <= t && t <= w.to }

// windowsOf returns them in order. A video without spans is one occurrence.
func windowsOf(spans []dataset.Span, seconds float64) (windows []window) {
	if spans == nil {
		spans = []dataset.Span{{End: time.Duration(seconds * float64(time.Second))}}
	}
	for _, s := range slices.SortedFunc(slices.Values(spans), func(a, b dataset.Span) int { return int(a.Start - b.Start) }) {
		windows = append(windows, window{(s.Start - early).Seconds(), s.Start.Seconds(), (s.End + late).Seconds()})
	}
	return windows
}

// judge counts a video of the tally's own action, and takes its labelled time off the hours.
func (t *Tally) judge(o *Outcome) {
	var covered float64
	for _, w := range windowsOf(o.Spans, o.Seconds) {
		found := false
		for i, e := range o.Events {
			switch {
			case e.Action != t.Action || !w.holds(e.Raised) || e.Verdict == "right":
			case found:
				o.Events[i].Verdict = "repeated"
			default:
				if found, o.Events[i].Verdict = true, "right"; o.Spans != nil {
					t.delays = append(t.delays, e.Raised-w.onset)
				}
			}
		}
		if t.Occurrences++; found {
			t.Found++
		} else {
			o.Missed++
		}
		t.Hours -= max(min(w.to, o.Seconds)-max(w.from, covered), 0) / 3600
		covered = max(covered, w.to)
	}
	for _, e := range o.Events {
		if e.Verdict == "repeated" {
			t.Repeated++
		}
	}
}

func (t *Tally) derive() {
	if events := t.Found + t.Repeated + t.False; events > 0 {
		t.Precision = new(float64(t.Found) / float64(events))
	}
	if t.Occurrences > 0 {
		t.Recall = new(float64(t.Found) / float64(t.Occurrences))
	}
	if n := float64(t.False); t.Hours > 1e-6 {
		t.FalsePerHour = &[3]float64{n / t.Hours, 0, mathext.GammaIncRegInv(n+1, 0.975) / t.Hours}
		if n > 0 {
			t.FalsePerHour[1] = mathext.GammaIncRegInv(n, 0.025) / t.Hours
		}
	}
	if n := len(t.delays); n > 0 {
		slices.Sort(t.delays)
		t.Delay = new((t.delays[(n-1)/2] + t.delays[n/2]) / 2)
	}
}

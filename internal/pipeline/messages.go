package pipeline

import (
	"maps"
	"math"
	"slices"
	"time"

	"tubelet/event"
	"tubelet/smooth"
	"tubelet/video"
)

// clock turns a time of the stream into this host's.
func (p *playback) clock(r smooth.Report, t time.Duration) time.Time {
	at := p.began.Add(t)
	if !r.Arrived.IsZero() {
		at = r.Arrived.Add(t - r.End)
	}
	return at.UTC().Truncate(time.Millisecond)
}

func rounded(x float64) float64 { return math.Round(1000*x) / 1000 }

func (p *playback) event(r smooth.Report, c smooth.Change, reason event.Reason) event.Event {
	e, file := p.open[c.Track], p.session == nil
	switch c.Phase {
	case smooth.Start:
		e = event.Event{ID: event.NewID(), Type: event.Start, Camera: p.Name, Action: r.Rules[c.Rule].Name, StartedAt: p.clock(r, c.Start)}
		if file {
			e.StartS = new(rounded(c.Start.Seconds()))
		}
		if o := p.watcher.outputs; p.recorder != nil {
			e.Snapshot, e.Clip = o.link(o.Evidence.Snapshot(e.ID, p.sight.newest())), o.link(p.recorder.Start(e.ID, e.StartedAt))
		}
	case smooth.Update:
		e.Type, e.Seq = event.Update, e.Seq+1
	case smooth.End:
		e.Type, e.Seq, e.Reason, e.EndedAt = event.End, e.Seq+1, reason, p.clock(r, c.End)
		if c.Retired {
			e.Reason = event.ReasonReload
		}
		if e.EndedAt.Before(e.StartedAt) { // the camera's clock ran fast
			e.EndedAt = e.StartedAt
		}
		if file {
			e.EndS = new(rounded(c.End.Seconds()))
		}
		if p.recorder != nil {
			p.recorder.End(e.ID, e.EndedAt)
		}
	}
	e.At, e.Score, e.Peak = p.clock(r, r.End), rounded(float64(c.Score)), rounded(float64(c.Peak))
	if e.Zone = c.Zone; c.Box != video.Whole {
		for i, edge := range c.Box {
			e.Box[i] = rounded(edge)
		}
	}
	if p.open[c.Track] = e; c.Phase == smooth.End {
		delete(p.open, c.Track)
	}
	return e
}

// scores has a message for each zone, and one for the rest of the picture.
func (p *playback) scores(r smooth.Report) (messages []event.Scores) {
	zones := map[string][]smooth.View{}
	for _, v := range r.Views {
		zones[v.Zone] = append(zones[v.Zone], v)
	}
	for _, zone := range slices.Sorted(maps.Keys(zones)) {
		messages = append(messages, event.Scores{Camera: p.Name, Zone: zone, At: p.clock(r, r.End), Top: top(smooth.Clip{Views: zones[zone], Rules: r.Rules})})
	}
	return messages
}

// top is the best few actions that are in question.
func top(c smooth.Clip) []event.Score {
	var guesses []Guess
	for i, score := range c.Highest() {
		if score > 0 {
			guesses = append(guesses, Guess{Action: c.Rules[i].Name, Score: score})
		}
	}
	scores := []event.Score{}
	for _, g := range best(guesses) {
		scores = append(scores, event.Score{Action: g.Action, Score: rounded(float64(g.Score))})
	}
	return scores
}

package watch

import (
	"maps"
	"math"
	"slices"
	"time"

	"tubelet/event"
	"tubelet/score"
	"tubelet/smooth"
	"tubelet/video"
)

// messages writes what is published of one file or connection.
type messages struct {
	camera string
	file   bool
	began  time.Time
	open   map[int]event.Event // the last message of each open event, by its track
}

// hostTime turns a time of the stream into this host's.
func (m *messages) hostTime(r smooth.Report, t time.Duration) time.Time {
	at := m.began.Add(t)
	if !r.Arrived.IsZero() {
		at = r.Arrived.Add(t - r.End)
	}
	return at.UTC().Truncate(time.Millisecond)
}

// offset is a time of a file in seconds, and nil for a live source.
func (m *messages) offset(t time.Duration) *float64 {
	if !m.file {
		return nil
	}
	return new(Round(t.Seconds()))
}

// Round leaves a number with the three decimals that messages have.
func Round[T float32 | float64](x T) float64 { return math.Round(1000*float64(x)) / 1000 }

func (m *messages) event(r smooth.Report, c smooth.Change, reason event.Reason) event.Event {
	e := m.open[c.Track]
	switch c.Phase {
	case smooth.Start:
		e = event.Event{ID: event.NewID(), Type: event.Start, Camera: m.camera, Action: r.Rules[c.Rule].Name}
		e.StartedAt = m.hostTime(r, c.Start)
		e.StartS = m.offset(c.Start)
	case smooth.Update:
		e.Type = event.Update
		e.Seq++
	case smooth.End:
		e.Type = event.End
		e.Seq++
		e.Reason = reason
		if c.Retired {
			e.Reason = event.ReasonReload
		}
		e.EndS = m.offset(c.End)
		e.EndedAt = m.hostTime(r, c.End)
		if e.EndedAt.Before(e.StartedAt) { // the camera's clock ran fast
			e.EndedAt = e.StartedAt
		}
	}
	e.At = m.hostTime(r, r.End)
	e.Score = Round(c.Score)
	e.Peak = Round(c.Peak)
	e.Zone = c.Zone
	if c.Box != video.Whole {
		for i, edge := range c.Box {
			e.Box[i] = Round(edge)
		}
	}
	m.open[c.Track] = e
	if e.Type == event.End {
		delete(m.open, c.Track)
	}
	return e
}

func (m *messages) scores(r smooth.Report) (all []event.Scores) {
	zones := map[string][]smooth.View{}
	for _, v := range r.Views {
		zones[v.Zone] = append(zones[v.Zone], v)
	}
	for _, zone := range slices.Sorted(maps.Keys(zones)) {
		top := Top(smooth.Clip{Views: zones[zone], Rules: r.Rules})
		all = append(all, event.Scores{Camera: m.camera, Zone: zone, At: m.hostTime(r, r.End), Top: top})
	}
	return all
}

// Top is the best few of the actions that are in question in a smoothed clip.
func Top(c smooth.Clip) []event.Score {
	top := []event.Score{}
	scores := c.Highest()
	for _, i := range score.Top(scores) {
		if scores[i] > 0 {
			top = append(top, event.Score{Action: c.Rules[i].Name, Score: Round(scores[i])})
		}
	}
	return top
}

package pipeline

import (
	"math"
	"time"

	"tubelet/publish"
	"tubelet/smooth"
)

// messenger words the reports of one file or connection as messages.
type messenger struct {
	camera *camera
	began  time.Time
	open   map[int]publish.Event // the last message of each rule's open event
}

// clock turns a time of the stream into this host's.
func (m messenger) clock(r smooth.Report, t time.Duration) time.Time {
	at := m.began.Add(t)
	if !r.Arrived.IsZero() {
		at = r.Arrived.Add(t - r.End)
	}
	return at.UTC().Truncate(time.Millisecond)
}

func rounded(x float64) float64 { return math.Round(1000*x) / 1000 }

func (m messenger) event(r smooth.Report, c smooth.Change, reason publish.Reason) publish.Event {
	e, file := m.open[c.Rule], !m.camera.source.Live()
	switch c.Phase {
	case smooth.Start:
		e = publish.Event{ID: publish.NewID(), Type: publish.Start, Camera: m.camera.Name, Action: m.camera.names[c.Rule], StartedAt: m.clock(r, c.Start)}
		if file {
			e.StartS = new(rounded(c.Start.Seconds()))
		}
	case smooth.Update:
		e.Type, e.Seq = publish.Update, e.Seq+1
	case smooth.End:
		e.Type, e.Seq, e.Reason, e.EndedAt = publish.End, e.Seq+1, reason, m.clock(r, c.End)
		if e.EndedAt.Before(e.StartedAt) { // the camera's clock ran fast
			e.EndedAt = e.StartedAt
		}
		if file {
			e.EndS = new(rounded(c.End.Seconds()))
		}
	}
	e.At, e.Score, e.Peak = m.clock(r, r.End), rounded(float64(c.Score)), rounded(float64(c.Peak))
	if m.open[c.Rule] = e; c.Phase == smooth.End {
		delete(m.open, c.Rule)
	}
	return e
}

func (m messenger) scores(r smooth.Report) publish.Scores {
	var guesses []Guess
	for i, score := range r.Scores {
		if score > 0 {
			guesses = append(guesses, Guess{Action: m.camera.names[i], Score: score})
		}
	}
	s := publish.Scores{Camera: m.camera.Name, At: m.clock(r, r.End), Top: []publish.Score{}}
	for _, g := range best(guesses) {
		s.Top = append(s.Top, publish.Score{Action: g.Action, Score: rounded(float64(g.Score))})
	}
	return s
}

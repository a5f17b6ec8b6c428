package score

import (
	"tubelet/infer"
	"tubelet/smooth"
	"tubelet/video"
)

// Scorer scores the clips of one file or connection, in order.
type Scorer struct {
	watchlist *Watchlist
	switched  bool // since the last clip
	observer  Observer
	histories video.PerView[*history]
}

// NewScorer returns one that has seen nothing.
func (w *Watchlist) NewScorer() *Scorer {
	return &Scorer{watchlist: w, observer: Observer{Needs: w.needs}}
}

// Switch takes a watchlist for the clips to come, the first of which brings its rules. What is remembered
// of an action that stays is kept.
func (s *Scorer) Switch(w *Watchlist) {
	if w != s.watchlist {
		s.watchlist = w
		s.switched = true
		s.observer = Observer{Needs: w.needs}
	}
}

// Score takes the next result of the model.
func (s *Scorer) Score(r infer.Result) smooth.Clip { return s.ScoreMoment(s.observer.Observe(r)) }

// ScoreMoment takes the next clip as an Observer gave it, which may have been long ago.
func (s *Scorer) ScoreMoment(m Moment) smooth.Clip {
	clip := smooth.Clip{Start: m.Start, End: m.End, Arrived: m.Arrived, Cut: m.Cut}
	if s.switched {
		clip.Rules = s.watchlist.Rules
		s.switched = false
	}
	s.histories.NextClip(m.Cut)
	for _, sighting := range m.Sightings {
		past := s.histories.Get(sighting.Crop, func() *history { return new(history) })
		past.advance(m.End)
		scores := make([]float32, len(s.watchlist.Entries))
		for _, g := range s.watchlist.groups {
			for i, score := range g.scorer.scores(sighting, past) {
				scores[g.places[i]] = score
			}
		}
		clip.Views = append(clip.Views, smooth.View{Crop: sighting.Crop, Scores: scores})
	}
	return clip
}

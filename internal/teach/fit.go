package teach

import (
	"context"
	"errors"

	"tubelet/infer/action"
	"tubelet/infer/models"
	"tubelet/infer/taught"
	"tubelet/infer/temporal"
	"tubelet/internal/eval"
	"tubelet/score"
)

type teacher struct {
	Lesson
	model    models.Model
	postures [][]float32
	actions  []string
}

// fitter fits architectures to one choice of recordings, and keeps what they have in common.
type fitter struct {
	teacher
	all      []bag
	narrowed map[*temporal.Architecture][]bag
}

func (t teacher) newFitter(recordings []*recording) *fitter {
	return &fitter{t, t.bags(recordings), map[*temporal.Architecture][]bag{}}
}

func (f *fitter) fit(ctx context.Context, a *temporal.Architecture) (m *taught.Model, err error) {
	if len(f.all) == 0 {
		return nil, errors.New("the times leave no clip to learn from; check that they lie within the videos")
	}
	finder := temporal.Linear
	if a.Lasting {
		finder = temporal.Change
	}
	if f.narrowed[finder] == nil {
		if f.narrowed[finder], err = f.narrow(ctx, finder, f.all); err != nil {
			return nil, err
		}
	}
	m = &taught.Model{Encoder: score.Encoder(f.model, f.Config.Clip.Length), Postures: f.postures}
	if m.Learner, err = f.train(ctx, a, f.narrowed[finder]); err != nil {
		return nil, err
	}
	clips, still := make([]int, len(f.actions)+1), make([]int, len(f.actions)+1)
	for _, b := range f.narrowed[finder] {
		for _, c := range b.clips {
			clips[b.class]++
			if c.Still() {
				still[b.class]++
			}
		}
	}
	for i, name := range f.actions {
		m.Actions = append(m.Actions, taught.Action{Name: name, Threshold: 0.5, Moves: 20*still[i] < clips[i]})
	}
	return m, nil
}

// watchlist has all of a taught model's actions.
func (t teacher) watchlist(m *taught.Model) (*score.Watchlist, error) {
	var actions []action.Action
	for class, a := range m.Actions {
		actions = append(actions, action.Action{Name: a.Name, Taught: m, Class: class})
	}
	return score.NewWatchlist(t.model, m.Encoder.Length, actions)
}

// scores plays a take to the scorer of tubelet run.
func (t take) scores(w *score.Watchlist) eval.Video {
	v := eval.Video{Video: t.Video}
	scorer := w.NewScorer()
	for _, moment := range t.moments {
		v.Clips = append(v.Clips, scorer.ScoreMoment(moment))
	}
	return v
}

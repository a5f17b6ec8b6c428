package teach

import (
	"context"
	"errors"

	"tubelet/infer/action"
	"tubelet/infer/taught"
	"tubelet/infer/temporal"
	"tubelet/internal/eval"
	"tubelet/smooth"
	"tubelet/video"
)

type teacher struct {
	Lesson
	encoder  taught.Encoder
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
	m = &taught.Model{Encoder: f.encoder, Postures: f.postures}
	if m.Learner, err = f.train(ctx, a, f.narrowed[finder]); err != nil {
		return nil, err
	}
	clips, still := make([]int, len(f.actions)+1), make([]int, len(f.actions)+1)
	for _, b := range f.narrowed[finder] {
		for _, c := range b.clips {
			if clips[b.class]++; c.Still() {
				still[b.class]++
			}
		}
	}
	for i, name := range f.actions {
		m.Actions = append(m.Actions, taught.Action{Name: name, Threshold: 0.5, Moves: 20*still[i] < clips[i]})
	}
	return m, nil
}

// score plays a take to a model as tubelet run would.
func score(m *taught.Model, t take) eval.Video {
	v, followers := eval.Video{Video: t.Video}, map[video.Crop]*action.Follower{}
	for _, moment := range t.moments {
		clip := smooth.Clip{Start: moment.Start, End: moment.End, Cut: moment.Cut}
		for _, s := range moment.Views {
			if followers[s.Crop] == nil || moment.Cut {
				followers[s.Crop] = action.Follow(m)
			}
			clip.Views = append(clip.Views, smooth.View{Crop: s.Crop, Scores: followers[s.Crop].Score(moment.End, s.Clip)})
		}
		v.Clips = append(v.Clips, clip)
	}
	return v
}

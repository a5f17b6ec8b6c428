package teach

import (
	"cmp"
	"context"
	"math"
	"slices"

	"tubelet/infer/temporal"
	"tubelet/internal/dataset"
)

const (
	// A clip is not the action if its look changes less than calm times the most in its video, and the
	// side of what moves is as much smaller.
	calm = 0.35
	// The best few clips of a video are its action. If that goes on, so are those nearly as good.
	few, nearly = 3, 0.8
	// mostClips is the most that one take of a video gives to one class.
	mostClips = 400
)

// bag is some clips of one take: either all show the class, or, until they are narrowed, some do.
type bag struct {
	class int
	clips []*temporal.Observation
}

// bags divides recordings into ordinary footage, and the clips that may show each occurrence.
func (t teacher) bags(recordings []*recording) (bags []bag) {
	for _, r := range recordings {
		for _, take := range r.takes {
			ordinary := bag{class: len(t.actions)}
			spans := take.Spans
			if spans == nil && r.Action != dataset.None {
				spans = []dataset.Span{{End: math.MaxInt64}}
			}
			occurrences := slices.Repeat([]bag{{class: slices.Index(t.actions, r.Action)}}, len(spans))
			for _, m := range take.moments {
				for v := range m.Sightings {
					if m.Sightings[v].Covered {
						continue
					}
					apart := true
					for i, s := range spans {
						shared := min(m.End, s.End) - max(m.Start, s.Start)
						if apart = apart && shared < 0; 2*shared >= min(m.End-m.Start, s.End-s.Start) {
							occurrences[i].clips = append(occurrences[i].clips, &m.Sightings[v].Observation)
						}
					}
					if apart {
						ordinary.clips = append(ordinary.clips, &m.Sightings[v].Observation)
					}
				}
			}
			bags = append(append(bags, ordinary), occurrences...)
		}
	}
	return slices.DeleteFunc(bags, func(b bag) bool { return len(b.clips) == 0 })
}

// narrow finds the moment of each occurrence. A first model takes every lively clip for the action, and
// so learns what the videos of an action share and others lack. Its best clips teach the next.
func (t teacher) narrow(ctx context.Context, s *temporal.Architecture, all []bag) ([]bag, error) {
	var lively, ordinary []bag
	for _, b := range all {
		if b.class == len(t.actions) {
			ordinary = append(ordinary, b)
			continue
		}
		var most, widest float32
		for _, c := range b.clips {
			most, widest = max(most, c.Spread()), max(widest, c.Moved())
		}
		moving, resting := bag{class: b.class}, bag{class: len(t.actions)}
		for _, c := range b.clips {
			if c.Spread() >= calm*most || c.Moved() >= calm*calm*widest {
				moving.clips = append(moving.clips, c)
			} else {
				resting.clips = append(resting.clips, c)
			}
		}
		if lively = append(lively, moving); resting.clips != nil {
			ordinary = append(ordinary, resting)
		}
	}

	chosen := slices.Concat(lively, ordinary)
	for range 2 {
		l, err := t.train(ctx, s, chosen)
		if err != nil {
			return nil, err
		}
		for i, b := range lively {
			scores := map[*temporal.Observation]float32{}
			for _, c := range b.clips {
				scores[c] = l.Predict(s.Features(*c, t.postures))[b.class]
			}
			best := slices.SortedStableFunc(slices.Values(b.clips), func(a, b *temporal.Observation) int { return cmp.Compare(scores[b], scores[a]) })
			n := min(few, len(best))
			for s != temporal.Change && n < len(best) && scores[best[n]] >= nearly*scores[best[0]] {
				n++
			}
			chosen[i].clips = best[:n]
		}
	}
	for i := 0; s == temporal.Change && i < len(lively); i++ {
		chosen = append(chosen, t.halves(chosen[i]))
	}
	return chosen, nil
}

// halves shows that half of a change is not enough: neither the state that it leaves, however things
// move about, as someone on a sofa has not fallen; nor its look, if the motion goes the other way.
func (t teacher) halves(b bag) bag {
	backwards := *b.clips[0]
	backwards.Motion = slices.Clone(backwards.Motion)
	slices.Reverse(backwards.Motion)
	ordinary := bag{class: len(t.actions)}
	for _, c := range b.clips {
		unchanged := *c
		unchanged.Frames = slices.Repeat(c.Frames[len(c.Frames)-1:], len(c.Frames))
		ordinary.clips = append(ordinary.clips, &unchanged)
	}
	ordinary.clips = append(ordinary.clips, &backwards)
	return ordinary
}

// train gives every class the same weight. Within one, a bag counts by the root of its size.
func (t teacher) train(ctx context.Context, s *temporal.Architecture, bags []bag) (*temporal.Learner, error) {
	totals := make([]float64, len(t.actions)+1)
	for _, b := range bags {
		totals[b.class] += math.Sqrt(float64(len(b.clips)))
	}
	var examples []temporal.Example
	for _, b := range slices.SortedStableFunc(slices.Values(bags), func(a, b bag) int { return a.class - b.class }) {
		n := min(len(b.clips), mostClips)
		for i := range n {
			weight := math.Sqrt(float64(len(b.clips))) / totals[b.class] / float64(n)
			examples = append(examples, temporal.Example{Features: s.Features(*b.clips[i*len(b.clips)/n], t.postures), Class: b.class, Weight: weight})
		}
	}
	l := temporal.NewLearner(s, examples[0].Features, len(totals))
	return l, l.Train(ctx, examples)
}

package xclip

import (
	"cmp"
	"math"
	"slices"

	"tubelet/infer"
	"tubelet/infer/kernel"
	"tubelet/infer/nn"
)

// scorer compares clips with labels. A logit is a scaled cosine.
type scorer struct {
	Labels
	units   [][]float32 // the vectors, at length one
	scale   float32
	prompts promptGenerator
}

func loadScorer(w nn.Weights) scorer {
	return scorer{scale: float32(math.Exp(float64(w.Values("logit_scale")[0]))), prompts: loadPrompts(w.At("prompts_generator"))}
}

// Relabel gives later clips other labels. It may be called during Run.
func (m *Model) Relabel(labels Labels) {
	s := *m.scorer.Load()
	s.Labels, s.units = labels, nil
	for _, v := range labels.Vectors {
		s.units = append(s.units, kernel.Normalize(v))
	}
	m.scorer.Store(&s)
}

// forward gives each clip its reading, from its row of vectors.
func (s *scorer) forward(p nn.Pass, vectors nn.Tensor, clips []*clip) {
	var prompted []*clip
	var text [][]float32
	for i, c := range clips {
		r := &c.reading
		r.Frames = c.frames[:]
		r.Vector, r.Logits = kernel.Normalize(p.Read(vectors, i)), make([]float32, len(s.units))
		for l, label := range s.units {
			r.Logits[l] = s.scale * kernel.Active().Dot(r.Vector, label)
		}
		if s.Shortlist == 0 || slices.Max(r.Logits[:s.Classes]) < s.Floor {
			continue
		}
		prompted = append(prompted, c)
		for _, l := range highest(r.Logits[:s.Classes], s.Shortlist) {
			r.Shortlist, text = append(r.Shortlist, infer.Candidate{Label: l}), append(text, slices.Clone(s.Vectors[l]))
		}
	}
	if len(prompted) == 0 {
		return
	}
	s.prompts.forward(p, prompted, text)
	for i, c := range prompted {
		for j := range c.reading.Shortlist {
			c.reading.Shortlist[j].Logit = s.scale * kernel.Active().Dot(c.reading.Vector, kernel.Normalize(text[i*s.Shortlist+j]))
		}
	}
}

// highest returns the places of the n highest values.
func highest(values []float32, n int) (best []int) {
	for i, v := range values {
		if len(best) == n && v <= values[best[n-1]] {
			continue
		}
		at, _ := slices.BinarySearchFunc(best, v, func(b int, v float32) int { return cmp.Compare(v, values[b]) })
		best = slices.Insert(best, at, i)
		best = best[:min(len(best), n)]
	}
	return best
}

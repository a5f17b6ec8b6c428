package temporal

import "tubelet/infer/kernel"

// Linear is logistic regression on how a clip looks, how its moving part looks, how it changes from
// beginning to end, and how much it changes from frame to frame.
var Linear = &Architecture{
	Name: "linear", Needs: Needs{Actor: true},
	Features: func(c Observation, _ [][]float32) Features {
		vectors := c.vectors()
		unrest := make([]float32, len(vectors[0]))
		for t, v := range vectors[1:] {
			for i, x := range vectors[t] {
				unrest[i] += max(v[i]-x, x-v[i])
			}
		}
		return Features{{kernel.Mean(vectors)}, {c.Actor}, {c.Change()}, {unrest}}
	},
	Lengths: []float32{1, 1, 0.5, 0.5},
	Build:   regression,
	Recipe:  ridge(1e-3),
}

package temporal

// twoStream adds the logits of how a clip looks to those of how it moves (Simonyan and Zisserman 2014).
// A linear layer on the second moments of stacked flow is a convolution, a square and a pooling in one,
// and unlike a deep network it can be learned from a few dozen videos.
var twoStream = &Architecture{
	Name: "two-stream", Needs: Needs{Actor: true, Flow: true},
	Features: func(c Clip, _ [][]float32) Features {
		return append(Linear.Features(c, nil), Features{{c.Mover}, {c.Fine}, {c.Coarse}}...)
	},
	Lengths: []float32{1, 1, 0.5, 0.5, 2, 2, 2},
	Build:   regression,
	Recipe:  ridge(1e-3),
}

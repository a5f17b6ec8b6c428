package temporal

// twoStream adds the logits of how a clip looks to those of how it moves (Simonyan and Zisserman 2014).
// Second moments of stacked flow stand in for a convolution and its pooling, as a linear layer over them
// can be learned from a few dozen videos.
var twoStream = &Architecture{
	Name: "two-stream", Needs: Needs{Actor: true, Flow: true},
	Features: func(c Observation, _ [][]float32) Features {
		return append(Linear.Features(c, nil), Features{{c.Mover}, {c.Fine}, {c.Coarse}}...)
	},
	Lengths: []float32{1, 1, 0.5, 0.5, 2, 2, 2},
	Build:   regression,
	Recipe:  ridge(1e-3),
}

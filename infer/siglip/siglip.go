// Package siglip says what a picture looks like, in words: the weights of SigLIP (Zhai et al. 2023), which
// puts pictures and phrases in one space.
package siglip

import (
	"fmt"

	"tubelet/infer/hub"
	"tubelet/infer/nn"
	"tubelet/infer/vit"
)

// Repo is where the weights are published, under the Apache licence.
var Repo = hub.Repo{
	Name:     "google/siglip-base-patch16-224",
	Revision: "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
	Files: []hub.File{
		{Name: piecesFile, Size: 798330, SHA256: "1e5036bed065526c3c212dfbe288752391797c4bb1a284aa18c9a0b23fcaf8ec"},
		{Name: weightsFile, Size: 812672320, SHA256: "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8"},
	},
}

const (
	weightsFile = "model.safetensors"
	piecesFile  = "spiece.model"

	layers  = 12
	width   = 768
	epsilon = 1e-6
)

var blocks = vit.Style{Epsilon: epsilon, Activation: nn.TanhGELU}

// encoder is the transformer of either tower.
type encoder [layers]nn.Block

func loadEncoder(w nn.Weights) (e encoder) {
	for i := range e {
		e[i] = blocks.LoadBlock(w.At(fmt.Sprint("encoder.layers.", i)), width)
	}
	return e
}

// forward takes sequences of one length, one after another.
func (e *encoder) forward(p nn.Pass, x nn.Tensor, length int) nn.Tensor {
	var spans []nn.Span
	rows, _ := x.Shape()
	for first := 0; first < rows; first += length {
		spans = append(spans, nn.Sequence(first, length))
	}
	for _, block := range e {
		x = block.Forward(p, x, spans, false)
		p.Release(x)
	}
	return x
}

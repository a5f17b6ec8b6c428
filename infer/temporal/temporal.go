// Package temporal holds the small models that learn actions over a frozen frame encoder. Each
// network is written once, and runs on the processor or on a gradient tape.
package temporal

import (
	"slices"

	"tubelet/infer/nn"
)

// Architecture is a choice of temporal model: a network, what it is given, and how it is trained.
type Architecture struct {
	Name string
	Needs
	// Lasting says that its actions leave a change behind, which must stay for an event to start.
	Lasting bool
	// Features takes the vectors of Postures too.
	Features func(c Observation, postures [][]float32) Features
	// Lengths has, for each part, the root mean square length that its centred rows are scaled to.
	Lengths []float32
	Build   func(s *nn.Parameters, in []Shape, outputs int) Network
	Recipe
}

// Architectures lists them all, from simple to costly.
var Architectures = []*Architecture{
	Change, Linear, singleFrame, lateFusion,
	attention("factorised-encoder", factorisedEncoder), attention("factorised-dot-product", factorisedDotProduct),
	attention("joint", joint), attention("factorised-self-attention", factorisedSelfAttention),
	conv3d, twoStream,
}

// Named returns an architecture, or nil.
func Named(name string) *Architecture {
	if i := slices.IndexFunc(Architectures, func(a *Architecture) bool { return a.Name == name }); i >= 0 {
		return Architectures[i]
	}
	return nil
}

// Features are what a network takes of a clip: parts, each of some rows.
type Features [][][]float32

// Shape is that of one clip's part.
type Shape struct{ Rows, Cols int }

// Network takes each part of a batch, clip after clip. It returns one or several rows of logits for
// each clip, whose probabilities are averaged.
type Network func(p nn.Pass, parts []nn.Tensor) nn.Tensor

// Recipe sets up AdamW, which follows a warm-up and a cosine.
type Recipe struct {
	Steps, Batch         int
	Rate, Decay, Epsilon float32
	// Smoothing is the share of each label that is spread over all classes.
	Smoothing float32
}

// ridge is the recipe of logistic regression. With so large an epsilon AdamW takes plain steps with
// momentum, so its decay is a penalty on the square of the weights.
func ridge(penalty float32) Recipe {
	return Recipe{Steps: 300, Batch: 64, Rate: 8, Decay: penalty, Epsilon: 1}
}

var deep = Recipe{Steps: 200, Batch: 16, Rate: 3e-3, Decay: 0.1, Epsilon: 1e-8, Smoothing: 0.1}

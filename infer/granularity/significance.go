// Package granularity decides which tokens are worth computing. It holds the multi-granularity
// mechanisms of the MgMViT paper, whose equation numbers the comments give, and the holding of
// tokens whose patches have not changed.
package granularity

import (
	"math/rand/v2"

	"tubelet/infer/nn"
)

// Score is a measure of a token's significance.
type Score int

const (
	// ClassAttention is the class token's attention to a token times its value's norm (Eq. 12).
	ClassAttention Score = iota
	// SelfAttention is the attention that a token gets from all others (Eq. 13).
	SelfAttention
	// Random is the baseline of the paper's ablation.
	Random
)

// Significance scores some slots of a span whose first query is the class token, over all heads, so
// that the scores add up to one. SelfAttention needs the watch's Own, and only Random uses the seed.
func (s Score) Significance(w *nn.Watch, heads int, slots []int, seed uint64) []float32 {
	scores, random := make([]float32, len(slots)), rand.New(rand.NewPCG(seed, 0))
	var total float32
	for i, slot := range slots {
		sum := float32(1e-20)
		for at := slot; at < len(w.First); at += len(w.First) / heads {
			switch s {
			case ClassAttention:
				sum += w.First[at] * w.ValueNorms[at]
			case SelfAttention:
				sum += w.Received[at]
			case Random:
				sum = 1 - random.Float32()
			}
		}
		scores[i] = sum
		total += sum
	}
	for i := range scores {
		scores[i] /= total
	}
	return scores
}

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

// Token is a candidate's place in its span of attention, whose first query is the class token.
// A pooled key stands for several Queries, from Query on.
type Token struct{ Query, Queries, Slot int }

// Queries is how many rows of the attention matrix the score needs, in a span with that many.
func (s Score) Queries(rows int) int {
	if s == SelfAttention {
		return rows
	}
	return 1
}

// Significance scores the tokens, over all heads, so that the scores add up to one. Only Random
// uses the seed.
func (s Score) Significance(w *nn.Watch, heads int, tokens []Token, seed uint64) []float32 {
	scores, slots := make([]float32, len(tokens)), len(w.ValueNorms)/heads
	random := rand.New(rand.NewPCG(seed, 0))
	var total float32
	received := make([]float32, slots)
	for row := 0; s == SelfAttention && row < heads*w.Queries; row++ {
		for slot, weight := range w.Weights[row*slots:][:slots] {
			received[slot] += weight
		}
	}
	for i, t := range tokens {
		sum := received[t.Slot] + 1e-20
		for h := range heads {
			column := w.Weights[h*w.Queries*slots+t.Slot:]
			switch s {
			case ClassAttention:
				sum += column[0] * w.ValueNorms[h*slots+t.Slot]
			case SelfAttention:
				for q := t.Query; q < t.Query+t.Queries; q++ {
					sum = max(sum-column[q*slots], 1e-20)
				}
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

package granularity

import (
	"cmp"
	"slices"
)

// Sampling is a way to choose the tokens that stay fine.
type Sampling int

const (
	// InverseCDF samples the scores as a distribution, at fixed points (Eq. 14).
	InverseCDF Sampling = iota
	// TopK takes the highest scores.
	TopK
)

// Choose marks k tokens, given scores that add up to one. The inverse CDF hits a token with a
// high score more than once; the places that this leaves go to the best of the rest.
func (s Sampling) Choose(scores []float32, k int) []bool {
	ascending := make([]int, len(scores))
	for i := range ascending {
		ascending[i] = i
	}
	slices.SortStableFunc(ascending, func(a, b int) int { return cmp.Compare(scores[a], scores[b]) })

	chosen, left := make([]bool, len(scores)), k
	if s == InverseCDF {
		cdf, sample := float32(0), 0
		for _, i := range ascending {
			cdf += scores[i]
			for ; sample < k && float32(2*sample+1)/float32(2*k) <= cdf; sample++ {
				if !chosen[i] {
					chosen[i], left = true, left-1
				}
			}
		}
	}
	for _, i := range slices.Backward(ascending) {
		if left > 0 && !chosen[i] {
			chosen[i], left = true, left-1
		}
	}
	return chosen
}

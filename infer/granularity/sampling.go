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

// Ranked returns the tokens from the highest score to the lowest.
func Ranked(scores []float32) []int {
	order := make([]int, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[a], scores[b]) })
	slices.Reverse(order)
	return order
}

// Sample marks up to k tokens, given scores that add up to one, and says how many. The inverse CDF
// hits a token with a high score more than once, so it marks fewer: the paper's K'.
func (s Sampling) Sample(scores []float32, k int) (chosen []bool, n int) {
	if s == TopK {
		return s.Choose(scores, k), k
	}
	chosen = make([]bool, len(scores))
	cdf, sample := float32(0), 0
	for _, i := range slices.Backward(Ranked(scores)) {
		cdf += scores[i]
		for ; sample < k && float32(2*sample+1)/float32(2*k) <= cdf; sample++ {
			if !chosen[i] {
				chosen[i], n = true, n+1
			}
		}
	}
	return chosen, n
}

// Choose marks exactly k tokens. The places that sampling leaves go to the best of the rest.
func (s Sampling) Choose(scores []float32, k int) []bool {
	chosen, n := make([]bool, len(scores)), 0
	if s == InverseCDF {
		chosen, n = s.Sample(scores, k)
	}
	for _, i := range Ranked(scores) {
		if n < k && !chosen[i] {
			chosen[i], n = true, n+1
		}
	}
	return chosen
}

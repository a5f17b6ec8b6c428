package granularity

import (
	"math"
	"slices"

	"tubelet/infer/kernel"
)

// Pooling is a way to fuse tokens into a coarse unit.
type Pooling int

const (
	// Average is the plain mean (Eq. 16).
	Average Pooling = iota
	// Weighted is the mean under a softmax of the members' significance (Eq. 17).
	Weighted
)

// Hybrid is the hybrid granularity layer: significant tokens stay fine, and the rest fuse.
type Hybrid struct {
	Score    Score
	Sampling Sampling
	Pooling  Pooling
	// Units is the number of coarse units that one layer makes, at least 1.
	Units int
}

// Unit is a coarse unit: tokens, and their shares in it.
type Unit struct {
	Members []int
	Weights []float32
}

// Saves reports whether keeping some of the tokens fine would shorten the sequence.
func (h Hybrid) Saves(tokens, keep int) bool { return tokens > keep+h.Units }

// Split returns the tokens that stay fine, in order, and the units that the others form. Tokens
// with like keys share a unit.
func (h Hybrid) Split(scores []float32, keep int, key func(token int) []float32) (fine []int, units []Unit) {
	var rest []int
	for i, chosen := range h.Sampling.Choose(scores, keep) {
		if chosen {
			fine = append(fine, i)
		} else {
			rest = append(rest, i)
		}
	}
	return fine, h.Fuse(rest, scores, key)
}

// Fuse returns the units that some of the tokens form.
func (h Hybrid) Fuse(rest []int, scores []float32, key func(token int) []float32) []Unit {
	units := make([]Unit, h.Units)
	for i, group := range cluster(rest, h.Units, key) {
		u, weight := &units[group], float32(1)
		if h.Pooling == Weighted { // scaled to a mean of one, as attention summed over queries is
			weight = float32(math.Exp(min(float64(scores[rest[i]])*float64(len(scores)), 60)))
		}
		u.Members, u.Weights = append(u.Members, rest[i]), append(u.Weights, weight)
	}
	for _, u := range units {
		var total float32
		for _, w := range u.Weights {
			total += w
		}
		for i := range u.Weights {
			u.Weights[i] /= total
		}
	}
	return slices.DeleteFunc(units, func(u Unit) bool { return len(u.Members) == 0 })
}

// Kept is how many tokens stay fine under a learned R, and no more than in the layer before (Eq. 18).
func Kept(r []float32, before int) int {
	var sum float64
	for _, v := range r {
		sum += float64(v)
	}
	return min(int(math.Ceil(sum-1e-4)), before)
}

// cluster gives each token a group, by three rounds of cosine k-means from equal runs.
func cluster(tokens []int, groups int, key func(token int) []float32) []int {
	level, width := kernel.Active(), len(key(tokens[0]))
	inverseNorm := func(v []float32) float32 { return float32(1 / math.Sqrt(float64(level.Dot(v, v))+1e-20)) }
	group, scale := make([]int, len(tokens)), make([]float32, len(tokens))
	for i, t := range tokens {
		group[i], scale[i] = i*groups/len(tokens), inverseNorm(key(t))
	}
	centre, best := make([]float32, width), make([]float32, len(tokens))
	for range 3 {
		before := slices.Clone(group)
		for g := range groups {
			clear(centre)
			for i, t := range tokens {
				if before[i] == g {
					level.AddScaled(centre, key(t), scale[i])
				}
			}
			length := inverseNorm(centre)
			for i, t := range tokens {
				if likeness := level.Dot(centre, key(t)) * length; g == 0 || likeness > best[i] {
					group[i], best[i] = g, likeness
				}
			}
		}
	}
	return group
}

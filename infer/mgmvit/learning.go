package mgmvit

import (
	"math/rand/v2"
	"slices"
	"strings"

	"tubelet/infer/kernel"
	"tubelet/infer/nn"
)

// Learner is a network whose weights can be trained.
type Learner struct {
	*Network
	*nn.Parameters
	// R has that of each hybrid layer (Eq. 18).
	R []*nn.Parameter
}

// NewLearner returns an untrained network.
func NewLearner(d Design, cpu *nn.CPU, seed uint64) *Learner {
	l := &Learner{Parameters: nn.NewParameters(cpu, seed)}
	l.Network = newNetwork(d, l.Parameters, Granular)
	for _, p := range l.All {
		if strings.HasSuffix(p.Name, rName) { // uniform, with the most significant token's first
			for rank := range p.Values {
				p.Values[rank] = 1 - (float32(rank)+0.5)/float32(len(p.Values))
			}
			l.R = append(l.R, p)
		}
	}
	return l
}

// FavourMotion starts the tubelets' filters as smooth differences between frames, which are blind to
// all that stands still, and lets them change only slowly. A few videos are too few to learn that the
// background does not matter.
func (l *Learner) FavourMotion(seed uint64) {
	const length, lrScale = 3, 0.03
	defer l.Sync()
	weights, bias, random := l.All[0], l.All[1], rand.New(rand.NewPCG(seed, 1))
	weights.LRScale = lrScale
	for filter := range slices.Chunk(weights.Values, weights.Cols) {
		var terms [2][3][3]float32 // of a polynomial in time, height and width
		for i := range 2 * 3 * 3 {
			terms[i/9][i/3%3][i%3] = float32(random.NormFloat64())
		}
		clear(filter)
		basis := func(i, n int) [3]float32 {
			x := float32(2*i-n+1) / float32(n-1)
			return [3]float32{1, 1.5 * x, 2.5*x*x - 1.1}
		}
		for i := range 3 * tubeletSize.size() {
			at := tubeletSize.at(i / 3)
			t, y, x := [3][2]float32{{-1, -0.5}, {0, 1}, {1, -0.5}}[at[0]], basis(at[1], tubeletSize[1]), basis(at[2], tubeletSize[2])
			for j := range 2 * 3 * 3 {
				filter[i] += terms[j/9][j/3%3][j%3] * t[j/9] * y[j/3%3] * x[j%3]
			}
		}
		for i, v := range kernel.Normalize(filter) {
			filter[i] = v * length
		}
	}
	for i := range bias.Values {
		bias.Values[i] = float32(0.3 * random.NormFloat64())
	}
}

// Resume takes the values of another model. If its classes differ the head stays new, and so does an
// R that it lacks.
func (l *Learner) Resume(from Weights) error {
	defer l.Sync()
	return from.Fill(slices.DeleteFunc(slices.Clone(l.All), func(p *nn.Parameter) bool {
		return strings.HasPrefix(p.Name, headName+".") && !slices.Equal(l.Classes, from.Classes) || slices.Contains(l.R, p) && from.Stored[p.Name] == nil
	}))
}

// Weights returns the present ones, sharing their memory.
func (l *Learner) Weights() Weights {
	w := Weights{l.Design, nn.Stored{}}
	for _, p := range l.All {
		w.Stored[p.Name] = p
	}
	return w
}

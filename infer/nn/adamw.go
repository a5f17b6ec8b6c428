package nn

import (
	"cmp"
	"math"
)

// AdamW is the optimiser of Loshchilov and Hutter (2019), with the usual betas of 0.9 and 0.999.
type AdamW struct {
	// Decay is the share by which a step at a rate of one would shrink the weights.
	Decay float32
	// Epsilon is the size under which a gradient moves its value less than a full step.
	Epsilon float32

	// Steps is how many have been taken.
	Steps int

	moments []*Parameter
}

// Moments returns the first and second moments of each parameter's gradient, to be stored or restored.
func (a *AdamW) Moments(s *Parameters) []*Parameter {
	for _, p := range s.All[len(a.moments)/2:] {
		for _, name := range []string{"first.", "second."} {
			a.moments = append(a.moments, &Parameter{Name: name + p.Name, Rows: p.Rows, Cols: p.Cols, Values: make([]float32, len(p.Values))})
		}
	}
	return a.moments
}

// Step moves the parameters against their gradients, which it clears.
func (a *AdamW) Step(s *Parameters, rate float32) {
	a.Steps++
	moments, steps := a.Moments(s), float64(a.Steps)
	unbias1, unbias2 := float32(1/(1-math.Pow(0.9, steps))), float32(1/(1-math.Pow(0.999, steps)))
	for i, p := range s.All {
		rate := rate * cmp.Or(p.LRScale, 1)
		first, second, keep := moments[2*i].Values, moments[2*i+1].Values, float32(1)
		if p.Weights {
			keep -= rate * a.Decay
		}
		for j, g := range p.Gradient {
			m, v := 0.9*first[j]+0.1*g, 0.999*second[j]+0.001*g*g
			if v < 1e-30 { // arithmetic on subnormal numbers is many times slower
				m, v = 0, 0
			}
			first[j], second[j] = m, v
			p.Values[j] = keep*p.Values[j] - rate*m*unbias1/(float32(math.Sqrt(float64(v*unbias2)))+a.Epsilon)
		}
		clear(p.Gradient)
	}
	s.Sync()
}

// WarmCosine is the share of the full rate at some progress from 0 to 1: it rises evenly until
// warmUp, and then falls to zero along a cosine.
func WarmCosine(progress, warmUp float64) float32 {
	if progress < warmUp {
		return float32(progress / warmUp)
	}
	return float32(1+math.Cos(math.Pi*(progress-warmUp)/(1-warmUp))) / 2
}

package kernel

import "math"

// Activation is x * sigmoid(x * slope), where the slope is a polynomial in the square of x. The zero
// value is no activation.
type Activation int

const (
	// QuickGELU is CLIP's, whose slope is constant.
	QuickGELU Activation = iota + 1
	// GELU is within 3e-5 of x times the normal distribution function.
	GELU
	// TanhGELU is its usual approximation by tanh, which some models were trained with.
	TanhGELU
)

var slopes = [...][3]float32{QuickGELU: {1.702}, GELU: {1.595016, 0.0740113, -0.000703034}, TanhGELU: {1.5957691, 0.0713548}}

// saturated is the square of x beyond which the slope is held, as the polynomial would turn.
const saturated = 49

// Activate writes the activation of x to dst.
func (l Level) Activate(a Activation, dst, x []float32) {
	switch a {
	case QuickGELU:
		sets[l].quickGELU(dst[:whole(x)], x)
	case TanhGELU:
		sets[l].tanhGELU(dst[:whole(x)], x)
	default:
		sets[l].gelu(dst[:whole(x)], x)
	}
}

func (a Activation) plain(dst, x []float32) {
	s := slopes[a]
	for i, v := range x {
		square := min(v*v, saturated)
		dst[i] = v / (1 + float32(math.Exp(-float64(v*(s[0]+square*(s[1]+square*s[2]))))))
	}
}

// AddGradient adds to dx the gradient by x, given the activation y of x and the gradient dy by that.
func (a Activation) AddGradient(dx, x, y, dy []float32) {
	s := slopes[a]
	dx, y, dy = dx[:len(x)], y[:len(x)], dy[:len(x)]
	for i, v := range x {
		sigmoid, square := float32(0.5), v*v
		if square > 1e-20 {
			sigmoid = y[i] / v
		}
		if square > saturated {
			square = saturated
		}
		dx[i] += dy[i] * (sigmoid + (s[0]+square*(3*s[1]+square*5*s[2]))*y[i]*(1-sigmoid))
	}
}

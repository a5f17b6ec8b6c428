package kernel

import "math"

// set is one level's operations on rows.
type set struct {
	norm      func(dst, x, gain, bias []float32, share, epsilon float32)
	gelu      func(dst, x []float32)
	softmax   func(x []float32, scale float32)
	bounds    func(x []float32) (low, high float32)
	quantize  func(dst []uint8, x []float32, gain, zero float32)
	addScaled func(dst, x []float32, scale float32)
	dot       func(x, y []float32) float32
}

// whole returns the length of x, and stops a row that the assembly would overrun.
func whole(x []float32) int {
	if len(x) == 0 || len(x)%Block != 0 {
		panic("kernel: a row is not a whole number of blocks")
	}
	return len(x)
}

// Norm writes the layer norm of x to dst.
func (l Level) Norm(dst, x, gain, bias []float32, epsilon float32) {
	n := whole(x)
	sets[l].norm(dst[:n], x, gain[:n], bias[:n], 1/float32(n), epsilon)
}

// GELU writes the quick GELU, x * sigmoid(1.702 x), to dst.
func (l Level) GELU(dst, x []float32) { sets[l].gelu(dst[:whole(x)], x) }

// Softmax replaces x by the softmax of scale * x. It uses x's capacity up to the next block.
func (l Level) Softmax(x []float32, scale float32) {
	padded := x[:Pad(len(x))]
	for i := len(x); i < len(padded); i++ {
		padded[i] = -1e30
	}
	sets[l].softmax(padded[:whole(padded)], scale)
}

// AddScaled adds scale * x to dst.
func (l Level) AddScaled(dst, x []float32, scale float32) {
	sets[l].addScaled(dst[:whole(x)], x, scale)
}

// Dot returns the inner product.
func (l Level) Dot(x, y []float32) float32 { return sets[l].dot(x, y[:whole(x)]) }

// Affine turns a quantised row back into numbers: x = Step*q + Offset.
type Affine struct{ Step, Offset float32 }

// Quantize spreads x over the 256 values of a byte, with zero kept exact.
func (l Level) Quantize(dst []uint8, x []float32) Affine {
	n := whole(x)
	low, high := sets[l].bounds(x)
	step := max((high-low)/255, 1e-30)
	zero := float32(math.RoundToEven(float64(-low / step)))
	sets[l].quantize(dst[:n], x, 1/step, zero)
	return Affine{step, -zero * step}
}

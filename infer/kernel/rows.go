package kernel

import "math"

// set is one level's operations on rows.
type set struct {
	norm        func(dst, x, gain, bias []float32, share, epsilon float32)
	quickGELU   func(dst, x []float32)
	gelu        func(dst, x []float32)
	tanhGELU    func(dst, x []float32)
	softmax     func(x []float32, scale float32)
	bounds      func(x []float32) (low, high float32)
	quantize    func(dst []uint8, x []float32, gain, zero float32)
	addScaled   func(dst, x []float32, scale float32)
	dot         func(x, y []float32) float32
	dots        func(dst, x []float32, y *float32, step int)
	raise       func(dst, x []float32)
	addProducts func(dst []float32, a, b *float32, aStride, bStride int, pairs [][2]int32)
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

// Dots writes the inner products of x with some rows of a matrix: one, and those that follow it by a step.
func (l Level) Dots(dst, x []float32, m Matrix, row, step int) {
	_ = m.Row(row + step*(len(dst)-1))[whole(x)-1]
	sets[l].dots(dst, x, &m.Row(row)[0], 4*step*m.Stride)
}

// Raise sets each element of dst to the greater of it and x's.
func (l Level) Raise(dst, x []float32) { sets[l].raise(dst[:whole(x)], x) }

// AddProducts adds to dst, for each pair, a row of a times a row of b, element by element. That the
// rows exist is not checked, as it would take as long as the work.
func (l Level) AddProducts(dst []float32, a, b Matrix, pairs [][2]int32) {
	if n := whole(dst); len(pairs) > 0 {
		_, _ = a.Row(a.Rows - 1)[n-1], b.Row(b.Rows - 1)[n-1]
		sets[l].addProducts(dst, &a.Data[0], &b.Data[0], 4*a.Stride, 4*b.Stride, pairs)
	}
}

var firstRows = [][2]int32{{}}

// AddProduct adds x times y to dst, element by element.
func (l Level) AddProduct(dst, x, y []float32) {
	n := whole(x)
	sets[l].addProducts(dst[:n], &x[0], &y[:n][0], 0, 0, firstRows)
}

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

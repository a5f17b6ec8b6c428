package nn

import (
	"math"

	"tubelet/infer/kernel"
)

// Each rule adds an operation's share to the gradients of its inputs, given dy, that of its result.

func byRows(m kernel.Matrix) kernel.Floats { return kernel.RowFloats(m.Data, m.Stride) }

func (t *Tape) noBias(cols int) []float32 {
	t.zeros = resize(t.zeros, cols)
	return t.zeros
}

func (t *Tape) multiply(to kernel.Result, a kernel.Matrix, b kernel.Floats) {
	to.Bias = t.noBias(to.Out.Cols)
	for col := 0; col < to.Out.Cols; col += kernel.Block {
		t.level.FloatPanel(to, a, b, col)
	}
}

// addTurned adds the transpose of a, times b, to sum.
func (t *Tape) addTurned(sum, a, b kernel.Matrix) {
	for col := 0; col < sum.Cols; col += kernel.Block {
		t.level.TurnedPanel(kernel.Result{Out: sum, Add: sum, Bias: t.noBias(sum.Cols)}, a, byRows(b), col)
	}
}

func (t *Tape) backLinear(x Tensor, l Linear, add Tensor, dy kernel.Matrix) {
	const band = 128 // rows, so that their part of x stays in the cache
	weights, bias, dAdd, dx := t.parameters.linears[l][0], t.parameters.linears[l][1], t.gradients[add], t.gradients[x]
	for first := 0; first < dy.Rows; first += band {
		end := min(first+band, dy.Rows)
		for r := first; r < end; r++ {
			if t.level.AddScaled(bias.Gradient, dy.Row(r), 1); dAdd.Data != nil {
				t.level.AddScaled(dAdd.Row(r), dy.Row(r), 1)
			}
		}
		t.addTurned(weights.matrix(weights.Gradient), dy.Band(first, end), matrixOf(x).Band(first, end))
		if dx.Data != nil {
			t.multiply(kernel.Result{Out: dx.Band(first, end), Add: dx.Band(first, end)}, dy.Band(first, end), kernel.RowFloats(weights.Values, weights.Cols))
		}
	}
}

func (t *Tape) backNorm(x Tensor, n *Norm, dy kernel.Matrix) {
	defer t.releaseSince(len(t.live))
	gain, dGain, dBias, dx := matrixOf(n.Gain).Row(0), t.gradients[n.Gain].Data, t.gradients[n.Bias].Data, t.gradients[x]
	width, work := len(gain), t.zeroed(3, len(gain))
	ones, z, dz, share := work.Row(0), work.Row(1), work.Row(2), 1/float32(width)
	for i := range ones {
		ones[i] = 1
	}
	for r := range dy.Rows {
		for head := 0; head < dy.Cols; head += width {
			from := dy.Row(r)[head:][:width]
			copy(z, matrixOf(x).Row(r)[head:])
			t.level.AddScaled(z, ones, -t.level.Dot(z, ones)*share)
			scale := float32(1 / math.Sqrt(float64(t.level.Dot(z, z)*share+n.Epsilon)))
			t.level.AddScaled(dBias, from, 1)
			clear(dz)
			t.level.AddScaled(dz, from, scale)
			if t.level.AddProduct(dGain, dz, z); dx.Data != nil {
				to, mean := dx.Row(r)[head:], t.level.Dot(dz, gain)*share
				clear(dz)
				t.level.AddProduct(dz, from, gain)
				t.level.AddScaled(to, dz, scale)
				t.level.AddScaled(to, ones, -mean)
				t.level.AddScaled(to, z, -t.level.Dot(dz, z)*share*scale*scale*scale)
			}
		}
	}
}

func (t *Tape) backMix(m *Mix, a, b Tensor, dy kernel.Matrix) {
	sources := mixJob{a: matrixOf(a)}
	if b != nil {
		sources.b = matrixOf(b)
	}
	da, db, dGains := t.gradients[a], t.gradients[b], t.gradients[m.Gains]
	for r := range m.Rows() {
		for _, term := range m.row(r) {
			if term.gain != noGain {
				dGains.Data[term.gain] += term.weight * t.level.Dot(m.place(dy, r), sources.source(term.row))
			}
			to := da
			if term.row >= sources.a.Rows {
				to, term.row = db, term.row-sources.a.Rows
			}
			if to.Data != nil {
				t.level.AddScaled(to.Row(term.row), m.place(dy, r), m.weight(term))
			}
		}
	}
}

func (t *Tape) backPool(x, y Tensor, p Pooling, dy kernel.Matrix) {
	in, dx := matrixOf(x), t.gradients[x]
	for r := range p.Windows.Kept {
		t.level.AddScaled(dx.Row(r), dy.Row(r), 1)
	}
	if p.Filter == nil {
		backMax(p.Windows, in, matrixOf(y), dx, dy)
		return
	}
	filter, dFilter := matrixOf(p.Filter), t.gradients[p.Filter]
	byRow, byTap := p.Windows.turned()
	for head := 0; head < in.Cols; head += filter.Cols {
		from := dy.Part(0, dy.Rows, head, filter.Cols)
		for row, pairs := range byRow {
			t.level.AddProducts(dx.Row(row)[head:][:filter.Cols], from, filter, pairs)
		}
		for tap := 0; dFilter.Data != nil && tap < len(byTap); tap++ {
			t.level.AddProducts(dFilter.Row(tap), from, in.Part(0, in.Rows, head, filter.Cols), byTap[tap])
		}
	}
}

// backMax gives each gradient to the first element that reached the maximum.
func backMax(w *Windows, x, y, dx, dy kernel.Matrix) {
	for i, pairs := range w.pairs {
		from := dy.Row(w.Kept + i)
		for c, top := range y.Row(w.Kept + i) {
			for _, pair := range pairs {
				if row := int(pair[0]); x.Data[row*x.Stride+c] == top {
					dx.Data[row*dx.Stride+c] += from[c]
					break
				}
			}
		}
	}
}

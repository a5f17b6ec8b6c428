package nn

import (
	"math"

	"tubelet/infer/kernel"
)

// Each rule adds an operation's share to the gradients of its inputs, given dy, that of its result.

// accumulate adds a * b to sum.
func (t *Tape) accumulate(sum, a, b kernel.Matrix) {
	t.zeros = resize(t.zeros, sum.Cols)
	for col := 0; col < sum.Cols; col += kernel.Block {
		t.level.FloatPanel(kernel.Result{Out: sum, Add: sum, Bias: t.zeros}, a, kernel.RowFloats(b.Data, b.Stride), col)
	}
}

func (t *Tape) backLinear(x Tensor, l Linear, add Tensor, dy kernel.Matrix) {
	const band = 128 // rows, so that their part of x stays in the cache
	weights, bias := t.parameters.linears[l][0], t.parameters.linears[l][1]
	turned := t.newMatrix(dy.Cols, band).Matrix
	for first := 0; first < dy.Rows; first += band {
		turned.Cols = min(band, dy.Rows-first)
		for r := range turned.Cols {
			row := dy.Row(first + r)
			for c, g := range row {
				turned.Data[c*turned.Stride+r] = g
			}
			t.level.AddScaled(bias.Gradient, row, 1)
			if dAdd := t.gradients[add]; dAdd.Data != nil {
				t.level.AddScaled(dAdd.Row(first+r), row, 1)
			}
		}
		t.accumulate(weights.matrix(weights.Gradient), turned, matrixOf(x).Band(first, first+turned.Cols))
	}
	if dx := t.gradients[x]; dx.Data != nil {
		t.accumulate(dx, dy, weights.matrix(weights.Values))
	}
}

// backGELU gets the sigmoid back from the vectorised kernel, as GELU(x) / x.
func (t *Tape) backGELU(x Tensor, dy kernel.Matrix) {
	dx, y := t.gradients[x], make([]float32, dy.Cols)
	for r := range dy.Rows {
		in, to, from := matrixOf(x).Row(r), dx.Row(r), dy.Row(r)
		t.level.GELU(y, in)
		for i, v := range in {
			sigmoid := float32(0.5)
			if v*v > 1e-20 {
				sigmoid = y[i] / v
			}
			to[i] += from[i] * (sigmoid + 1.702*y[i]*(1-sigmoid))
		}
	}
}

func (t *Tape) backNorm(x Tensor, n *Norm, dy kernel.Matrix) {
	gain, dGain, dBias, dx := matrixOf(n.Gain).Data, t.gradients[n.Gain].Data, t.gradients[n.Bias].Data, t.gradients[x]
	z, dz, share := make([]float32, dy.Cols), make([]float32, dy.Cols), 1/float32(dy.Cols)
	for r := range dy.Rows {
		in, from := matrixOf(x).Row(r), dy.Row(r)
		var mean, meanDz float32
		for _, v := range in {
			mean += v * share
		}
		for i, v := range in {
			z[i] = v - mean
		}
		scale := float32(1 / math.Sqrt(float64(t.level.Dot(z, z)*share+n.Epsilon)))
		for i, g := range from {
			z[i] *= scale
			dz[i], dGain[i], dBias[i] = g*gain[i], dGain[i]+g*z[i], dBias[i]+g
			meanDz += dz[i] * share
		}
		if dx.Data != nil {
			along, to := t.level.Dot(dz, z)*share, dx.Row(r)
			for i := range to {
				to[i] += scale * (dz[i] - meanDz - z[i]*along)
			}
		}
	}
}

func (t *Tape) backAttend(q, k, v Tensor, a Attention, dy kernel.Matrix) {
	depth := dy.Cols / a.Heads
	scale := float32(1 / math.Sqrt(float64(depth)))
	var dWeights []float32
	for head := range a.Heads {
		of := func(m kernel.Matrix) kernel.Matrix { return m.Part(0, m.Rows, head*depth, depth) }
		qs, ks, vs, dOut := of(matrixOf(q)), of(matrixOf(k)), of(matrixOf(v)), of(dy)
		dq, dk, dv := of(t.gradients[q]), of(t.gradients[k]), of(t.gradients[v])
		for _, s := range a.Spans {
			dWeights = resize(dWeights, len(s.Keys))
			for r := range s.Rows {
				weights, query := s.Watch.Weights[(head*s.Rows+r)*len(s.Keys):], s.First+r
				var expected float32
				for slot, row := range s.Keys {
					dWeights[slot] = t.level.Dot(dOut.Row(query), vs.Row(row))
					expected += weights[slot] * dWeights[slot]
				}
				for slot, row := range s.Keys {
					dLogit := scale * weights[slot] * (dWeights[slot] - expected)
					t.level.AddScaled(dv.Row(row), dOut.Row(query), weights[slot])
					t.level.AddScaled(dq.Row(query), ks.Row(row), dLogit)
					t.level.AddScaled(dk.Row(row), qs.Row(query), dLogit)
				}
			}
		}
	}
}

func (t *Tape) backMix(m *Mix, a, b Tensor, dy kernel.Matrix) {
	rows, _ := a.Shape()
	da, db := t.gradients[a], t.gradients[b]
	for r := range m.Rows() {
		for _, term := range m.row(r) {
			to := da
			if term.row >= rows {
				to, term.row = db, term.row-rows
			}
			if to.Data != nil {
				t.level.AddScaled(to.Row(term.row), m.place(dy, r), term.weight)
			}
		}
	}
}

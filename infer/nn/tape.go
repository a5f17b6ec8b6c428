package nn

import (
	"slices"

	"tubelet/infer/kernel"
)

// Tape is a Pass that records its operations, so that a model is written once and its gradients
// follow. It takes only layers of its Parameters, and no held slots.
type Tape struct {
	*pass
	parameters *Parameters
	gradients  map[Tensor]kernel.Matrix // of the tensors that depend on a parameter
	steps      []func()
	zeros      []float32
}

// Record begins a pass.
func (s *Parameters) Record() *Tape {
	t := &Tape{pass: s.cpu.Begin().(*pass), parameters: s, gradients: map[Tensor]kernel.Matrix{}}
	for _, p := range s.All {
		if p.Gradient == nil {
			p.Gradient = make([]float32, len(p.Values))
		}
	}
	for table, p := range s.tables {
		t.gradients[table] = p.matrix(p.Gradient)
	}
	return t
}

// Gradient returns the loss's gradient by a row of a result, for the caller to fill.
func (t *Tape) Gradient(x Tensor, row int) []float32 { return t.gradients[x].Row(row) }

// Backward adds to the gradient of every parameter.
func (t *Tape) Backward() {
	for _, step := range slices.Backward(t.steps) {
		step()
	}
}

// Release frees nothing, as Backward needs every tensor.
func (*Tape) Release(...Tensor) {}

// record notes how the gradient of y goes back to its inputs, if any of them has one.
func (t *Tape) record(y Tensor, back func(dy kernel.Matrix), inputs ...Tensor) Tensor {
	if len(inputs) == 0 || slices.ContainsFunc(inputs, func(x Tensor) bool { return t.gradients[x].Data != nil }) {
		dy := t.newMatrix(y.Shape()).Matrix
		clear(dy.Data)
		t.gradients[y], t.steps = dy, append(t.steps, func() { back(dy) })
	}
	return y
}

// Columns implements Pass.
func (t *Tape) Columns(x Tensor, first, cols int) Tensor {
	y := t.pass.Columns(x, first, cols)
	if dx := t.gradients[x]; dx.Data != nil {
		t.gradients[y] = dx.Part(0, dx.Rows, first, cols)
	}
	return y
}

// Linear implements Pass.
func (t *Tape) Linear(x Tensor, l Linear, f Fused) Tensor {
	if f.Norm != nil {
		x = t.Norm(x, f.Norm)
	}
	if before := x; f.GELU {
		x = t.record(t.prepareFloats(matrixOf(x), Fused{GELU: true}), func(dy kernel.Matrix) { t.backGELU(before, dy) }, x)
	}
	return t.record(t.pass.Linear(x, l, Fused{Add: f.Add}), func(dy kernel.Matrix) { t.backLinear(x, l, f.Add, dy) })
}

// Norm implements Pass.
func (t *Tape) Norm(x Tensor, n *Norm) Tensor {
	return t.record(t.pass.Norm(x, n), func(dy kernel.Matrix) { t.backNorm(x, n, dy) })
}

// Attend implements Pass.
func (t *Tape) Attend(q, k, v Tensor, a Attention) Tensor {
	a.Spans = slices.Clone(a.Spans)
	for i, s := range a.Spans {
		a.Spans[i].Watch = &Watch{Queries: s.Rows}
	}
	return t.record(t.pass.Attend(q, k, v, a), func(dy kernel.Matrix) { t.backAttend(q, k, v, a, dy) }, q, k, v)
}

// Mix implements Pass.
func (t *Tape) Mix(m *Mix, a, b Tensor) Tensor {
	kept := &Mix{m.Across, slices.Clone(m.terms), slices.Clone(m.ends)}
	return t.record(t.pass.Mix(m, a, b), func(dy kernel.Matrix) { t.backMix(kept, a, b, dy) }, a, b)
}

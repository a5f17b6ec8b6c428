package nn

import (
	"math"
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

// CrossEntropy makes a row of logits one of n equal shares of the loss, and returns that share. Want
// has the right probability of each class.
func (t *Tape) CrossEntropy(logits Tensor, row int, want []float32, n int) (loss float64) {
	for class, p := range kernel.Softmax(t.Read(logits, row)[:len(want)]) {
		t.gradients[logits].Row(row)[class] = (p - want[class]) / float32(n)
		loss -= float64(want[class]) * math.Log(float64(p)+1e-30) / float64(n)
	}
	return loss
}

// Smoothed returns the probabilities of a label of which some share is spread over all classes.
func Smoothed(label, classes int, share float32) []float32 {
	want := slices.Repeat([]float32{share / float32(classes)}, classes)
	want[label] += 1 - share
	return want
}

// Backward adds to the gradient of every parameter.
func (t *Tape) Backward() {
	for _, step := range slices.Backward(t.steps) {
		step()
	}
}

// Release frees nothing, as Backward needs every tensor.
func (*Tape) Release(...Tensor) {}

func (t *Tape) zeroed(rows, cols int) kernel.Matrix {
	m := t.newMatrix(rows, cols).Matrix
	clear(m.Data)
	return m
}

// releaseSince frees what a rule has made since so many tensors were live.
func (t *Tape) releaseSince(live int) {
	t.free, t.live = append(t.free, t.live[live:]...), t.live[:live]
}

// record notes how the gradient of y goes back to its inputs, if any of them has one.
func (t *Tape) record(y Tensor, back func(dy kernel.Matrix), inputs ...Tensor) Tensor {
	if len(inputs) == 0 || slices.ContainsFunc(inputs, func(x Tensor) bool { return t.gradients[x].Data != nil }) {
		dy := t.zeroed(y.Shape())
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
	if before := x; f.Activation != 0 {
		after := t.prepareFloats(rowSource{Matrix: matrixOf(x)}, Fused{Activation: f.Activation})
		x = t.record(after, func(dy kernel.Matrix) {
			in, dx := matrixOf(before), t.gradients[before]
			for r := range dy.Rows {
				f.Activation.AddGradient(dx.Row(r), in.Row(r), after.Row(r), dy.Row(r))
			}
		}, x)
	}
	return t.record(t.pass.Linear(x, l, Fused{Add: f.Add}), func(dy kernel.Matrix) { t.backLinear(x, l, f.Add, dy) })
}

// Convolve implements Pass. A network that is trained convolves by Mix and Linear.
func (*Tape) Convolve(Tensor, Convolution) Tensor { panic("nn: Convolve has no gradient") }

// Norm implements Pass.
func (t *Tape) Norm(x Tensor, n *Norm) Tensor {
	return t.record(t.pass.Norm(x, n), func(dy kernel.Matrix) { t.backNorm(x, n, dy) })
}

// Attend implements Pass.
func (t *Tape) Attend(q, k, v Tensor, a Attention) Tensor {
	a.Spans = slices.Clone(a.Spans)
	return t.record(t.pass.Attend(q, k, v, a), func(dy kernel.Matrix) { t.backAttend(q, k, v, a, dy) }, q, k, v)
}

// Mix implements Pass.
func (t *Tape) Mix(m *Mix, a, b Tensor) Tensor {
	kept := &Mix{m.Across, m.Gains, slices.Clone(m.terms), slices.Clone(m.ends)}
	return t.record(t.pass.Mix(m, a, b), func(dy kernel.Matrix) { t.backMix(kept, a, b, dy) }, a, b)
}

// Pool implements Pass.
func (t *Tape) Pool(x Tensor, p Pooling) Tensor {
	y := t.pass.Pool(x, Pooling{Windows: p.Windows, Filter: p.Filter})
	if t.record(y, func(dy kernel.Matrix) { t.backPool(x, y, p, dy) }, x); p.Norm != nil {
		return t.Norm(y, p.Norm)
	}
	return y
}

package nn

import "tubelet/infer/kernel"

// rowGrain is how many rows a thread takes at a time.
const rowGrain = 8

type inputJob struct {
	out  kernel.Matrix
	fill func(row int, dst []float32)
}

func (j *inputJob) do(row, _ int) { j.fill(row, j.out.Row(row)) }

func (p *pass) Input(rows, cols int, fill func(row int, dst []float32)) Tensor {
	out := p.newMatrix(rows, cols)
	p.input = inputJob{out.Matrix, fill}
	p.run(&p.input, rows, rowGrain)
	p.input.fill = nil
	return out
}

type mixJob struct {
	level     kernel.Level
	mix       *Mix
	a, b, out kernel.Matrix
}

func (j *mixJob) do(row, _ int) {
	dst, terms := j.mix.place(j.out, row), j.mix.row(row)
	if len(terms) > 0 && j.mix.weight(terms[0]) == 1 {
		copy(dst, j.source(terms[0].row))
		terms = terms[1:]
	} else {
		clear(dst)
	}
	for _, t := range terms {
		j.level.AddScaled(dst, j.source(t.row), j.mix.weight(t))
	}
}

func (j *mixJob) source(row int) []float32 {
	if row < j.a.Rows {
		return j.a.Row(row)
	}
	return j.b.Row(row - j.a.Rows)
}

func (m *Mix) weight(t term) float32 {
	if t.gain == noGain {
		return t.weight
	}
	return t.weight * matrixOf(m.Gains).Data[t.gain]
}

// place is where a row of the mix lies in its result.
func (m *Mix) place(out kernel.Matrix, row int) []float32 {
	across := max(m.Across, 1)
	cols := out.Cols / across
	return out.Row(row / across)[row%across*cols:][:cols]
}

func (p *pass) Mix(m *Mix, a, b Tensor) Tensor {
	across := max(m.Across, 1)
	out := p.newMatrix(m.Rows()/across, across*matrixOf(a).Cols)
	p.mix = mixJob{level: p.level, mix: m, a: matrixOf(a), out: out.Matrix}
	if b != nil {
		p.mix.b = matrixOf(b)
	}
	p.run(&p.mix, m.Rows(), rowGrain)
	return out
}

// rowSource is the rows of a matrix, or else its windows.
type rowSource struct {
	kernel.Matrix
	windows *Windows
}

func (s rowSource) shape() (rows, cols int) {
	if s.windows == nil {
		return s.Rows, s.Cols
	}
	return len(s.windows.pairs), s.windows.taps * s.Cols
}

// read returns a row. A window is put together in buffer.
func (s *rowSource) read(row int, buffer []float32) []float32 {
	if s.windows == nil {
		return s.Row(row)
	}
	pairs := s.windows.pairs[row]
	if len(pairs) < s.windows.taps {
		clear(buffer)
	}
	for _, pair := range pairs {
		copy(buffer[int(pair[1])*s.Cols:], s.Row(int(pair[0])))
	}
	return buffer
}

// prepareJob gathers, normalises, activates and quantises each row while it is in the nearest cache.
type prepareJob struct {
	pass      *pass
	fused     Fused
	x         rowSource
	out       kernel.Matrix // without out, the result goes to quantized
	quantized kernel.Quantized
}

func (j *prepareJob) do(row, thread int) {
	level := j.pass.level
	var dst []float32
	if j.out.Data != nil {
		dst = j.out.Row(row)
	} else {
		dst = j.pass.scratch[thread].row
	}
	x := j.x.read(row, dst)
	if n := j.fused.Norm; n != nil {
		n.apply(level, dst, x)
		x = dst[:len(x)]
	}
	if a := j.fused.Activation; a != 0 {
		level.Activate(a, dst, x)
		x = dst[:len(x)]
	}
	if j.out.Data == nil {
		j.quantized.Affine[row] = level.Quantize(j.quantized.Data[row*len(x):], x)
	}
}

func (n *Norm) apply(level kernel.Level, dst, x []float32) {
	gain, bias := matrixOf(n.Gain).Row(0), matrixOf(n.Bias).Row(0)
	for head := 0; head < len(x); head += len(gain) {
		level.Norm(dst[head:], x[head:][:len(gain)], gain, bias, n.Epsilon)
	}
}

func (p *pass) prepareFloats(x rowSource, f Fused) *matrix {
	out := p.newMatrix(x.shape())
	j := &p.prepare
	j.pass, j.fused, j.x, j.out = p, f, x, out.Matrix
	p.run(j, out.Rows, rowGrain)
	return out
}

// prepareBytes returns rows that last until its next call.
func (p *pass) prepareBytes(x rowSource, f Fused) kernel.Quantized {
	rows, cols := x.shape()
	for i := range p.scratch {
		p.scratch[i].row = resize(p.scratch[i].row, cols)
	}
	j := &p.prepare
	j.pass, j.fused, j.x, j.out = p, f, x, kernel.Matrix{}
	j.quantized = kernel.Quantized{
		Data: resize(j.quantized.Data, rows*cols), Affine: resize(j.quantized.Affine, rows), Cols: cols,
	}
	p.run(j, rows, rowGrain)
	return j.quantized
}

func (p *pass) Norm(x Tensor, n *Norm) Tensor {
	return p.prepareFloats(rowSource{Matrix: matrixOf(x)}, Fused{Norm: n})
}

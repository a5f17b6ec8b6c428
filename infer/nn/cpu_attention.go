package nn

import (
	"math"

	"tubelet/infer/kernel"
)

// memory holds each head's keys as the right side of a product, and then its values by rows.
type memory struct {
	slots int
	data  []float32
}

func (m *memory) Slots() int { return m.slots }

// NewMemory implements Backend.
func (*CPU) NewMemory(slots, width int) Memory {
	return &memory{slots, make([]float32, headSize(slots, width))}
}

func headSize(slots, depth int) int { return (kernel.Pad(slots) + slots) * depth }

func (m *memory) head(h, depth int) (keys, values kernel.Floats) {
	data := m.data[h*headSize(m.slots, depth):]
	return kernel.PackedFloats(data, depth), kernel.RowFloats(data[kernel.Pad(m.slots)*depth:], depth)
}

type attentionJob struct {
	Attention
	pass         *pass
	q, k, v, out kernel.Matrix
	starts       []int     // the first span of each run that shares a memory, then the end
	zeros        []float32 // the bias of both products
}

func (p *pass) Attend(q, k, v Tensor, a Attention) Tensor {
	j, last := &p.attention, a.Spans[len(a.Spans)-1]
	out := p.newMatrix(last.First+last.Rows, matrixOf(q).Cols)
	j.Attention, j.pass, j.starts = a, p, j.starts[:0]
	j.q, j.k, j.v, j.out = matrixOf(q), matrixOf(k), matrixOf(v), out.Matrix
	for i, s := range a.Spans {
		if i == 0 || s.Memory == nil || s.Memory != a.Spans[i-1].Memory {
			j.starts = append(j.starts, i)
		}
		j.zeros = resize(j.zeros, max(len(j.zeros), out.Cols, kernel.Pad(len(s.Keys))))
		if w := s.Watch; w != nil {
			w.Weights = resize(w.Weights, a.Heads*w.Queries*len(s.Keys))
			w.ValueNorms = resize(w.ValueNorms, a.Heads*len(s.Keys))
		}
	}
	j.starts = append(j.starts, len(a.Spans))
	p.run(j, (len(j.starts)-1)*a.Heads, 1)
	j.Spans = nil // which would keep a closed view's memory alive
	return out
}

func (j *attentionJob) do(task, thread int) {
	run, head := task/j.Heads, task%j.Heads
	for _, s := range j.Spans[j.starts[run]:j.starts[run+1]] {
		j.attend(s, head, &j.pass.scratch[thread])
	}
}

func (j *attentionJob) attend(s Span, head int, scratch *scratch) {
	level, slots, depth := j.pass.level, len(s.Keys), j.q.Cols/j.Heads
	var keys, values kernel.Floats
	if s.Memory != nil {
		keys, values = s.Memory.(*memory).head(head, depth)
	} else {
		scratch.memory = memory{slots, resize(scratch.memory.data, headSize(slots, depth))}
		keys, values = scratch.memory.head(0, depth)
	}
	for slot, row := range s.Keys {
		if row != Held {
			keys.Set(slot, j.k.Row(row)[head*depth:][:depth])
			copy(values.Data[slot*depth:], j.v.Row(row)[head*depth:][:depth])
		}
	}

	padded := kernel.Pad(slots)
	scratch.weights = resize(scratch.weights, s.Rows*padded)
	weights := kernel.Matrix{Data: scratch.weights, Rows: s.Rows, Cols: padded, Stride: padded}
	for c := 0; c < padded; c += kernel.Block {
		level.FloatPanel(kernel.Result{Out: weights, Bias: j.zeros}, j.q.Part(s.First, s.Rows, head*depth, depth), keys, c)
	}
	weights.Cols = slots
	scale := float32(1 / math.Sqrt(float64(depth)))
	for r := range s.Rows {
		seen := weights.Row(r)
		if j.Causal {
			clear(seen[r+1:])
			seen = seen[:r+1]
		}
		level.Softmax(seen, scale)
	}
	out := j.out.Part(s.First, s.Rows, head*depth, depth)
	for c := 0; c < depth; c += kernel.Block {
		level.FloatPanel(kernel.Result{Out: out, Bias: j.zeros}, weights, values, c)
	}

	if w := s.Watch; w != nil {
		for r := range w.Queries {
			copy(w.Weights[(head*w.Queries+r)*slots:], weights.Row(r))
		}
		for slot := range slots {
			v := values.Data[slot*depth:][:depth]
			w.ValueNorms[head*slots+slot] = float32(math.Sqrt(float64(level.Dot(v, v))))
		}
	}
}

package nn

import (
	"math"

	"tubelet/infer/kernel"
)

// queryBand is how many queries are taken at once, so that their weights stay in the cache.
const queryBand = 96

// kvCache holds each head's keys as the right side of a product, and then its values by rows.
type kvCache struct {
	slots int
	data  []float32
}

func (m *kvCache) Slots() int { return m.slots }

// NewKVCache implements Backend.
func (*CPU) NewKVCache(slots, width int) KVCache {
	return &kvCache{slots, make([]float32, headSize(slots, width, 0))}
}

// headSize is for keys that have some extra depth.
func headSize(slots, depth, extra int) int { return kernel.Pad(slots)*(depth+extra) + slots*depth }

func (m *kvCache) head(h, depth, extra int) (keys, values kernel.Floats) {
	data := m.data[h*headSize(m.slots, depth, extra):]
	return kernel.PackedFloats(data, depth+extra), kernel.RowFloats(data[kernel.Pad(m.slots)*(depth+extra):], depth)
}

type attentionJob struct {
	Attention
	pass         *pass
	q, k, v, out kernel.Matrix
	starts       []int     // the first span of each run that shares a memory, then the end
	parts        int       // that the queries of a lone long span are cut into, to share them out
	zeros        []float32 // the bias of both products
}

func (p *pass) Attend(q, k, v Tensor, a Attention) Tensor {
	j, last := &p.attention, a.Spans[len(a.Spans)-1]
	out := p.newMatrix(last.First+last.Rows, matrixOf(q).Cols)
	j.Attention, j.pass, j.starts, j.parts = a, p, j.starts[:0], 1
	j.q, j.k, j.v, j.out = matrixOf(q), matrixOf(k), matrixOf(v), out.Matrix
	for i, s := range a.Spans {
		if i == 0 || s.KVCache == nil || s.KVCache != a.Spans[i-1].KVCache {
			j.starts = append(j.starts, i)
		}
		j.zeros = resize(j.zeros, max(len(j.zeros), out.Cols, kernel.Pad(len(s.Keys))))
		if w := s.Watch; w != nil {
			n := a.Heads * len(s.Keys)
			w.First, w.Received, w.ValueNorms = resize(w.First, n), resize(w.Received, n), resize(w.ValueNorms, n)
			clear(w.Received)
		}
		p.multiplyAdds += s.Rows * out.Cols * (2*len(s.Keys) + s.Relative.extra())
	}
	if len(a.Spans) == 1 && last.KVCache == nil && last.Watch == nil && p.share() > 1 {
		j.parts = max(min((2*p.share()+a.Heads-1)/a.Heads, last.Rows/(4*queryBand)), 1)
	}
	j.starts = append(j.starts, len(a.Spans))
	p.run(j, (len(j.starts)-1)*a.Heads*j.parts, 1)
	j.Spans = nil // which would keep a closed view's memory alive
	return out
}

func (j *attentionJob) do(task, thread int) {
	run, index, part := task/j.parts/j.Heads, task/j.parts%j.Heads, task%j.parts
	for _, s := range j.Spans[j.starts[run]:j.starts[run+1]] {
		h := j.open(s, index, &j.pass.scratch[thread])
		for first, end := s.Rows*part/j.parts, s.Rows*(part+1)/j.parts; first < end; first += queryBand {
			_, weights := h.weigh(first, min(queryBand, end-first))
			out := j.out.Part(s.First+first, weights.Rows, index*h.depth, h.depth)
			for c := 0; c < h.depth; c += kernel.Block {
				h.level.FloatPanel(kernel.Result{Out: out, Bias: j.zeros}, weights, h.values, c)
			}
			if s.Watch != nil {
				h.watch(first, weights)
			}
		}
	}
}

// head is one head of one span, with its keys and values in place.
type head struct {
	Span
	job          *attentionJob
	level        kernel.Level
	scratch      *scratch
	index, depth int
	scale        float32
	keys, values kernel.Floats
}

func (j *attentionJob) open(s Span, index int, scratch *scratch) head {
	h, extra := head{Span: s, job: j, level: j.pass.level, scratch: scratch, index: index, depth: j.q.Cols / j.Heads}, s.Relative.extra()
	h.scale = float32(1 / math.Sqrt(float64(h.depth)))
	if s.KVCache != nil {
		h.keys, h.values = s.KVCache.(*kvCache).head(index, h.depth, 0)
	} else {
		scratch.cache = kvCache{len(s.Keys), resize(scratch.cache.data, headSize(len(s.Keys), h.depth, extra))}
		h.keys, h.values = scratch.cache.head(0, h.depth, extra)
	}
	scratch.queries = resize(scratch.queries, queryBand*(h.depth+extra))
	for slot, row := range s.Keys {
		if row == Held {
			continue
		}
		key := h.of(j.k, row)
		if extra > 0 {
			key = append(scratch.queries[:0], key...)[:h.depth+extra]
			s.Relative.mark(key[h.depth:], slot, 1/h.scale)
		}
		h.keys.Set(slot, key)
		copy(h.values.Data[slot*h.depth:], h.of(j.v, row))
	}
	return h
}

func (h *head) of(m kernel.Matrix, row int) []float32 { return m.Row(row)[h.index*h.depth:][:h.depth] }

// weigh returns a band of the span's queries and their rows of the attention matrix.
func (h *head) weigh(first, rows int) (queries, weights kernel.Matrix) {
	queries = h.job.q.Part(h.First+first, rows, h.index*h.depth, h.depth)
	if cols := h.depth + h.Relative.extra(); cols > h.depth {
		longer := kernel.Matrix{Data: h.scratch.queries, Rows: rows, Cols: cols, Stride: cols}
		for r := range rows {
			copy(longer.Row(r), queries.Row(r))
			h.Relative.relate(h.level, longer.Row(r)[h.depth:], queries.Row(r), first+r)
		}
		queries = longer
	}
	padded := kernel.Pad(len(h.Keys))
	h.scratch.weights = resize(h.scratch.weights, rows*padded)
	weights = kernel.Matrix{Data: h.scratch.weights, Rows: rows, Cols: padded, Stride: padded}
	for c := 0; c < padded; c += kernel.Block {
		h.level.FloatPanel(kernel.Result{Out: weights, Bias: h.job.zeros}, queries, h.keys, c)
	}
	weights.Cols = len(h.Keys)
	for r := range rows {
		seen := weights.Row(r)
		if h.job.Causal {
			clear(seen[first+r+1:])
			seen = seen[:first+r+1]
		}
		h.level.Softmax(seen, h.scale)
	}
	return queries, weights
}

// watch takes a band of the attention matrix, which it spoils.
func (h *head) watch(first int, weights kernel.Matrix) {
	w, at := h.Watch, h.index*len(h.Keys)
	if first == 0 {
		copy(w.First[at:], weights.Row(0))
		for slot := range h.Keys {
			v := h.values.Data[slot*h.depth:][:h.depth]
			w.ValueNorms[at+slot] = float32(math.Sqrt(float64(h.level.Dot(v, v))))
		}
	}
	if w.Own == nil {
		return
	}
	for r := range weights.Rows {
		if own := w.Own[first+r]; own >= 0 {
			weights.Row(r)[own] = 0
		}
		if r > 0 {
			h.level.AddScaled(weights.Data, weights.Row(r)[:weights.Stride], 1)
		}
	}
	for slot, sum := range weights.Row(0) {
		w.Received[at+slot] += sum
	}
}

package mgmvit

import (
	"slices"

	"tubelet/infer/nn"
)

// shape is a block's place in the network. One whose queries have a stride begins a stage, and doubles the width.
type shape struct {
	in                     grid
	heads                  int
	queryStride, keyStride int
	// compact projects only the rows that the keys' pooling reads, and classOnly only the class token's query.
	compact, classOnly, granular bool
}

// block is pooling attention and an MLP.
type block struct {
	heads               int
	norm                *nn.Norm
	queryRows, keyRows  *nn.Mix // nil for all
	q, kv               nn.Linear
	poolQ, poolK, poolV pooling
	axes                [3]nn.Axis
	places, slots       []int
	residual            nn.Mix
	out                 nn.Linear
	widen               nn.Linear // nil within a stage
	poolSkip            nn.Pooling
	mlp                 nn.MLP
	granular            *granular // nil if every token is fine
}

// pooling is the operator P of Eq. 8.
type pooling struct {
	nn.Pooling
	mean, depth int // for an average, the number of taps, and a head's width
}

func newPooling(d Design, m maker, name string, windows *nn.Windows, taps int) pooling {
	p := pooling{Pooling: nn.Pooling{Windows: windows}}
	switch d.Pooling {
	case "conv":
		p.Filter, p.Norm = m.Table(name+".filter", taps, d.Width, 0, 0.11), newNorm(m, name+".norm", d.Width)
	case "average":
		p.mean, p.depth = taps, d.Width
	}
	return p
}

func (o pooling) forward(p nn.Pass, x nn.Tensor) nn.Tensor {
	if o.mean > 0 {
		even := slices.Repeat([]float32{1 / float32(o.mean)}, o.depth)
		o.Filter = p.Input(o.mean, o.depth, func(_ int, dst []float32) { copy(dst, even) })
	}
	return p.Pool(x, o.Pooling)
}

func newBlock(d Design, m maker, name string, s shape) *block {
	width := s.heads * d.Width
	in, queries, keys := width/s.queryStride, s.in.pooled(spatial(s.queryStride)), s.in.pooled(spatial(s.keyStride))
	queryKernel, keyKernel := grid{3, 3, 3}, grid{3, 3, 3}
	if d.Kernel == "s+1" {
		queryKernel, keyKernel = covering(s.queryStride), covering(s.keyStride)
	}
	queryWindows, keyWindows := s.in.windows(queryKernel, spatial(s.queryStride)), s.in.windows(keyKernel, spatial(s.keyStride))

	b := &block{heads: s.heads, norm: newNorm(m, name+".norm", in), slots: nn.Sequence(0, 1+keys.size()).Keys}
	if s.compact {
		b.keyRows = s.in.compact(keyWindows)
	}
	if s.classOnly {
		b.queryRows, queryWindows = classRow, nil
	}
	b.q, b.kv = m.Linear(name+".q", in, width, 1), m.Linear(name+".kv", in, 2*width, 1)
	b.poolQ = newPooling(d, m, name+".pool_q", keepingClass(queryWindows), queryKernel.size())
	shared := keepingClass(keyWindows)
	b.poolK, b.poolV = newPooling(d, m, name+".pool_k", shared, keyKernel.size()), newPooling(d, m, name+".pool_v", shared, keyKernel.size())
	for i, axis := range []string{"t", "h", "w"} {
		b.axes[i] = nn.Axis{Queries: queries[i], Keys: keys[i], Table: m.Table(name+".rel_pos_"+axis, 2*max(queries[i], keys[i])-1, d.Width, 0, 0.02)}
	}
	rows := 1 + len(queryWindows)
	b.places = nn.Sequence(-1, rows).Keys
	b.residual.Sum(0)
	for row := 1; row < rows; row++ {
		b.residual.Sum(row, rows+row)
	}
	if s.queryStride > 1 {
		b.widen = m.Linear(name+".widen", in, width, 1)
		b.poolSkip.Windows = keepingClass(s.in.windows(covering(s.queryStride), spatial(s.queryStride)))
	}
	b.out = m.Linear(name+".out", width, width, 0.3)
	b.mlp = nn.MLP{
		Norm: newNorm(m, name+".mlp_norm", width), Activation: nn.GELU,
		Up: m.Linear(name+".up", width, 4*width, 1), Down: m.Linear(name+".down", 4*width, width, 0.3),
	}
	if s.granular {
		b.granular = newGranular(d, m, name, b, queries, keys)
	}
	return b
}

func gather(p nn.Pass, rows *nn.Mix, x nn.Tensor) nn.Tensor {
	if rows == nil {
		return x
	}
	return p.Mix(rows, x, nil)
}

// project returns the pooled queries, keys and values (Eq. 7 and 8).
func (b *block) project(p nn.Pass, x nn.Tensor) (q, k, v nn.Tensor) {
	q = b.poolQ.forward(p, p.Linear(gather(p, b.queryRows, x), b.q, nn.Fused{Norm: b.norm}))
	_, width := q.Shape()
	kv := p.Linear(gather(p, b.keyRows, x), b.kv, nn.Fused{Norm: b.norm})
	return q, b.poolK.forward(p, p.Columns(kv, 0, width)), b.poolV.forward(p, p.Columns(kv, width, width))
}

// attend is the attention of queries at some places, with decomposed relative positions (Eq. 9 and 10).
func (b *block) attend(p nn.Pass, q, k, v nn.Tensor, places []int, watch *nn.Watch) nn.Tensor {
	span := nn.Span{Rows: len(places), Keys: b.slots, Watch: watch, Relative: &nn.Relative{Axes: b.axes, Places: places}}
	return p.Attend(q, k, v, nn.Attention{Heads: b.heads, Spans: []nn.Span{span}})
}

// finish takes the result of attention and the skip path, and returns the block's.
func (b *block) finish(p nn.Pass, attended, skip nn.Tensor) nn.Tensor {
	return b.mlp.Forward(p, p.Linear(attended, b.out, nn.Fused{Add: skip}))
}

// dense is the block with every token fine.
func (b *block) dense(p nn.Pass, x, q, k, v nn.Tensor) nn.Tensor {
	attended := p.Mix(&b.residual, b.attend(p, q, k, v, b.places, nil), q) // Eq. 11
	if b.widen != nil {
		x = p.Pool(p.Linear(x, b.widen, nn.Fused{Norm: b.norm}), b.poolSkip)
	}
	return b.finish(p, attended, gather(p, b.queryRows, x))
}

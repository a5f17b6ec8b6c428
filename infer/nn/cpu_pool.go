package nn

import "tubelet/infer/kernel"

type poolJob struct {
	Pooling
	level          kernel.Level
	x, filter, out kernel.Matrix
}

func (p *pass) Pool(x Tensor, pooling Pooling) Tensor {
	j, w := poolJob{Pooling: pooling, level: p.level, x: matrixOf(x)}, pooling.Windows
	if j.Filter != nil {
		j.filter, p.multiplyAdds = matrixOf(j.Filter), p.multiplyAdds+len(w.pairs)*w.taps*j.x.Cols
	}
	if w.rows > j.x.Rows || j.Filter != nil && w.taps > j.filter.Rows {
		panic("nn: the windows do not fit the input")
	}
	out := p.newMatrix(w.Kept+len(w.pairs), j.x.Cols)
	j.out = out.Matrix
	p.pool = j
	p.run(&p.pool, out.Rows, rowGrain)
	return out
}

func (j *poolJob) do(row, _ int) {
	switch dst, window := j.out.Row(row), row-j.Windows.Kept; {
	case window < 0:
		copy(dst, j.x.Row(row))
	case j.Filter == nil:
		pairs := j.Windows.pairs[window]
		copy(dst, j.x.Row(int(pairs[0][0])))
		for _, pair := range pairs[1:] {
			j.level.Raise(dst, j.x.Row(int(pair[0])))
		}
	default:
		clear(dst)
		for head, depth := 0, j.filter.Cols; head < len(dst); head += depth {
			j.level.AddProducts(dst[head:][:depth], j.x.Part(0, j.x.Rows, head, depth), j.filter, j.Windows.pairs[window])
		}
	}
	if j.Norm != nil {
		j.Norm.apply(j.level, j.out.Row(row), j.out.Row(row))
	}
}

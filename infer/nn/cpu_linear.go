package nn

import "tubelet/infer/kernel"

type linear struct {
	in        int
	precision Precision
	floats    kernel.Floats
	int8s     kernel.Int8s
	bias      []float32
}

// NewLinear implements Backend. Layers lie in memory in the order that they are made, and each
// prefetches the start of the next, so make them in the order of their use.
func (c *CPU) NewLinear(in, out int, p Precision) Linear {
	c.mu.Lock()
	defer c.mu.Unlock()
	l := &linear{in: in, precision: p, bias: make([]float32, out)}
	if p == Float32 {
		l.floats = kernel.PackedFloats(carve[float32](&c.slab, in*out), in)
	} else {
		l.int8s = kernel.Int8s{Data: carve[int8](&c.slab, in*out), Scale: make([]float32, out), Sum: make([]float32, out)}
	}
	return l
}

func (l *linear) Set(output int, weights []float32, bias float32) {
	l.bias[output] = bias
	if l.precision == Float32 {
		l.floats.Set(output, weights[:l.in])
	} else {
		l.int8s.Set(output, weights[:l.in])
	}
}

// bandRows is the fewest rows whose arithmetic hides the reading of the weights.
const bandRows = 24

// A tensor of more than longRows is cut into bands of cachedRows, which stay in the cache for all panels.
const longRows, cachedRows = 1024, 120

// productJob has a task for each panel of each band of rows. With a band for each thread, rows
// stay in one core's cache from one operation to the next; cores need not share any cache.
type productJob struct {
	level         kernel.Level
	layer         *linear
	x             kernel.Matrix
	quantized     kernel.Quantized
	to            kernel.Result
	bands, panels int
	relu          bool
}

func (j *productJob) do(task, _ int) {
	band, col := task/j.panels, task%j.panels*kernel.Block
	first, end := j.to.Out.Rows*band/j.bands, j.to.Out.Rows*(band+1)/j.bands
	to := kernel.Result{Out: j.to.Out.Band(first, end), Add: j.to.Add.Band(first, end), Bias: j.to.Bias}
	if j.layer.precision == Float32 {
		j.level.FloatPanel(to, j.x.Band(first, end), j.layer.floats, col)
	} else {
		j.level.Int8Panel(to, j.quantized.From(first), j.layer.int8s, col)
	}
	for row := 0; j.relu && row < to.Out.Rows; row++ {
		j.level.Raise(to.Out.Row(row)[col:], zeroBlock[:])
	}
}

var zeroBlock [kernel.Block]float32

func (p *pass) Linear(x Tensor, l Linear, f Fused) Tensor {
	return p.multiply(rowSource{Matrix: matrixOf(x)}, l.(*linear), f, false)
}

func (p *pass) Convolve(x Tensor, c Convolution) Tensor {
	return p.multiply(rowSource{matrixOf(x), c.Windows}, c.Weights.(*linear), Fused{Add: c.Add}, c.ReLU)
}

func (p *pass) multiply(x rowSource, l *linear, f Fused, relu bool) Tensor {
	rows, cols := x.shape()
	if cols != l.in {
		panic("nn: the input does not fit the layer")
	}
	j := productJob{level: p.level, layer: l, x: x.Matrix, relu: relu}
	if l.precision == Int8 {
		j.quantized = p.prepareBytes(x, f)
	} else if f.Norm != nil || f.Activation != 0 || x.windows != nil {
		j.x = p.prepareFloats(x, f).Matrix
	}
	out := p.newMatrix(rows, len(l.bias))
	j.to = kernel.Result{Out: out.Matrix, Bias: l.bias}
	if f.Add != nil {
		j.to.Add = matrixOf(f.Add)
	}
	j.bands, j.panels = max(min(out.Rows/bandRows, p.share()), 1), out.Cols/kernel.Block
	if out.Rows > longRows {
		j.bands = out.Rows / cachedRows
	}
	p.product, p.multiplyAdds = j, p.multiplyAdds+out.Rows*out.Cols*cols
	p.run(&p.product, j.bands*j.panels, 1)
	return out
}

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

type productJob struct {
	level     kernel.Level
	layer     *linear
	x         kernel.Matrix
	quantized kernel.Quantized
	to        kernel.Result
}

func (j *productJob) do(panel, _ int) {
	if j.layer.precision == Float32 {
		j.level.FloatPanel(j.to, j.x, j.layer.floats, panel*kernel.Block)
	} else {
		j.level.Int8Panel(j.to, j.quantized, j.layer.int8s, panel*kernel.Block)
	}
}

func (p *pass) Linear(x Tensor, l Linear, f Fused) Tensor {
	j := productJob{level: p.level, layer: l.(*linear), x: matrixOf(x)}
	if j.x.Cols != j.layer.in {
		panic("nn: the input does not fit the layer")
	}
	if j.layer.precision == Int8 {
		j.quantized = p.prepareBytes(j.x, f)
	} else if f.Norm != nil || f.GELU {
		j.x = p.prepareFloats(j.x, f).Matrix
	}
	out := p.newMatrix(j.x.Rows, len(j.layer.bias))
	j.to = kernel.Result{Out: out.Matrix, Bias: j.layer.bias}
	if f.Add != nil {
		add := matrixOf(f.Add)
		if add.Rows != out.Rows || add.Stride != out.Stride {
			panic("nn: the residual does not fit the layer")
		}
		j.to.Add = add.Data
	}
	p.product = j
	p.run(&p.product, out.Cols/kernel.Block, 1)
	return out
}

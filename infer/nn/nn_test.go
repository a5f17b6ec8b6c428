package nn_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"tubelet/infer/kernel"
	"tubelet/infer/nn"
)

const width, heads = 64, 2

func noise(r *rand.Rand, n int, spread float32) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = spread * float32(r.NormFloat64())
	}
	return x
}

func seededBlock(b nn.Backend, p nn.Precision) nn.Block {
	r := rand.New(rand.NewPCG(3, 4))
	linear := func(in, out int) nn.Linear {
		l := b.NewLinear(in, out, p)
		for o := range out {
			l.Set(o, noise(r, in, 0.08), r.Float32())
		}
		return l
	}
	norm := &nn.Norm{Gain: b.NewConstant(1, width, noise(r, width, 1)), Bias: b.NewConstant(1, width, noise(r, width, 0.1)), Epsilon: 1e-5}
	return nn.Block{
		Norm:      norm,
		Attention: nn.SelfAttention{QKV: linear(width, 3*width), Out: linear(width, width), Heads: heads},
		MLP:       nn.MLP{Norm: norm, Activation: nn.GELU, Up: linear(width, 4*width), Down: linear(4*width, width)},
	}
}

func read(p nn.Pass, x nn.Tensor) (values []float32) {
	rows, _ := x.Shape()
	for r := range rows {
		values = append(values, p.Read(x, r)...)
	}
	return values
}

func gap(a, b []float32) (most float64) {
	for i := range b {
		most = max(most, math.Abs(float64(a[i]-b[i])))
	}
	return most
}

func TestEveryLevelAndPrecisionComputesTheSameBlock(t *testing.T) {
	input := noise(rand.New(rand.NewPCG(1, 2)), 90*width, 1)
	spans := []nn.Span{nn.Sequence(0, 1), nn.Sequence(1, 56), nn.Sequence(57, 33)}
	forward := func(level kernel.Level, threads int, precision nn.Precision, causal bool) []float32 {
		b := nn.NewCPU(level, threads)
		p := b.Begin()
		defer p.End()
		return read(p, seededBlock(b, precision).Forward(p, b.NewConstant(90, width, input), spans, causal))
	}
	for _, causal := range []bool{false, true} {
		want := forward(kernel.Go, 1, nn.Float32, causal)
		for _, level := range kernel.Levels() {
			for precision, tolerance := range map[nn.Precision]float64{nn.Float32: 1e-4, nn.Int8: 0.1} {
				got := forward(level, 1, precision, causal)
				if d := gap(got, want); !(d < tolerance) {
					t.Errorf("%s, precision %d: off by %g", level, precision, d)
				}
				if !slices.Equal(got, forward(level, 5, precision, causal)) {
					t.Errorf("%s, precision %d: threads change the result", level, precision)
				}
			}
		}
	}
}

func TestHeldSlotsKeepTheirKeysAndValues(t *testing.T) {
	r, b := rand.New(rand.NewPCG(5, 6)), nn.NewCPU(kernel.Best(), 2)
	p := b.Begin()
	defer p.End()
	x := b.NewConstant(8, width, noise(r, 8*width, 1))
	attend := func(m nn.KVCache, second ...int) []float32 {
		return read(p, p.Attend(x, x, x, nn.Attention{Heads: heads, Spans: []nn.Span{
			{First: 0, Rows: 5, Keys: []int{0, 1, 2, 3, 4}, KVCache: m},
			{First: 5, Rows: 3, Keys: second, KVCache: m},
		}}))
	}
	if !slices.Equal(attend(b.NewKVCache(5, width), 5, nn.Held, 6, nn.Held, 7), attend(nil, 5, 1, 6, 3, 7)) {
		t.Error("holding a slot differs from filling it again")
	}
}

func TestAWatchSumsTheAttentionFromOthers(t *testing.T) {
	const rows = 100 // more than one band
	b := nn.NewCPU(kernel.Best(), 2)
	p := b.Begin()
	defer p.End()
	q, k := b.NewConstant(rows, width, make([]float32, rows*width)), b.NewConstant(4, width, slices.Repeat([]float32{2}, 4*width))
	w := nn.Watch{Own: slices.Repeat([]int{-1, 1, 1, 3}, rows/4)}
	p.Attend(q, k, k, nn.Attention{Heads: heads, Spans: []nn.Span{{Rows: rows, Keys: []int{0, 1, 2, 3}, Watch: &w}}})
	if gap(w.Received, slices.Repeat([]float32{25, 12.5, 25, 18.75}, heads)) > 1e-3 || gap(w.First, slices.Repeat([]float32{0.25}, 8)) > 1e-5 ||
		gap(w.ValueNorms, slices.Repeat([]float32{8 * math.Sqrt2}, 8)) > 1e-4 {
		t.Errorf("%+v", w)
	}
}

func TestOperationsDoNotAllocate(t *testing.T) {
	b := nn.NewCPU(kernel.Best(), 1)
	block, x := seededBlock(b, nn.Int8), b.NewConstant(40, width, make([]float32, 40*width))
	spans := []nn.Span{nn.Sequence(0, 40)}
	forward := func() {
		p := b.Begin()
		defer p.End()
		block.Forward(p, x, spans, false)
	}
	forward()
	forward()
	if n := testing.AllocsPerRun(5, forward); n > 0 {
		t.Errorf("%v allocations a pass", n)
	}
}

// The expected values are those of torch.optim.AdamW(lr=0.1, weight_decay=0.5), with no decay of the bias.
func TestAdamWMatchesPyTorch(t *testing.T) {
	s := nn.NewParameters(nn.NewCPU(kernel.Best(), 1), 1)
	s.Linear("layer", 32, 32, 0)
	s.Record().End()
	weight, bias, optimiser := s.All[0], s.All[1], nn.AdamW{Decay: 0.5, Epsilon: 1e-8}
	weight.Values[0], bias.Values[0] = 1, 1
	for _, g := range []float32{0.3, -2, 0.5} {
		weight.Gradient[0], bias.Gradient[0] = g, g
		optimiser.Step(s, 0.1)
	}
	if got := []float32{weight.Values[0], bias.Values[0]}; gap(got, []float32{0.860026, 0.996084}) > 1e-5 || weight.Gradient[0] != 0 {
		t.Error(got)
	}
}

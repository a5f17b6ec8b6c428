package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gorgonia.org/tensor"
)

func noise(r *rand.Rand, n int, spread float32) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = spread * float32(r.NormFloat64())
	}
	return x
}

func near(t *testing.T, what string, got, want []float32, tolerance float64) {
	t.Helper()
	for i, w := range want {
		if !(math.Abs(float64(got[i]-w)) <= tolerance*(1+math.Abs(float64(w)))) {
			t.Fatalf("%s: element %d is %g, want %g", what, i, got[i], w)
		}
	}
}

func eachLevel(t *testing.T, test func(*testing.T, Level, *rand.Rand)) {
	for _, l := range Levels() {
		t.Run(l.String(), func(t *testing.T) { test(t, l, rand.New(rand.NewPCG(1, 2))) })
	}
}

// problem is x * w + bias + add, with w stored one column after another.
type problem struct {
	x            Matrix
	w, bias, add []float32
	cols         int
}

func newProblem(r *rand.Rand, rows, depth, cols int) problem {
	return problem{
		Matrix{noise(r, rows*depth, 1), rows, depth, depth},
		noise(r, cols*depth, 0.1), noise(r, cols, 1), noise(r, rows*cols, 1), cols,
	}
}

func (p problem) oracle(t *testing.T) []float32 {
	w := tensor.New(tensor.WithShape(p.cols, p.x.Cols), tensor.WithBacking(p.w))
	if err := w.T(); err != nil {
		t.Fatal(err)
	}
	y, err := tensor.New(tensor.WithShape(p.x.Rows, p.x.Cols), tensor.WithBacking(p.x.Data)).MatMul(w)
	if err != nil {
		t.Fatal(err)
	}
	want := y.Float32s()
	for i := range want {
		want[i] += p.bias[i%p.cols] + p.add[i]
	}
	return want
}

// prepare returns a function that computes the whole product.
func (p problem) prepare(l Level, integer bool) func() []float32 {
	rows, depth := p.x.Rows, p.x.Cols
	floats := PackedFloats(make([]float32, len(p.w)), depth)
	ints := Int8s{make([]int8, len(p.w)), make([]float32, p.cols), make([]float32, p.cols)}
	for c := range p.cols {
		floats.Set(c, p.w[c*depth:][:depth])
		ints.Set(c, p.w[c*depth:][:depth])
	}
	q := Quantized{make([]uint8, rows*depth), make([]Affine, rows), depth}
	for r := range rows {
		q.Affine[r] = l.Quantize(q.Data[r*depth:], p.x.Row(r))
	}
	to := Result{Matrix{make([]float32, rows*p.cols), rows, p.cols, p.cols}, p.bias, Matrix{p.add, rows, p.cols, p.cols}}
	return func() []float32 {
		for c := 0; c < p.cols; c += Block {
			if integer {
				l.Int8Panel(to, q, ints, c)
			} else {
				l.FloatPanel(to, p.x, floats, c)
			}
		}
		return to.Out.Data
	}
}

func TestProductsMatchTheOracle(t *testing.T) {
	eachLevel(t, func(t *testing.T, l Level, r *rand.Rand) {
		for rows := 1; rows <= 40; rows++ {
			p := newProblem(r, rows, Block*(1+r.IntN(4)), Block*(1+r.IntN(3)))
			want := p.oracle(t)
			near(t, "float32", p.prepare(l, false)(), want, 1e-5)
			near(t, "int8", p.prepare(l, true)(), want, 0.06)
		}
	})
}

// The largest activations against the largest weights are what would saturate AVX2's pairs.
func TestInt8SumsDoNotSaturate(t *testing.T) {
	eachLevel(t, func(t *testing.T, l Level, r *rand.Rand) {
		p := newProblem(r, 3, 4*Block, 8*Block)
		for i := range p.x.Data {
			p.x.Data[i] = 1
		}
		for i := range p.w[:len(p.w)/2] {
			p.w[i] = float32(1 - 2*(i/p.x.Cols%2))
		}
		near(t, "int8", p.prepare(l, true)(), p.prepare(Go, true)(), 1e-5)
	})
}

func TestRowsMatchThePlainTwin(t *testing.T) {
	eachLevel(t, func(t *testing.T, l Level, r *rand.Rand) {
		for _, spread := range []float32{0, 0.01, 1, 8, 300} {
			n := Block * (2 + r.IntN(8))
			x, y, z := noise(r, n, spread), noise(r, n, 1), noise(r, n, 1)
			for name, op := range map[string]func(l Level, dst []float32){
				"norm":    func(l Level, dst []float32) { l.Norm(dst, x, y, z, 1e-5) },
				"quick":   func(l Level, dst []float32) { l.Activate(QuickGELU, dst, x) },
				"tanh":    func(l Level, dst []float32) { l.Activate(TanhGELU, dst, x) },
				"gelu":    func(l Level, dst []float32) { l.Activate(GELU, dst, x) },
				"dots":    func(l Level, dst []float32) { l.Dots(dst[:3], y[:Block], Matrix{z, 5, Block, 8}, 4, -2) },
				"raise":   func(l Level, dst []float32) { l.Raise(dst, y) },
				"product": func(l Level, dst []float32) { l.AddProduct(dst, y, z) },
				"products": func(l Level, dst []float32) {
					l.AddProducts(dst[:n-Block], Matrix{y, 3, n - Block, 16}, Matrix{z, 2, n - Block, 7}, [][2]int32{{2, 0}, {0, 1}, {1, 1}})
				},
				"softmax": func(l Level, dst []float32) { l.Softmax(dst[:n-5], 0.5) },
				"add":     func(l Level, dst []float32) { l.AddScaled(dst, y, 0.3) },
				"dot":     func(l Level, dst []float32) { dst[0] = l.Dot(y, z) },
			} {
				got, want := slices.Clone(x), slices.Clone(x)
				op(l, got)
				op(Go, want)
				near(t, name, got, want, 2e-5)
			}
			q := make([]uint8, n)
			a := l.Quantize(q, x)
			for i, v := range x {
				if back := a.Step*float32(q[i]) + a.Offset; math.Abs(float64(back-v)) > 0.51*float64(a.Step) {
					t.Fatalf("%g came back as %g, with a step of %g", v, back, a.Step)
				}
			}
		}
	})
}

func TestGELUIsTheExactOne(t *testing.T) {
	x, got, want := make([]float32, 64*Block), make([]float32, 64*Block), make([]float32, 64*Block)
	for i := range x {
		x[i] = float32(i-len(x)/2) / 80
		want[i] = x[i] * float32(1+math.Erf(float64(x[i])/math.Sqrt2)) / 2
	}
	Best().Activate(GELU, got, x)
	near(t, "gelu", got, want, 3e-5)
}

func TestTurnedPanelMultipliesByTheTranspose(t *testing.T) {
	eachLevel(t, func(t *testing.T, l Level, r *rand.Rand) {
		p := newProblem(r, 17, 45, Block)
		turned, w := Matrix{make([]float32, 17*45), 45, 17, 17}, PackedFloats(make([]float32, len(p.w)), 45)
		for i, v := range p.x.Data {
			turned.Row(i % 45)[i/45] = v
		}
		for c := range Block {
			w.Set(c, p.w[c*45:][:45])
		}
		want, sum := p.oracle(t), Matrix{p.add, 17, Block, Block}
		l.TurnedPanel(Result{sum, p.bias, sum}, turned, w, 0)
		near(t, "turned", sum.Data, want, 1e-5)
	})
}

func TestProductsDoNotAllocate(t *testing.T) {
	eachLevel(t, func(t *testing.T, l Level, r *rand.Rand) {
		for _, integer := range []bool{false, true} {
			product := newProblem(r, 20, 64, 64).prepare(l, integer)
			if n := testing.AllocsPerRun(3, func() { product() }); n > 0 {
				t.Errorf("%v allocations", n)
			}
		}
	})
}

func TestParseLevel(t *testing.T) {
	for _, want := range Levels() {
		if got, err := ParseLevel(want.String()); got != want || err != nil {
			t.Errorf("%s: got %s, %v", want, got, err)
		}
	}
	if _, err := ParseLevel("sse2"); err == nil {
		t.Error("an unknown level was accepted")
	}
}

func reportRate(b *testing.B, multiplyAdds int) {
	b.ReportMetric(float64(multiplyAdds)*float64(b.N)/b.Elapsed().Seconds()/1e9, "GMAC/s")
}

func BenchmarkProduct(b *testing.B) {
	for _, l := range Levels()[1:] {
		b.Run(fmt.Sprint(l, "/peak"), func(b *testing.B) {
			var done int
			for b.Loop() {
				done = l.Peak(1 << 16)
			}
			reportRate(b, done)
		})
		for _, integer := range []bool{true, false} {
			for _, s := range [][3]int{{400, 768, 3072}, {400, 3072, 768}, {50, 768, 3072}} {
				b.Run(fmt.Sprintf("%s/int8=%t/%dx%dx%d", l, integer, s[0], s[1], s[2]), func(b *testing.B) {
					product := newProblem(rand.New(rand.NewPCG(1, 2)), s[0], s[1], s[2]).prepare(l, integer)
					for b.Loop() {
						product()
					}
					reportRate(b, s[0]*s[1]*s[2])
				})
			}
		}
	}
}

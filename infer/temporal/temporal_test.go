package temporal

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"tubelet/clipper"
	"tubelet/clipper/flow"
	"tubelet/infer"
	"tubelet/infer/nn"
)

// noise is the same as that of testdata/gradients.py.
func noise(name string, n int) []float32 {
	values, salt := make([]float32, n), crc32.ChecksumIEEE([]byte(name))%10007
	for i := range values {
		x := uint32(i) + salt
		values[i] = float32(x*x*2654435761>>16)/65536 - 0.5
	}
	return values
}

var postures = slices.Collect(slices.Chunk(noise("postures", 32*len(Postures)), 32))

// madeUp returns a learner with made-up values, a batch, and the parameters that it learns.
func madeUp(a *Architecture) (*Learner, []Example, []*nn.Parameter) {
	like := a.Features(Blank(8, 32), postures)
	l, batch := NewLearner(a, like, 3), []Example{{Class: 0}, {Class: 1}, {Class: 2}}
	for i, part := range like {
		all := slices.Collect(slices.Chunk(noise(fmt.Sprint("input", i), 3*len(part)*len(part[0])), len(part[0])))
		for clip := range batch {
			batch[clip].Features = append(batch[clip].Features, all[clip*len(part):][:len(part)])
		}
	}
	learned := l.Parameters.All[2*len(like):]
	for _, p := range learned {
		for i, v := range noise(p.Name, len(p.Values)) {
			p.Values[i] = v * 4 / float32(math.Sqrt(float64(p.Cols)))
		}
	}
	l.Parameters.Sync()
	return l, batch, learned
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func TestGradientsMatchPyTorch(t *testing.T) {
	var reference map[string]struct {
		Loss      float64
		Gradients map[string][2]float64
	}
	if data, err := os.ReadFile("testdata/gradients.json"); err != nil || json.Unmarshal(data, &reference) != nil {
		t.Fatal("cannot read the reference", err)
	}
	for _, a := range Architectures {
		l, batch, learned := madeUp(a)
		want := reference[a.Name]
		if loss := l.Backward(batch); math.Abs(loss-want.Loss) > 1e-4 || len(learned) != len(want.Gradients) {
			t.Errorf("%s: a loss of %v from %d parameters, want %v from %d", a.Name, loss, len(learned), want.Loss, len(want.Gradients))
		}
		for _, p := range learned {
			w := want.Gradients[p.Name]
			for i, got := range []float64{math.Sqrt(dot(p.Gradient, p.Gradient)), dot(p.Gradient, noise("probe", len(p.Values)))} {
				if !(math.Abs(got-w[i]) < 1e-3*w[0]+1e-6) {
					t.Errorf("%s, %s: got %v, want %v", a.Name, p.Name, got, w[i])
				}
			}
		}
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for _, a := range Architectures {
		l, batch, learned := madeUp(a)
		l.Backward(batch)
		var gradients [][]float32
		for _, p := range learned {
			gradients = append(gradients, slices.Clone(p.Gradient))
		}
		for n, p := range learned {
			const step = 0.01
			g, before := gradients[n], slices.Clone(p.Values)
			length := math.Sqrt(dot(g, g))
			lossAt := func(distance float64) float64 {
				for i := range g {
					p.Values[i] = before[i] + float32(distance/length)*g[i]
				}
				l.Parameters.Sync()
				return l.Backward(batch)
			}
			if slope := (lossAt(step) - lossAt(-step)) / (2 * step); !(math.Abs(slope-length) < 0.01*length+1e-4) {
				t.Errorf("%s, %s: the loss rises by %v along a gradient of length %v", a.Name, p.Name, slope, length)
			}
			copy(p.Values, before)
		}
	}
}

// turning is a clip in which one axis of every vector falls, or else rises, and the picture moves that way.
func turning(r *rand.Rand, rises bool) Observation {
	sign := map[bool]float32{true: 1, false: -1}[rises]
	vector := func(t int) []float32 {
		v := make([]float32, 32)
		for i := range v {
			v[i] = 0.1 * float32(r.NormFloat64())
		}
		v[0] += sign * (float32(t) - 3.5) / 8
		return v
	}
	c := Observation{Motion: make([]clipper.Motion, 7), Actor: vector(r.IntN(8))}
	for t := range 8 {
		c.Frames = append(c.Frames, &Frame{vector(t), slices.Repeat([][]float32{vector(t)}, cells)})
	}
	field := &flow.Field{Width: 10, Height: 10, X: make([]float32, 100), Y: make([]float32, 100)}
	field.Y[r.IntN(100)] = -8 * sign
	frame := &infer.Encoding{Patches: [][]float32{vector(r.IntN(8))}, Columns: 1}
	c.Flow = observeFlow(slices.Repeat([]*flow.Field{field}, 21), slices.Repeat([]*infer.Encoding{frame}, 8))
	return c
}

func TestOnlyModelsOfTimeTellAMotionFromItsReverse(t *testing.T) {
	for _, a := range Architectures {
		t.Run(a.Name, func(t *testing.T) {
			t.Parallel()
			r, s := rand.New(rand.NewPCG(1, 2)), *a
			s.Steps = 100
			var examples []Example
			for i := range 500 {
				examples = append(examples, Example{s.Features(turning(r, i%2 == 1), postures), i % 2, 1})
			}
			l, right := NewLearner(&s, examples[0].Features, 2), 0
			if err := l.Train(t.Context(), examples[:400]); err != nil {
				t.Fatal(err)
			}
			for _, e := range examples[400:] {
				if l.Predict(e.Features)[e.Class] > 0.5 {
					right++
				}
			}
			if blind := a.Name == "single-frame" || a.Name == "late-fusion"; blind && right > 65 || !blind && right < 85 {
				t.Errorf("%d of 100 are right", right)
			}
		})
	}
}

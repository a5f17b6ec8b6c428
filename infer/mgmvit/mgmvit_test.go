package mgmvit

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tubelet/infer/kernel"
	"tubelet/infer/nn"
)

var cpu = nn.NewCPU(kernel.Best(), 1)

func small() Design {
	d := Base()
	d.Frames, d.Side, d.Width, d.Depths, d.Units, d.Learned, d.Classes = 8, 64, 32, [4]int{1, 1, 3, 2}, 2, true, []string{"a", "b", "c"}
	return d
}

// ablations has every row of the paper's, as a change to a design.
var ablations = map[string]func(*Design){
	"the paper's choice": func(*Design) {},
	"dense":              func(d *Design) { d.Sampling = Off },
	"max, s+1":           func(d *Design) { d.Pooling, d.Kernel = "max", "s+1" },
	"average, s+1":       func(d *Design) { d.Pooling, d.Kernel = "average", "s+1" },
	"conv, s+1":          func(d *Design) { d.Kernel = "s+1" },
	"one plain unit":     func(d *Design) { d.Fusion, d.Units = "average", 1 },
	"plain units":        func(d *Design) { d.Fusion = "average" },
	"fuse all":           func(d *Design) { d.Fuse = "all" },
	"random":             func(d *Design) { d.Score = "random" },
	"self-attention":     func(d *Design) { d.Score = "self" },
	"top-k, pruned":      func(d *Design) { d.Sampling, d.Units = "top-k", 0 },
	"no hybrid layer":    func(d *Design) { d.Units = 0 },
}

func noise(d Design, r *rand.Rand) Clip {
	clip := make([]float32, 3*d.Frames*d.Side*d.Side)
	for i := range clip {
		clip[i] = float32(r.NormFloat64())
	}
	return Pixels(clip)
}

func forward(n *Network, clip Clip) (logits []float32, kept []Kept) {
	p := cpu.Begin()
	defer p.End()
	o := n.Forward(p, clip, rand.New(rand.NewPCG(1, 1)), 0)
	return slices.Clone(p.Read(o.Logits, 0)[:len(n.Classes)]), o.Kept
}

// record returns the loss, and a tape to be ended.
func record(l *Learner, clip Clip) (*nn.Tape, float64) {
	tape := l.Record()
	return tape, tape.CrossEntropy(l.Forward(tape, clip, rand.New(rand.NewPCG(1, 1)), 0.25).Logits, 0, nn.Smoothed(1, len(l.Classes), 0.1), 1)
}

func TestEveryAblationIsAnotherModelThatSurvivesItsFile(t *testing.T) {
	seen, clip := map[float32]string{}, noise(small(), rand.New(rand.NewPCG(1, 2)))
	for name, change := range ablations {
		d := small()
		change(&d)
		l, path := NewLearner(d, cpu, 1), filepath.Join(t.TempDir(), "model.safetensors")
		want, _ := forward(l.Network, clip)
		data, err := l.Weights().Encode()
		must(t, err)
		must(t, os.WriteFile(path, data, 0o600))
		w, err := Read(path)
		must(t, err)
		if got, _ := forward(load(t, w, nn.Float32, Granular, 1).Network, clip); !slices.Equal(got, want) || seen[got[0]] != "" {
			t.Errorf("%s: got %v, want %v; the same as %q", name, got, want, seen[got[0]])
		}
		seen[want[0]] = name
	}
}

// Choices of tokens are steps, which a difference may cross, so these designs leave little to choose.
// Weighted units are left out, as their weights count as constants.
func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for name, change := range map[string]func(*Design){
		"dense":   ablations["dense"],
		"average": func(d *Design) { d.Sampling, d.Pooling = Off, "average" },
		"max":     func(d *Design) { d.Sampling, d.Pooling, d.Kernel = Off, "max", "s+1" },
		"hybrid":  func(d *Design) { d.Score, d.Fusion, d.Units, d.Depths[1] = "random", "average", 1, 2 },
	} {
		d := small()
		d.Side, d.Depths[2] = 32, 2
		change(&d)
		l, clip := NewLearner(d, cpu, 1), noise(d, rand.New(rand.NewPCG(1, 2)))
		for _, r := range l.R {
			r.Values[0] = 0.9 // away from a whole sum
		}
		tape, _ := record(l, clip)
		tape.Backward()
		tape.End()
		var gradients [][]float32
		for _, p := range l.All {
			gradients = append(gradients, slices.Clone(p.Gradient))
		}
		for i, p := range l.All {
			var square float64
			for _, g := range gradients[i] {
				square += float64(g * g)
			}
			want, before := math.Sqrt(square), slices.Clone(p.Values)
			step := min(2e-3/(want+1e-9), 0.02)
			loss := func(by float64) float64 {
				for j, g := range gradients[i] {
					p.Values[j] = before[j] + float32(by*float64(g)/(want+1e-20))
				}
				l.Sync()
				tape, loss := record(l, clip)
				tape.End()
				return loss
			}
			got := (loss(step) - loss(-step)) / (2 * step)
			if math.Abs(got-want) > 0.03*want { // a maximum may have changed hands
				got = (loss(step/8) - loss(-step/8)) / (step / 4)
			}
			copy(p.Values, before)
			// A bias of all keys moves all logits alike, and the last block's class token has no position or pooling.
			idle := strings.HasSuffix(p.Name, "pool_k.norm.bias") || strings.HasPrefix(p.Name, fmt.Sprint("blocks.", len(l.blocks)-1))
			if !(math.Abs(got-want) < 0.03*want+1e-4) || want == 0 && !idle {
				t.Errorf("%s: %s has a gradient of length %g, and a slope of %g along it", name, p.Name, want, got)
			}
		}
	}
}

func TestFineTokensFollowRAndNeverRise(t *testing.T) {
	d := small()
	d.Sampling = "top-k"
	l, clip := NewLearner(d, cpu, 1), noise(d, rand.New(rand.NewPCG(1, 2)))
	for _, c := range []struct {
		r    [2]float32
		fine [2]int
	}{{[2]float32{1, 0.5}, [2]int{9, 5}}, {[2]float32{0.3, 0.9}, [2]int{3, 3}}, {[2]float32{0.1, 0}, [2]int{1, 0}}} {
		for i, r := range l.R {
			copy(r.Values, slices.Repeat(c.r[i:i+1], 9))
		}
		if _, kept := forward(l.Network, clip); !slices.Equal(kept, []Kept{{64, 36, 4 * c.fine[0]}, {64, 36, 4 * c.fine[1]}}) {
			t.Errorf("R of %v: %v", c.r, kept)
		}
	}
}

func TestPeakedAttentionSamplesFewerTokens(t *testing.T) {
	l, clip := NewLearner(small(), cpu, 1), noise(small(), rand.New(rand.NewPCG(1, 2)))
	sampled := func(sharpness float32) int {
		copy(l.Weights().Stored["blocks.3.pool_k.norm.weight"].Values, slices.Repeat([]float32{sharpness}, 32))
		_, kept := forward(l.Network, clip)
		return kept[0].Sampled
	}
	if flat, peaked := sampled(0), sampled(50); flat != 36 || peaked >= flat {
		t.Errorf("%d tokens under flat attention, and %d under peaked", flat, peaked)
	}
}

func TestStartingFromAModelOfOtherClasses(t *testing.T) {
	d := small()
	d.Learned = false
	from := NewLearner(d, cpu, 1).Weights()
	d.Learned, d.Classes = true, []string{"x", "y", "z"}
	l := NewLearner(d, cpu, 2)
	must(t, l.Resume(from))
	for _, p := range l.All {
		taken := from.Stored[p.Name] != nil && slices.Equal(p.Values, from.Stored[p.Name].Values)
		if fresh := p.Name == "head.weight" || slices.Contains(l.R, p); taken == fresh {
			t.Errorf("%s: taken is %t", p.Name, taken)
		}
	}
	d.Width = 64
	if err := NewLearner(d, cpu, 2).Resume(from); err == nil {
		t.Error("a model of another width was taken")
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	good, err := NewLearner(small(), cpu, 1).Weights().Encode()
	must(t, err)
	swap := func(a, b string) []byte { return bytes.Replace(good, []byte(a), []byte(b), 1) }
	for want, data := range map[string][]byte{
		"not a whole file":   good[:len(good)/2],
		"damaged":            append(slices.Clone(good[:len(good)-1]), ^good[len(good)-1]),
		"upgrade Tubelet":    swap(`version\":1`, `version\":2`),
		"side must be":       swap(`side\":64`, `side\":99`),
		"is 32 by 448, not ": swap(`width\":32`, `width\":64`),
	} {
		path := filepath.Join(t.TempDir(), "model.safetensors")
		must(t, os.WriteFile(path, data, 0o600))
		w, err := Read(path)
		if err == nil {
			_, err = w.Load(cpu, nn.Int8, Granular)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

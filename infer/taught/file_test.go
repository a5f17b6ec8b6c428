package taught_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"tubelet/clipper"
	"tubelet/infer/taught"
	"tubelet/infer/temporal"
)

var encoder = taught.Encoder{Weights: "some", Frames: 8, Length: 2 * time.Second, Short: 224}

// seeded returns a model with random values, and a clip for it.
func seeded(a *temporal.Architecture, width int) (*taught.Model, temporal.Observation) {
	r, clip := rand.New(rand.NewPCG(1, 2)), temporal.Blank(8, width)
	fill := func(values []float32) []float32 {
		for i := range values {
			values[i] = r.Float32() - 0.5
		}
		return values
	}
	fill(clip.Actor) // which every vector of a blank clip shares
	clip.Motion[0] = clipper.Motion{Area: 0.1}
	m := &taught.Model{Encoder: encoder, Actions: []taught.Action{{"wave", 0.5, true}, {"sit", 0.7, false}}}
	for range temporal.Postures {
		m.Postures = append(m.Postures, fill(make([]float32, width)))
	}
	m.Learner = temporal.NewLearner(a, a.Features(clip, m.Postures), 3)
	for _, p := range m.Parameters.All {
		fill(p.Values)
	}
	m.Parameters.Sync()
	return m, clip
}

func encoded(t testing.TB, m *taught.Model) []byte {
	data, err := m.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestAFileScoresAsItsModelDid(t *testing.T) {
	for _, a := range temporal.Architectures {
		m, clip := seeded(a, 32)
		read, err := taught.Decode(encoded(t, m))
		if err != nil {
			t.Fatal(a.Name, err)
		}
		if got, want := read.Score(clip), m.Score(clip); !slices.Equal(got, want) || !(want[0] > 0) || !bytes.Equal(encoded(t, read), encoded(t, m)) {
			t.Errorf("%s: got %v, want %v", a.Name, got, want)
		}
		if clip.Motion[0].Area = 0; read.Score(clip)[0] != 0 || read.Score(clip)[1] == 0 {
			t.Errorf("%s: a still picture scores %v", a.Name, read.Score(clip))
		}
	}
}

func TestWhatDoesNotFitIsRefused(t *testing.T) {
	m, _ := seeded(temporal.Named("linear"), 32)
	data := encoded(t, m)
	decode := func(data []byte) error {
		_, err := taught.Decode(data)
		return err
	}
	flipped, longer, other := slices.Clone(data), encoder, encoder
	flipped[len(flipped)-9] ^= 1
	longer.Length, other.Weights = 4*time.Second, "other"
	for _, c := range []struct {
		err  error
		want string
	}{
		{m.Fits(encoder), "<nil>"},
		{m.Fits(longer), "clips of 2s, not 4s"},
		{m.Fits(other), "other weights"},
		{decode(nil), "not a whole file"},
		{decode(data[:len(data)-1]), "not a whole file"},
		{decode(flipped), "not a whole file"},
		{decode(bytes.Replace(data, []byte(`version\":1`), []byte(`version\":7`), 1)), "format 7"},
	} {
		if !strings.Contains(fmt.Sprint(c.err), c.want) {
			t.Errorf("got %v, want %s", c.err, c.want)
		}
	}
}

// BenchmarkScore times one clip on one core, at the default model's width.
func BenchmarkScore(b *testing.B) {
	for _, a := range temporal.Architectures {
		b.Run(a.Name, func(b *testing.B) {
			m, clip := seeded(a, 512)
			for b.Loop() {
				m.Score(clip)
			}
			b.ReportMetric(float64(len(encoded(b, m)))/1e6, "MB")
		})
	}
}

func FuzzDecode(f *testing.F) {
	m, clip := seeded(temporal.Named("single-frame"), 32)
	f.Add(encoded(f, m))
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := taught.Decode(data); err == nil && m.Encoder == encoder && len(m.Score(clip)) != len(m.Actions) {
			t.Error("a model that was accepted does not score its actions")
		}
	})
}

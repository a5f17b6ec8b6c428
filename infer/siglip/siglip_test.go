package siglip

import (
	"context"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/infer/siglip/unigram"
	"tubelet/internal/testclip"
	"tubelet/video"
)

// reference is what testdata/siglip_reference.py wrote.
type reference struct {
	Tokens []struct {
		Text string
		IDs  []int
	}
	Phrases         []string
	Logits, Picture []float32
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func folder() string  { return must(Repo.Fetch(context.Background(), nil)) }
func cpu() nn.Backend { return nn.NewCPU(kernel.Best(), runtime.GOMAXPROCS(0)) }

func expected(t *testing.T) (r reference) {
	if err := json.Unmarshal(must(os.ReadFile("testdata/reference.json")), &r); err != nil || len(r.Tokens) == 0 || len(r.Logits) == 0 {
		t.Fatal("there are no reference values: ", err)
	}
	return r
}

func TestTokensMatchTransformers(t *testing.T) {
	pieces := must(unigram.Load(filepath.Join(folder(), piecesFile)))
	for _, c := range expected(t).Tokens {
		if got := tokenize(pieces, c.Text); !slices.Equal(got, c.IDs) {
			t.Errorf("%q:\n got %v\nwant %v", c.Text, got, c.IDs)
		}
	}
}

func TestLogitsMatchTransformers(t *testing.T) {
	want := expected(t)
	phrases := must(EmbedText(folder(), cpu(), nn.Float32, want.Phrases))
	for precision, limit := range map[nn.Precision]struct{ cosine, logit float64 }{nn.Float32: {0.9999, 0.02}, nn.Int8: {0.98, 1}} {
		m := must(Load(folder(), cpu(), precision))
		picture := m.Embed(testclip.Pattern(Side, Side), video.Whole)
		cosine := float64(kernel.Best().Dot(picture, want.Picture))
		var worst float64
		for i, phrase := range phrases {
			worst = max(worst, math.Abs(float64(m.Logit(picture, phrase)-want.Logits[i])))
		}
		t.Logf("precision %d: a cosine of %.5f, and logits within %.4f", precision, cosine, worst)
		if !(cosine >= limit.cosine && worst <= limit.logit) {
			t.Errorf("precision %d is beyond %+v", precision, limit)
		}
	}
}

func TestInt8AgreesWithFloat32OnRealClips(t *testing.T) {
	frames := testclip.RealFrames(t, "../../../shared/clips", 20, Side)
	phrases := must(EmbedText(folder(), cpu(), nn.Float32, []string{"a person lying on the floor", "a person standing"}))
	exact, quick := must(Load(folder(), cpu(), nn.Float32)), must(Load(folder(), cpu(), nn.Int8))
	down := func(picture []float32) float32 {
		return exact.Logit(picture, phrases[0]) - exact.Logit(picture, phrases[1])
	}
	var cosines, errors []float64
	for _, f := range frames {
		a, b := exact.Embed(f, video.Whole), quick.Embed(f, video.Whole)
		cosines = append(cosines, float64(kernel.Best().Dot(a, b)))
		errors = append(errors, math.Abs(float64(down(a)-down(b))))
	}
	t.Logf("in %d frames: a cosine of at least %.4f; lying less standing is within %.2f", len(frames), slices.Min(cosines), slices.Max(errors))
	if !(slices.Min(cosines) >= 0.98 && slices.Max(errors) <= 1) {
		t.Errorf("cosines %.3f, errors %.2f", cosines, errors)
	}
}

func BenchmarkPicture(b *testing.B) {
	m, picture := must(Load(folder(), cpu(), nn.Int8)), testclip.Pattern(Side, Side)
	for b.Loop() {
		m.Embed(picture, video.Whole)
	}
}

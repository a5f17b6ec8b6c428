package xclip_test

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"tubelet/infer"
	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/infer/xclip"
	"tubelet/internal/testclip"
	"tubelet/video"
)

// expected is a clip in testdata/logits.json, which testdata/reference.py writes.
type expected struct {
	Clip, Width int
	SHA256      string
	Logits      []float32
}

type fixture struct {
	Labels    []string
	Exact     []expected
	Streaming expected

	dir     string
	vectors [][]float32
}

var loadFixture = sync.OnceValues(func() (f fixture, err error) {
	data, err := os.ReadFile("testdata/logits.json")
	if err != nil {
		return f, err
	}
	if err := json.Unmarshal(data, &f); err != nil {
		return f, err
	}
	if f.dir, err = xclip.Repo.Fetch(context.Background(), nil); err != nil {
		return f, err
	}
	f.vectors, err = xclip.Embed(f.dir, nn.NewCPU(kernel.Best(), 2), f.Labels)
	return f, err
})

// load returns a model that prompts all the reference labels.
func load(t testing.TB, level kernel.Level, threads int, s xclip.Settings) (*xclip.Model, fixture) {
	t.Helper()
	f, err := loadFixture()
	if err != nil {
		t.Fatal(err)
	}
	n := len(f.vectors)
	m, err := xclip.Load(f.dir, nn.NewCPU(level, threads), s, xclip.Labels{Vectors: f.vectors, Classes: n, Shortlist: n})
	if err != nil {
		t.Fatal(err)
	}
	return m, f
}

func logits(m *xclip.Model, v infer.View, frames []*video.Frame) []float32 {
	return m.Run([]infer.Job{{View: v, Frames: frames}})[0].Refined()
}

func gap(a, b []float32) (most float64) {
	for i := range b {
		most = max(most, math.Abs(float64(a[i]-b[i])))
	}
	return most
}

func (e expected) check(t *testing.T, m *xclip.Model, tolerance float64) {
	t.Helper()
	frames, sum := testclip.Draw(e.Clip, e.Width, 8), sha256.New()
	for _, f := range frames {
		sum.Write(f.Pix)
	}
	if hex.EncodeToString(sum.Sum(nil)) != e.SHA256 {
		t.Fatal("these are not the pixels that the reference saw")
	}
	got := logits(m, m.NewView(), frames)
	t.Logf("clip %d differs by %.4f", e.Clip, gap(got, e.Logits))
	if !(gap(got, e.Logits) <= tolerance) {
		t.Errorf("clip %d: got %v, want %v", e.Clip, got, e.Logits)
	}
}

// fastLevels leaves out plain Go where there is another, as it takes half a minute for a clip.
// Package nn compares it with the others.
func fastLevels() []kernel.Level { return kernel.Levels()[min(1, kernel.Best()):] }

func TestExactMatchesTransformers(t *testing.T) {
	for _, level := range fastLevels() {
		m, f := load(t, level, 2, xclip.Exact())
		for _, e := range f.Exact {
			e.check(t, m, 0.01)
		}
	}
}

func TestWideGridMatchesTransformers(t *testing.T) {
	m, f := load(t, kernel.Best(), 2, xclip.Settings{Precision: nn.Float32})
	f.Streaming.check(t, m, 0.01)
	for _, level := range fastLevels() {
		m, _ = load(t, level, 2, xclip.Settings{})
		f.Streaming.check(t, m, 0.6)
	}
}

func TestReadingsDoNotDependOnTheBatch(t *testing.T) {
	alone, _ := load(t, kernel.Best(), 1, xclip.MultiGranular())
	together, _ := load(t, kernel.Best(), 3, xclip.MultiGranular())
	var jobs []infer.Job
	var want [][]float32
	for clip, width := range []int{384, 224, 288} {
		frames, a, b := testclip.Draw(clip, width, 12), alone.NewView(), together.NewView()
		for first := 0; first+8 <= len(frames); first += 2 {
			want = append(want, logits(alone, a, frames[first:first+8]))
			jobs = append(jobs, infer.Job{View: b, Frames: frames[first : first+8]})
		}
		if w := a.Work(); w.Frames != 12 || w.Computed >= w.Patches {
			t.Errorf("each frame should be encoded once, and in part: %+v", w)
		}
	}
	for i, r := range together.Run(jobs) {
		if !slices.Equal(r.Refined(), want[i]) {
			t.Errorf("job %d: %v in a batch, %v alone", i, r.Refined(), want[i])
		}
	}
}

// After motion or a cut, a picture that stands still must come to read as if nothing were held.
func TestAStillPictureSettlesAndThenCostsLittle(t *testing.T) {
	dense, _ := load(t, kernel.Best(), 2, xclip.Settings{Precision: nn.Float32})
	s := xclip.MultiGranular()
	s.Precision = nn.Float32
	m, _ := load(t, kernel.Best(), 2, s)
	still := testclip.Draw(1, 288, 1)[0]
	want := logits(dense, dense.NewView(), slices.Repeat([]*video.Frame{still}, 8))

	for name, before := range map[string][]*video.Frame{"motion": testclip.Draw(1, 288, 8), "cut": testclip.Draw(0, 288, 8)} {
		v := m.NewView()
		stand := func(clips int) (got []float32) {
			for range clips {
				frames := make([]*video.Frame, 8)
				for i := range frames {
					frames[i] = new(*still)
				}
				got = logits(m, v, frames)
			}
			return got
		}
		moving := gap(logits(m, v, before), want)
		settled := gap(stand(3), want)
		t.Logf("%s: %.2f from the dense reading, then %.2f", name, moving, settled)
		if settled > moving/3 {
			t.Errorf("%s: stale tokens remain", name)
		}
		start := v.Work()
		stand(8)
		if w := v.Work(); 100*(w.Computed-start.Computed) > w.Patches-start.Patches {
			t.Errorf("%s: over 1%% of a still picture was computed: %+v after %+v", name, w, start)
		}
	}
}

func TestBadWeightsAreRefused(t *testing.T) {
	f, err := loadFixture()
	if err != nil {
		t.Fatal(err)
	}
	whole, err := os.Open(filepath.Join(f.dir, "model.safetensors"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = whole.Close() }()
	start := make([]byte, 1<<20)
	if _, err := whole.ReadAt(start, 0); err != nil {
		t.Fatal(err)
	}
	for want, content := range map[string]string{
		"cut short":              string(start),
		"not a safetensors file": "<html>Not found</html>",
		"has no tensor":          "\x02\x00\x00\x00\x00\x00\x00\x00{}",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "model.safetensors"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := xclip.Load(dir, nn.NewCPU(kernel.Best(), 1), xclip.Settings{}, xclip.Labels{})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), dir) {
			t.Errorf("got %v, want the file and %q", err, want)
		}
	}
}

func TestADamagedTextCacheIsMadeAgain(t *testing.T) {
	f, err := loadFixture()
	if err != nil {
		t.Fatal(err)
	}
	cache := t.TempDir()
	check := func(b nn.Backend) {
		got, err := xclip.EmbedCached(f.dir, b, f.Labels, cache)
		if err != nil || !slices.EqualFunc(got, f.vectors, slices.Equal) {
			t.Fatalf("other vectors, or %v", err)
		}
	}
	check(nn.NewCPU(kernel.Best(), 2))
	check(nil) // read from the cache, with no backend to encode on
	files, _ := filepath.Glob(filepath.Join(cache, "*"))
	data, _ := os.ReadFile(files[0])
	data[100]++
	if err := os.WriteFile(files[0], data, 0o600); err != nil {
		t.Fatal(err)
	}
	check(nn.NewCPU(kernel.Best(), 2))
}

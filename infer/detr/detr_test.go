package detr

import (
	"context"
	"encoding/json"
	"math"
	"os"
	"runtime"
	"slices"
	"testing"

	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/internal/testclip"
	"tubelet/video"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func load(precision nn.Precision) *Model {
	return must(Load(must(Repo.Fetch(context.Background(), nil)), nn.NewCPU(kernel.Best(), runtime.GOMAXPROCS(0)), precision))
}

// distance is the most by which an edge differs.
func distance(a, b video.Box) (most float64) {
	for side := range a {
		most = max(most, math.Abs(a[side]-b[side]))
	}
	return most
}

func TestPredictionsMatchTransformers(t *testing.T) {
	var cases []struct {
		Width, Height int
		Queries       [][5]float64 // a box, and the log of its score
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/predictions.json")), &cases); err != nil || len(cases) == 0 {
		t.Fatal("there are no reference values: ", err)
	}
	for precision, limit := range map[nn.Precision]struct{ edge, logScore float64 }{nn.Float32: {2e-4, 2e-3}, nn.Int8: {0.03, 0.5}} {
		m := load(precision)
		for _, c := range cases {
			var edges, logScores []float64
			for q, got := range m.predict(testclip.Pattern(c.Width, c.Height)) {
				edges = append(edges, distance(got.Box, video.Box(c.Queries[q][:4])))
				logScores = append(logScores, math.Abs(math.Log(float64(got.Score))-c.Queries[q][4]))
			}
			slices.Sort(edges)
			slices.Sort(logScores)
			rank := queries - 1
			if precision == nn.Int8 { // a query that sees nothing may settle anywhere
				rank = queries / 2
			}
			t.Logf("precision %d at %dx%d: edges within %.5f, logs of scores within %.4f", precision, c.Width, c.Height, edges[rank], logScores[rank])
			if !(edges[rank] <= limit.edge && logScores[rank] <= limit.logScore) {
				t.Errorf("precision %d is beyond %+v", precision, limit)
			}
		}
	}
}

func TestInt8FindsThePeopleThatFloat32DoesOnRealClips(t *testing.T) {
	frames := testclip.RealFrames(t, "../../../shared/clips", 20, 384)
	exact, quick := load(nn.Float32), load(nn.Int8)
	// unmatched counts the sure people of one model, and those of them that another does not find.
	unmatched := func(sure, other []Detection) (people, missed int) {
		for _, d := range sure {
			if d.Score < 0.9 {
				continue
			}
			people++
			if !slices.ContainsFunc(other, func(o Detection) bool { return distance(o.Box, d.Box) < 0.05 }) {
				missed++
			}
		}
		return people, missed
	}
	var people, missed, invented int
	for _, f := range frames {
		a, b := exact.Detect(f, 0.5), quick.Detect(f, 0.5)
		n, lost := unmatched(a, b)
		_, extra := unmatched(b, a)
		people, missed, invented = people+n, missed+lost, invented+extra
	}
	t.Logf("in %d frames, of %d people int8 misses %d and adds %d", len(frames), people, missed, invented)
	if people < len(frames)/2 || 10*(missed+invented) > people {
		t.Error("too few people, or they differ in over a tenth")
	}
}

func BenchmarkDetect(b *testing.B) {
	m, picture := load(nn.Int8), testclip.Pattern(512, 384)
	for b.Loop() {
		m.Detect(picture, 0.5)
	}
}

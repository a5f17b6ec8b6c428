package taught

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
	"tubelet/infer/temporal"
)

// named returns numbers that follow from a name alone.
func named(name string, n int) []float32 {
	r, values := rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(name))), 0), make([]float32, n)
	for i := range values {
		values[i] = float32(r.Uint64()>>40)/(1<<24) - 0.5
	}
	return values
}

func madeUpFlow(width int) temporal.Flow {
	var view clipper.View
	var reading infer.Reading
	for i := range 21 {
		f := &flow.Field{Width: 16, Height: 12, X: named(fmt.Sprint("x", i), 192), Y: named(fmt.Sprint("y", i), 192)}
		for cell := range 40 {
			f.X[5*i+cell], f.Y[5*i+cell] = 9*f.X[5*i+cell], 2+f.Y[5*i+cell]
		}
		view.Flow = append(view.Flow, f)
	}
	for i := range 8 {
		tokens := slices.Collect(slices.Chunk(named(fmt.Sprint("tokens", i), 12*width), width))
		reading.Frames = append(reading.Frames, &infer.Encoding{Vector: tokens[0], Patches: tokens, Columns: 4})
	}
	return (&temporal.Observer{Needs: temporal.Needs{Flow: true}}).Observe(view, reading).Flow
}

// A file holds only names, shapes and values, so these scores pin what format 1 means. If they change,
// files that users have stored will misbehave: raise the version, and keep reading this one.
func TestFormat1ScoresAsItDid(t *testing.T) {
	const width = 64
	clip := temporal.Blank(8, width)
	for i := range clip.Frames {
		clip.Frames[i] = &temporal.Frame{Vector: named(fmt.Sprint("frame", i), width), Cells: slices.Collect(slices.Chunk(named(fmt.Sprint("cells", i), 16*width), width))}
	}
	for i := range clip.Motion {
		clip.Motion[i] = clipper.Motion{Area: 0.02 * float32(i+1), Level: 0.1 * float32(i), Spread: 0.1, Side: 0.6}
	}
	clip.Actor = named("actor", width)
	clip.Flow = madeUpFlow(width)
	var want map[string][]float32
	data, err := os.ReadFile("testdata/format1.json")
	if err != nil || json.Unmarshal(data, &want) != nil || len(want) == 0 {
		t.Fatal(err)
	}
	for name, scores := range want {
		m := &Model{Encoder: Encoder{Frames: 8}, Actions: make([]Action, 2)}
		m.allocate(temporal.Named(name), width)
		for _, p := range m.tensors() {
			for i, v := range named(fmt.Sprint(p.Name, p.Rows, p.Cols), len(p.Values)) {
				p.Values[i] = v * float32(5/math.Sqrt(float64(max(p.Cols, 16))))
			}
		}
		m.Parameters.Sync()
		if got := m.Score(clip); !slices.EqualFunc(got, scores, func(a, b float32) bool { return math.Abs(float64(a-b)) < 2e-5 }) {
			t.Errorf("%q: %v,", name, got)
		}
	}
}

package teach

import (
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestTheSimplestModelThatIsAsGoodIsTaken(t *testing.T) {
	// Each model is spelled as its videos: an x went wrong, and a ? was right but unsure.
	for _, c := range []struct {
		first  string
		models []string
		want   int
	}{
		{"linear", []string{"xx......"}, 0},
		{"linear", []string{"x.......", "........"}, 0},
		{"linear", []string{"xx......", "........"}, 1},
		{"linear", []string{"xxxx....", "xx......", ".......x"}, 1},
		{"linear", []string{"xxxxx...", "..x.xxxx", "xxx....."}, 2},
		{"linear", []string{"x???....", "x......."}, 1},
		{"linear", []string{"xx......", "..????.."}, 1},
		{"change", []string{"xx......"}, 0},
		{"change", []string{"x???....", "x......."}, 0},
		{"change", []string{"xx......", "????????"}, 1},
		{"change", []string{"xx......", "???.....", "........"}, 2},
	} {
		trials := make([]Trial, len(c.models))
		trials[0].Temporal = c.first
		for i, videos := range c.models {
			trials[i].Named = i
			for _, v := range videos {
				trials[i].faults = append(trials[i].faults, map[rune]float64{'x': 1}[v])
				trials[i].losses = append(trials[i].losses, map[rune]float64{'x': 1, '?': 0.25}[v])
			}
			trials[i].Wrong, trials[i].Loss = strings.Count(videos, "x"), floats.Sum(trials[i].losses)
		}
		if got := cheapestOfTheBest(trials).Named; got != c.want {
			t.Errorf("of %q from %s it took number %d, want %d", c.models, c.first, got, c.want)
		}
	}
}

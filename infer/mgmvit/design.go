// Package mgmvit is the Multi-Granularity and Multi-Scale Vision Transformer, whose equation numbers
// the comments give. With every token fine it is MViTv2.
package mgmvit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"tubelet/infer/granularity"
	"tubelet/infer/kernel"
)

// Design is everything about a model but its weights.
type Design struct {
	// A clip is Frames pictures of Side by Side pixels, spread over Length.
	Frames int           `json:"frames"`
	Side   int           `json:"side"`
	Length time.Duration `json:"length_ns"`
	// Width is that of a head and of the first stage. It doubles from each stage to the next.
	Width int `json:"width"`
	// Depths is the number of blocks in each stage.
	Depths [4]int `json:"depths"`
	// Pooling is conv, max or average, and its Kernel 3x3x3 or s+1 (Table 1).
	Pooling string `json:"pooling"`
	Kernel  string `json:"kernel"`

	// Score is class, self or random (Table 3).
	Score string `json:"score"`
	// Sampling is cdf or top-k (Figure 5), or off for a model with no multi-granularity layers.
	Sampling string `json:"sampling"`
	// Units is the number of coarse units, or 0 for no hybrid layer. Fusion is weighted or average (Table 2).
	Units  int    `json:"units"`
	Fusion string `json:"fusion"`
	// Fuse is rest, or all to leave no token fine (Figure 4).
	Fuse string `json:"fuse"`
	// Learned says that there is an R (Eq. 18). Without one, half of the samples stay fine.
	Learned bool `json:"learned"`

	// Classes name the logits.
	Classes []string `json:"classes"`
}

// Off is the Sampling of a model that computes every token.
const Off = "off"

// Base is the paper's model, without its classes.
func Base() Design {
	return Design{
		Frames: 16, Side: 224, Length: 64 * time.Second / 30, Width: 96, Depths: [4]int{1, 2, 11, 2}, Pooling: "conv", Kernel: "3x3x3",
		Score: "class", Sampling: "cdf", Units: 5, Fusion: "weighted", Fuse: "rest",
	}
}

var (
	scores    = map[string]granularity.Score{"class": granularity.ClassAttention, "self": granularity.SelfAttention, "random": granularity.Random}
	samplings = map[string]granularity.Sampling{"cdf": granularity.InverseCDF, "top-k": granularity.TopK, Off: 0}
	fusions   = map[string]granularity.Pooling{"weighted": granularity.Weighted, "average": granularity.Average}
)

// Check says in one line what is wrong with a design.
func (d Design) Check() error {
	within := func(name string, n, low, high, step int) error {
		if n >= low && n <= high && n%step == 0 {
			return nil
		}
		return fmt.Errorf("%s must be from %d to %d, in steps of %d, not %d", name, low, high, step, n)
	}
	oneOf := func(name, got string, allowed ...string) error {
		if slices.Sort(allowed); !slices.Contains(allowed, got) {
			return fmt.Errorf("%s must be one of %s, not %q", name, strings.Join(allowed, ", "), got)
		}
		return nil
	}
	return cmp.Or(
		within("frames", d.Frames, 8, 64, 2), within("side", d.Side, 32, 448, 32), within("width", d.Width, kernel.Block, 192, kernel.Block),
		within("length in milliseconds", int(d.Length.Milliseconds()), 250, 60_000, 1),
		within("each depth", slices.Min(d.Depths[:]), 1, 48, 1), within("each depth", slices.Max(d.Depths[:]), 1, 48, 1),
		within("the last depth", d.Depths[3], 2, 48, 1), within("units", d.Units, 0, 64, 1), within("the number of classes", len(d.Classes), 2, 10_000, 1),
		oneOf("pooling", d.Pooling, "conv", "max", "average"), oneOf("kernel", d.Kernel, "3x3x3", "s+1"), oneOf("fuse", d.Fuse, "rest", "all"),
		oneOf("score", d.Score, slices.Collect(maps.Keys(scores))...), oneOf("sampling", d.Sampling, slices.Collect(maps.Keys(samplings))...),
		oneOf("fusion", d.Fusion, slices.Collect(maps.Keys(fusions))...),
	)
}

// Tubelets is the number of tokens in the first stage.
func (d Design) Tubelets() int { return d.grid().size() }

func (d Design) grid() grid { return grid{d.Frames, d.Side, d.Side}.pooled(tubeletStride) }

func (d Design) hybrid() granularity.Hybrid {
	return granularity.Hybrid{Score: scores[d.Score], Sampling: samplings[d.Sampling], Pooling: fusions[d.Fusion], Units: d.Units}
}

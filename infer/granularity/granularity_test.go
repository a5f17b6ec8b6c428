package granularity

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"tubelet/infer/nn"
	"tubelet/video"
)

func TestSignificance(t *testing.T) {
	w := &nn.Watch{First: []float32{0.5, 0.4, 0.1}, Received: []float32{0.3, 0.5, 0.7}, ValueNorms: []float32{9, 1, 6}}
	for score, want := range map[Score][]float32{
		ClassAttention: {0.4 / 1.0, 0.6 / 1.0},
		SelfAttention:  {0.5 / 1.2, 0.7 / 1.2},
	} {
		got := score.Significance(w, 1, []int{1, 2}, 0)
		if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }) {
			t.Errorf("score %d: got %v, want %v", score, got, want)
		}
	}
}

func TestInverseCDFReachesTokensThatTopKDoesNot(t *testing.T) {
	// In ascending order the CDF is .1, .21, .33, .46, 1, and the samples are at 1/6, 1/2 and 5/6.
	scores := []float32{0.54, 0.10, 0.13, 0.11, 0.12}
	for sampling, want := range map[Sampling][]bool{
		InverseCDF: {true, false, true, true, false},
		TopK:       {true, false, true, false, true},
	} {
		if got := sampling.Choose(scores, 3); !slices.Equal(got, want) {
			t.Errorf("sampling %d: got %v, want %v", sampling, got, want)
		}
	}
}

func TestRepeatsMakeTheSampleSmaller(t *testing.T) {
	for want, scores := range map[int][]float32{1: {0.01, 0.97, 0.01, 0.01}, 2: {0.54, 0.15, 0.16, 0.15}, 3: {0.25, 0.25, 0.25, 0.25}} {
		if chosen, n := InverseCDF.Sample(scores, 3); n != want || !chosen[Ranked(scores)[0]] {
			t.Errorf("%v: %d chosen, %v", scores, n, chosen)
		}
	}
}

func TestSplitPlacesEveryTokenOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		h := Hybrid{Sampling: Sampling(r.IntN(2)), Pooling: Pooling(r.IntN(2)), Units: 1 + r.IntN(5)}
		keep := 1 + r.IntN(40)
		n := keep + h.Units + 1 + r.IntN(40)
		scores, keys, total := make([]float32, n), make([][]float32, n), float32(0)
		for i := range scores {
			scores[i], keys[i] = float32(math.Exp(3*r.NormFloat64())), make([]float32, 32)
			keys[i][r.IntN(3)] = float32(r.IntN(3))
			total += scores[i]
		}
		for i := range scores {
			scores[i] /= total
		}
		fine, units := h.Split(scores, keep, func(i int) []float32 { return keys[i] })
		all := slices.Clone(fine)
		for _, u := range units {
			var sum float32
			for _, w := range u.Weights {
				sum += w
			}
			if all = append(all, u.Members...); !(math.Abs(float64(sum-1)) < 1e-5) {
				t.Fatalf("%+v: the weights of a unit add up to %v", h, sum)
			}
		}
		slices.Sort(all)
		if len(fine) != keep || len(units) > h.Units || len(all) != n || len(slices.Compact(all)) != n {
			t.Fatalf("%+v, %d of %d: fine %v, units %v", h, keep, n, fine, units)
		}
	}
}

func TestLikeTokensShareAUnit(t *testing.T) {
	kinds := []int{0, 0, 1, 0, 1, 0, 1, 1}
	got := cluster([]int{0, 1, 2, 3, 4, 5, 6, 7}, 2, func(i int) []float32 {
		key := make([]float32, 32)
		key[kinds[i]] = float32(1 + i)
		return key
	})
	if !slices.Equal(got, kinds) {
		t.Errorf("got %v, want %v", got, kinds)
	}
}

const across, down, side = 8, 4, 32

func picture(level func(patch, i int) int) *video.Frame {
	f := &video.Frame{Width: across * side, Height: down * side, Pix: make([]byte, 3*across*down*side*side)}
	for i := range f.Pix {
		f.Pix[i] = byte(level(i/3/f.Width/side*across+i/3%f.Width/side, i))
	}
	return f
}

func flat(level int) *video.Frame { return picture(func(int, int) int { return level }) }

// settled returns a holder that has seen a flat picture for long enough to idle.
func settled() *Holder {
	h := &Holder{Side: side, Threshold: 3, Crowd: 4}
	for range 2*idlePace + 1 {
		h.Due(flat(100))
	}
	return h
}

func TestCellsAreSummedByColour(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	f, h := picture(func(int, int) int { return 128 + r.IntN(128) }), settled()
	h.Due(f)
	want := make([]uint16, len(h.now))
	for i, v := range f.Pix {
		x, y := i/3%f.Width, i/3/f.Width
		want[3*(64*(y/side*across+x/side)+y%side/cell*8+x%side/cell)+i%3] += uint16(v)
	}
	if !slices.Equal(h.now, want) {
		t.Error("the sums differ from the plain ones")
	}
}

func TestAChangeIsFollowedByTwoWholeRefreshes(t *testing.T) {
	h, f := settled(), picture(func(patch, _ int) int { return map[bool]int{true: 140, false: 100}[patch == 13] })
	if due := h.Due(f); !slices.Contains(due, 13) || len(due) > 1+across*down/rotation {
		t.Errorf("due after one patch changed: %v", due)
	}
	var later []int
	for range settling + idlePace - 1 {
		later = append(later, h.Due(f)...)
	}
	if slices.Sort(later); len(later) != 2*across*down || len(slices.Compact(later)) != across*down {
		t.Errorf("refreshed afterwards: %v", later)
	}
}

func TestNoPatchIsHeldForLongWhileOthersChange(t *testing.T) {
	r, h, levels, computedIn := rand.New(rand.NewPCG(1, 2)), settled(), make([]int, across*down), make([]int, across*down)
	for frame := range 200 {
		levels[r.IntN(len(levels))] ^= 40
		for _, p := range h.Due(picture(func(patch, _ int) int { return 100 + levels[patch] })) {
			computedIn[p] = frame
		}
		if age := frame - slices.Min(computedIn); age >= rotation+recent {
			t.Fatalf("in frame %d a patch is %d frames old", frame, age)
		}
	}
}

func TestSensorNoiseIsNoChange(t *testing.T) {
	r, h := rand.New(rand.NewPCG(1, 2)), settled()
	for range idlePace - 1 {
		if due := h.Due(picture(func(int, int) int { return 92 + r.IntN(17) })); due != nil {
			t.Fatalf("due: %v", due)
		}
	}
}

func TestLightAndCutsDropEveryToken(t *testing.T) {
	for name, f := range map[string]*video.Frame{
		"light":            flat(104),
		"cut between bars": picture(func(patch, _ int) int { return 100 + 60*((patch/across+1)/2%2) }),
	} {
		if due := settled().Due(f); len(due) != across*down {
			t.Errorf("%s: due %v", name, due)
		}
	}
}

func TestDriftLeavesNoPatchFarBehind(t *testing.T) {
	h, computedAt := settled(), slices.Repeat([]int{100}, across*down)
	for step := range 100 {
		level := 100 + step/3
		for _, p := range h.Due(flat(level)) {
			computedAt[p] = level
		}
		if oldest := slices.Min(computedAt); level-oldest > 3 {
			t.Fatalf("at level %d a patch is held from level %d", level, oldest)
		}
	}
}

func TestACrowdOfSmallChangesIsSpreadOverFrames(t *testing.T) {
	h, f := settled(), picture(func(patch, _ int) int { return 100 + 4*(patch%2) + 60*(patch/31) })
	first := h.Due(f)
	if !slices.Contains(first, 31) || len(first) >= across*down/2 {
		t.Errorf("due at first: %v", first)
	}
	all := slices.Concat(first, h.Due(f), h.Due(f), h.Due(f))
	for patch := 1; patch < across*down; patch += 2 {
		if !slices.Contains(all, patch) {
			t.Errorf("patch %d still waits", patch)
		}
	}
}

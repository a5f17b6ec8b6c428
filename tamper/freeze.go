package tamper

import (
	"slices"
	"time"
)

// A stuck picture is not sent as equal frames: the encoder rounds it anew at each keyframe, and may refine it
// until the next. But it keeps coming back to itself, whereas each keyframe of a live scene, however calm,
// holds new noise all over. So each sample is linked to the recent ones that it repeats,
// and the picture has been stuck for as long as the oldest chain of links reaches back.
const (
	// historyLength samples span the keyframe intervals that cameras usually have.
	historyLength = 6
	patchSide     = 2 * cellSide
	maxPatches    = thumbWidth * thumbHeight / (patchSide * patchSide)

	// roundingDistance is the most that a keyframe's rounding moves a picture.
	// Distances are mean absolute differences, in grey levels.
	roundingDistance = 2.5

	// frozenTime is how long the picture must be stuck. A calm scene may be as still from one keyframe to the next.
	frozenTime = 26 * time.Second
)

// tolerance says when a sample repeats an earlier one.
type tolerance struct {
	// same is the distance within which it always does.
	same float32
	// comeback is how near it must have come back otherwise, as a share of how far the picture had gone between them.
	comeback float32
}

// The faintest live noise moves a keyframe by about 0.2, and a live picture comes back to a share of 0.53 or more.
// A picture that is known to be frozen gets more room, so that the verdict does not flap.
var (
	toFreeze     = tolerance{same: 0.12, comeback: 0.45}
	toStayFrozen = tolerance{same: 0.18, comeback: 0.65}
)

// chain is a run of samples of one picture.
type chain struct {
	since time.Time
	// start is the freezeCheck's watched time at the first sample.
	start time.Duration
}

// sample is a past thumbnail, with the longest chain that ends in it.
type sample struct {
	thumbnail thumbnail
	chain     chain
}

// freezeCheck notices a stuck picture.
type freezeCheck struct {
	verdict Verdict
	// history holds the latest samples, oldest first.
	history []*sample
	// watched adds up the samples' spans. Unlike the clock, it leaves out gaps in the video.
	watched time.Duration
	// lastStuck is the watched time at which a chain of frozenTime last grew.
	lastStuck time.Duration
}

// add takes a thumbnail and its view, which stand for a span of time.
func (f *freezeCheck) add(t *thumbnail, v *view, at time.Time, span time.Duration) {
	f.watched += span
	c := f.link(t, v, chain{since: at, start: f.watched})
	f.remember(t, c)

	if f.watched-c.start >= frozenTime {
		f.lastStuck = f.watched
		if f.verdict.Kind == None {
			f.verdict = Verdict{Kind: Frozen, Since: c.since}
		}
	}
	if f.watched-f.lastStuck >= clearTime {
		f.verdict = Verdict{}
	}
}

// link returns the longest chain that a thumbnail continues, or else the fresh one. No chain crosses motion.
func (f *freezeCheck) link(t *thumbnail, v *view, fresh chain) chain {
	patches := appendPatches(make([]patch, 0, maxPatches), v)
	allowed := toFreeze
	if f.verdict.Kind == Frozen {
		allowed = toStayFrozen
	}
	longest := fresh
	var farthest float32
	for _, past := range slices.Backward(f.history) {
		distance, moving := difference(t, &past.thumbnail, patches)
		if moving || distance > roundingDistance {
			break
		}
		repeats := distance <= max(allowed.same, allowed.comeback*farthest)
		if repeats && past.chain.start < longest.start {
			longest = past.chain
		}
		farthest = max(farthest, distance)
	}
	return longest
}

// remember adds a sample to the history, in the memory of the one that leaves it.
func (f *freezeCheck) remember(t *thumbnail, c chain) {
	if len(f.history) < historyLength {
		f.history = append(f.history, &sample{*t, c})
		return
	}
	oldest := f.history[0]
	copy(f.history, f.history[1:])
	oldest.thumbnail = *t
	oldest.chain = c
	f.history[historyLength-1] = oldest
}

// patch is a square of two cells a side.
type patch struct {
	// left and top are in pixels of the thumbnail.
	left, top int
	// textured is false where the picture is flat. Noise is clipped or encoded away there, even in a live scene.
	textured bool
	// clock says that a large clock overlay may reach into the patch.
	clock bool
}

// appendPatches appends the patches that are judged and visible.
func appendPatches(patches []patch, v *view) []patch {
	const minTexture = 4 // medium energy
	const clockRows = overlayRows + 2
	for row := v.top; row < v.bottom; row += 2 {
		for column := 0; column < columns; column += 2 {
			first, last := &v.cells[row][column], &v.cells[row+1][column+1]
			if !first.visible && !last.visible {
				continue
			}
			patches = append(patches, patch{
				left:     cellSide * column,
				top:      cellSide * row,
				textured: first.medium+last.medium > 2*minTexture,
				clock:    row < clockRows || row >= rows-clockRows,
			})
		}
	}
	return patches
}

// difference returns the distance between two thumbnails at their median textured patch,
// and whether something has moved: whether any patch differs far more than that.
func difference(a, b *thumbnail, patches []patch) (distance float32, moving bool) {
	distances := make([]float32, 0, maxPatches)
	var largest float32
	for _, p := range patches {
		d := p.distance(a, b)
		if p.textured {
			distances = append(distances, d)
		}
		if !p.clock {
			largest = max(largest, d)
		}
	}
	// With no texture there is no telling, and the camera gets the benefit of the doubt.
	distance = quantile(distances, 0.5, 2*roundingDistance)
	return distance, largest > 1.5+3*distance
}

func (p patch) distance(a, b *thumbnail) float32 {
	sum := 0
	for y := p.top; y < p.top+patchSide; y++ {
		rowA := (*[patchSide]int16)(a[y][p.left:])
		rowB := (*[patchSide]int16)(b[y][p.left:])
		for x := range patchSide {
			d := int(rowA[x] - rowB[x])
			sum += max(d, -d)
		}
	}
	return float32(sum) / (patchSide * patchSide * greyLevel)
}

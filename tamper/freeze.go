package tamper

import (
	"slices"
	"time"
)

// A stuck picture is not sent as equal frames: the encoder rounds it anew at each keyframe, and may refine it
// until the next. But parts of it keep coming back unchanged, whereas each keyframe of a live scene, however calm,
// holds new noise all over. So each sample is linked to an earlier one that it repeats,
// and the picture has been stuck for as long as the chain of links reaches back.
const (
	// frozenTime is how long the picture must be stuck. A calm scene may be as still from one keyframe to the next.
	frozenTime = 26 * time.Second
	// minLink is the least time between linked samples. It is longer than a camera takes to renew its picture
	// strip by strip, in place of keyframes.
	minLink = 3500 * time.Millisecond
	// historyLength samples reach back to the same point between keyframes, if those are up to 6 s apart.
	historyLength = 6
)

// Limits on a difference, in grey levels.
const (
	// repeatLeast is about half of what the faintest live noise does at a keyframe.
	repeatLeast = 0.1
	// repeatLeastFrozen gives a frozen picture more room, so that the verdict does not flap.
	repeatLeastFrozen = 0.15
	// repeatMedian keeps a logo, which never changes, from passing for the whole of a noisy picture.
	repeatMedian = 0.45
	// roundingMedian is the most that is put down to a keyframe's rounding.
	roundingMedian = 1.0
)

// moment is a time by two clocks.
type moment struct {
	at time.Time
	// watched adds up the samples' spans, and so leaves out gaps in the video.
	watched time.Duration
}

// sample is a past thumbnail.
type sample struct {
	thumbnail thumbnail
	taken     moment
	// chainStart is when the first sample was taken in the longest chain that ends in this one.
	chainStart moment
}

// freezeCheck notices a stuck picture.
type freezeCheck struct {
	verdict Verdict
	// history holds the latest samples, oldest first.
	history []*sample
	now     moment
	// lastStuck is when a chain of frozenTime last grew.
	lastStuck moment
}

// add takes a thumbnail and its view, which stand for a span of time.
func (f *freezeCheck) add(t *thumbnail, v *view, at time.Time, span time.Duration) {
	f.now = moment{at, f.now.watched + span}
	start := f.chainStart(t, v)
	f.remember(t, start)

	if f.now.watched-start.watched >= frozenTime {
		f.lastStuck = f.now
		if f.verdict.Kind == None {
			f.verdict = Verdict{Kind: Frozen, Since: start.at}
		}
	}
	if f.now.watched-f.lastStuck.watched >= clearTime {
		f.verdict = Verdict{}
	}
}

// chainStart returns the start of the longest chain that a thumbnail continues, or else the present moment.
// No link reaches across a change that rounding cannot explain.
func (f *freezeCheck) chainStart(t *thumbnail, v *view) moment {
	patches := appendPatches(make([]patch, 0, maxPatches), v)
	least := float32(repeatLeast)
	if f.verdict.Kind == Frozen {
		least = repeatLeastFrozen
	}
	start := f.now
	for _, past := range slices.Backward(f.history) {
		d, ok := measureDifference(t, &past.thumbnail, patches)
		if !ok || d.showsMotion() || d.median > roundingMedian {
			break
		}
		repeats := d.least <= least && d.median <= repeatMedian
		longEnough := f.now.watched-past.taken.watched >= minLink
		if repeats && longEnough && past.chainStart.watched < start.watched {
			start = past.chainStart
		}
	}
	return start
}

// remember adds a sample to the history, in the memory of the one that leaves it.
func (f *freezeCheck) remember(t *thumbnail, chainStart moment) {
	var s *sample
	if len(f.history) < historyLength {
		s = new(sample)
	} else {
		s = f.history[0]
		f.history = slices.Delete(f.history, 0, 1)
	}
	s.thumbnail = *t
	s.taken = f.now
	s.chainStart = chainStart
	f.history = append(f.history, s)
}

package infer

import (
	"slices"
	"time"

	"tubelet/clipper"
	"tubelet/video"
)

const (
	// maxWait is how long a live clip waits before a newer one takes its place.
	maxWait = 750 * time.Millisecond
	// maxWaiting bounds a burst, such as a segment of HLS.
	maxWaiting = 32
)

// backlog is a source's clips that wait for the model.
type backlog struct {
	live      bool
	stateless bool // thinning would save nothing
	clips     []waitingClip
	newest    clipper.Clip // of all so far
	taken     clipper.Clip // the last
	behind    bool         // clips were dropped since the last turn
	shed      int
}

type waitingClip struct {
	clipper.Clip
	since time.Time
	fresh int // frames that were in no earlier clip
}

func (b *backlog) add(c clipper.Clip, now time.Time) {
	b.clips = append(b.clips, waitingClip{c, now, len(c.After(b.newest))})
	b.newest = c
	b.drop(now)
}

// drop leaves only the newest clip to a source that has fallen behind, so that each such source gets
// the same from a turn.
func (b *backlog) drop(now time.Time) {
	if !b.live || len(b.clips) < 2 {
		return
	}
	b.behind = b.behind || now.Sub(b.clips[0].since) > maxWait || len(b.clips) > maxWaiting
	for b.behind && len(b.clips) > 1 {
		b.shed += b.clips[0].fresh
		b.clips[1].Cut = b.clips[1].Cut || b.clips[0].Cut
		b.clips = slices.Delete(b.clips, 0, 1)
	}
}

// take removes up to n clips.
func (b *backlog) take(n int, now time.Time) (clips []clipper.Clip) {
	b.drop(now)
	b.behind = false
	for _, c := range b.clips[:min(n, len(b.clips))] {
		if b.shed > 0 && !b.stateless {
			c.Clip = b.thin(c)
		}
		clips = append(clips, c.Clip)
		b.taken = c.Clip
	}
	b.clips = slices.Delete(b.clips, 0, len(clips))
	return clips
}

// thin lowers a clip's frame rate. Overlapping clips share frames, so dropping a clip saves nothing
// unless the next one brings no more new frames than its own. Those are spread over the time that
// the model has not seen, and each stands in for the dropped ones before it.
func (b *backlog) thin(c waitingClip) clipper.Clip {
	unseen := c.After(b.taken)
	kept := slices.Clone(b.taken.Frames)
	for i := range c.fresh {
		kept = append(kept, unseen[(i+1)*len(unseen)/c.fresh-1])
	}
	pick := func(frames []*video.Frame) []*video.Frame {
		picked := make([]*video.Frame, len(frames))
		for i, f := range c.Frames {
			standIn := kept[slices.IndexFunc(kept, func(k *video.Frame) bool { return k.Time >= f.Time })]
			picked[i] = frames[slices.IndexFunc(c.Frames, func(k *video.Frame) bool { return k.Time >= standIn.Time })]
		}
		return picked
	}
	thinned := clipper.Clip{Frames: pick(c.Frames), Cut: c.Cut}
	for _, v := range c.Views {
		v.Frames = pick(v.Frames)
		thinned.Views = append(thinned.Views, v)
	}
	return thinned
}

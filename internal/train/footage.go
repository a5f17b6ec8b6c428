package train

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"tubelet/decode"
	"tubelet/infer/mgmvit"
	"tubelet/internal/batch"
	"tubelet/internal/dataset"
	"tubelet/video"
)

// heldBytes is how much decoded video is kept in memory. The rest is decoded each time it is drawn.
const heldBytes = 2 << 30

// footage is a video that clips are drawn from.
type footage struct {
	dataset.Video
	class    int
	length   time.Duration
	decoding decode.Options
	frames   []video.Frame // nil if they are not held
}

// survey reads each video once. One that cannot be read is named and left out.
func (j Job) survey(ctx context.Context, videos []dataset.Video, held *atomic.Int64) ([]*footage, error) {
	d := j.Design // twice its rate leaves room to vary the speed, and the larger size to crop
	o := decode.Options{Rate: 2 * float64(d.Frames) / d.Length.Seconds(), Short: 3 * d.Side / 2, MaxLong: 6 * d.Side, Shrink: true}
	return batch.Gather(ctx, videos, "Reading", j.Log, func(v dataset.Video) (*footage, error) {
		f, hold := &footage{Video: v, class: slices.Index(d.Classes, v.Action), decoding: o}, true
		err := decode.Each(ctx, v.Path, o, func(frame video.Frame) error {
			if f.length = frame.Time; hold {
				f.frames = append(f.frames, frame)
				if hold = held.Add(int64(len(frame.Pix))) <= heldBytes; !hold {
					for _, dropped := range f.frames {
						held.Add(-int64(len(dropped.Pix)))
					}
					f.frames = nil
				}
			}
			return nil
		})
		if f.Spans == nil {
			f.Spans = []dataset.Span{{End: f.length}}
		}
		return f, cmp.Or(err, v.CheckLength(f.length))
	})
}

// clip returns frames at some share of the way through a span, played at some speed. A span shorter
// than a clip lies in its middle, and a video that is shorter is stretched over it.
func (f *footage) clip(ctx context.Context, d mgmvit.Design, span dataset.Span, share, speed float64) ([]*video.Frame, error) {
	reach := min(time.Duration(speed*float64(d.Length)*float64(d.Frames-1)/float64(d.Frames)), f.length)
	room := span.End - span.Start - reach
	if room < 0 {
		share = 0.5
	}
	start := min(max(span.Start+time.Duration(share*float64(room)), 0), f.length-reach)
	frames := f.frames
	if frames == nil {
		o, keep := f.decoding, func(frame video.Frame) error { frames = append(frames, frame); return nil }
		o.From, o.For, start = start, reach+time.Second, 0
		err := decode.Each(ctx, f.Path, o, keep)
		if o.From = 0; frames == nil { // it cannot seek, or has a gap there
			err = decode.Each(ctx, f.Path, o, keep)
		}
		if frames == nil || ctx.Err() != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	clip := make([]*video.Frame, d.Frames)
	for i := range clip {
		at := start + reach*time.Duration(i)/time.Duration(d.Frames-1)
		next, _ := slices.BinarySearchFunc(frames, at, func(f video.Frame, at time.Duration) int { return cmp.Compare(f.Time, at) })
		clip[i] = &frames[min(next, len(frames)-1)]
	}
	return clip, nil
}

package decode

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"tubelet/ingest/ffmpeg"
)

// File sends the frames of a video file to out, waiting for each to be taken. It does not close out.
// Damaged frames are left out. A file that is cut off gives the frames that it has, and then an error.
func File(ctx context.Context, path string, o Options, out chan<- Frame) error {
	return Each(ctx, path, o, func(f Frame) error { return send(ctx, out, f) })
}

// Each is File with a function, which stops it by failing.
func Each(ctx context.Context, path string, o Options, use func(Frame) error) error {
	return eachFrame(ctx, path, o, false, use)
}

func eachFrame(ctx context.Context, path string, o Options, keepDamaged bool, use func(Frame) error) error {
	if err := o.Check(); err != nil {
		return err
	}
	input, err := ffmpeg.FileInput(path)
	if err != nil {
		return err
	}
	d, err := start(ctx, o, input, nil)
	if err != nil {
		return err
	}
	defer d.stop()

	// Only in a container made for broadcast can the clock jump ahead. Elsewhere a gap is a still picture.
	longest := time.Duration(math.MaxInt64)
	if in, _ := d.Input(); slices.Contains([]string{"mpegts", "mpeg", "flv", "live_flv", "dhav"}, in.Format) {
		longest = 10*time.Second + o.period()
	}
	clock, frames := clock{period: o.period()}, 0
	for f, h, ok := d.next(); ok; f, h, ok = d.next() {
		if !keepDamaged && !clock.admit(h, o.Damaged) {
			continue
		}
		clock.set(&f, h, longest)
		if err := use(f); err != nil {
			return err
		}
		frames++
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if d.Wait() != nil || frames == 0 || d.CutOff() {
		return fmt.Errorf("%s: %w", path, d.Fault())
	}
	return nil
}

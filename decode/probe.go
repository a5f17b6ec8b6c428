package decode

import (
	"context"
	"fmt"
	"time"

	"tubelet/ingest/ffmpeg"
)

// Probe returns a file's first frame at its own size, and the length that the file claims, or 0. Of o
// it takes only Rotate and Aspect.
func Probe(ctx context.Context, path string, o Options) (Frame, time.Duration, error) {
	input, err := ffmpeg.FileInput(path)
	if err != nil {
		return Frame{}, 0, err
	}
	d, err := start(ctx, Options{Short: maxSide, Shrink: true, Rotate: o.Rotate, Aspect: o.Aspect}, input, nil)
	if err != nil {
		return Frame{}, 0, err
	}
	defer d.stop()
	f, _, ok := d.next()
	if !ok {
		return f, 0, fmt.Errorf("%s: %w", path, d.Fault())
	}
	in, _ := d.Input()
	return f, in.Length, nil
}

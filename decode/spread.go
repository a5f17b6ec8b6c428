package decode

import (
	"context"
	"fmt"
	"math"
	"slices"
)

// spreadMemory is how many bytes of frames Spread holds in the hope of decoding only once.
const spreadMemory = 64 << 20

// Spread returns n frames spread evenly over a video of count frames: those at the indices
// round(linspace(0, count-1, n)), halves going to even. Frames repeat if there are fewer than n.
// o.Rate is ignored. A long video is decoded twice, as only decoding counts its frames reliably.
func Spread(ctx context.Context, path string, n int, o Options) ([]Frame, error) {
	if n < 1 {
		return nil, fmt.Errorf("cannot take %d frames from a video; ask for 1 or more", n)
	}
	o.Rate = 0
	var all []Frame
	var count, size int
	err := eachFrame(ctx, path, o, true, func(f Frame) error {
		count++
		if size += len(f.Pix); size <= spreadMemory {
			all = append(all, f)
		} else {
			all = nil
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	picked, index := make([]Frame, 0, n), 0
	step := float64(count-1) / float64(max(n-1, 1))
	pick := func(f Frame) error {
		for len(picked) < n && int(math.RoundToEven(float64(len(picked))*step)) == index {
			f.Pix = slices.Clone(f.Pix)
			picked = append(picked, f)
		}
		index++
		return nil
	}
	for _, f := range all {
		_ = pick(f)
	}
	if all == nil {
		if err := eachFrame(ctx, path, o, true, pick); err != nil {
			return nil, err
		}
	}
	if len(picked) < n {
		return nil, fmt.Errorf("%s: the file changed while it was read; try again", path)
	}
	return picked, nil
}

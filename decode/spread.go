package decode

import (
	"context"
	"fmt"
	"math"
	"slices"
)

// spreadMemory is how many bytes of frames Pick holds in the hope of decoding only once.
const spreadMemory = 64 << 20

// Spread returns n frames spread evenly over a video of count frames: those at the indices
// round(linspace(0, count-1, n)), halves going to even. Frames repeat if there are fewer than n.
// o.Rate is ignored.
func Spread(ctx context.Context, path string, n int, o Options) ([]Frame, error) {
	if n < 1 {
		return nil, fmt.Errorf("cannot take %d frames from a video; ask for 1 or more", n)
	}
	o.Rate = 0
	return Pick(ctx, path, o, func(count int) (indices []int) {
		step := float64(count-1) / float64(max(n-1, 1))
		for i := range n {
			indices = append(indices, int(math.RoundToEven(float64(i)*step)))
		}
		return indices
	})
}

// Pick returns the frames at the indices that choose gives for a video of count frames. A long video
// is decoded twice, as only decoding counts its frames reliably.
func Pick(ctx context.Context, path string, o Options, choose func(count int) []int) ([]Frame, error) {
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

	indices := choose(count)
	picked, index := make([]Frame, len(indices)), 0
	pick := func(f Frame) error {
		for i, wanted := range indices {
			if wanted == index {
				f.Pix = slices.Clone(f.Pix)
				picked[i] = f
			}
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
	if index < count {
		return nil, fmt.Errorf("%s: the file changed while it was read; try again", path)
	}
	return picked, nil
}

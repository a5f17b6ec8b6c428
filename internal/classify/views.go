package classify

import (
	"context"
	"fmt"
	"math"
	"slices"

	"tubelet/decode"
	"tubelet/infer/kernel"
	"tubelet/score"
	"tubelet/watch"
)

// Views is a test protocol: clips spread evenly over a video, each in square crops spread along its long side.
type Views struct{ Crops, Clips int }

// UnmarshalText reads the form that papers give, such as 1x5.
func (v *Views) UnmarshalText(text []byte) error {
	_, _ = fmt.Sscanf(string(text), "%dx%d", &v.Crops, &v.Clips)
	if v.String() != string(text) || min(v.Crops, v.Clips) < 1 || v.Crops > 3 || v.Clips > 20 {
		return fmt.Errorf("%q is not 1 to 3 crops by 1 to 20 clips, such as 1x5", text)
	}
	return nil
}

func (v Views) String() string { return fmt.Sprintf("%dx%d", v.Crops, v.Clips) }

// along is the share of the way at which the i-th of n things lies.
func along(i, n int) float64 {
	if n == 1 {
		return 0.5
	}
	return float64(i) / float64(n-1)
}

// Average returns the mean probability of each of a model's classes over a video's views, and the mean
// multiply-adds of one view.
func (v Views) Average(ctx context.Context, p *watch.Pipeline, file string) (probabilities []float32, multiplyAdds int, err error) {
	in := p.Engine.Model.Input()
	o := decode.Options{Rate: float64(in.Frames) / p.Camera.Length.Seconds(), Short: in.Short * 256 / 224, HWAccel: p.Camera.HWAccel}
	frames, err := decode.Pick(ctx, file, o, func(count int) []int { return v.indices(count, in.Frames) })
	if err != nil {
		return nil, 0, err
	}
	var rows [][]float32
	for clip := range slices.Chunk(frames, in.Frames) {
		for crop := range v.Crops {
			r, err := runSquares(ctx, p.Engine, clip, along(crop, v.Crops))
			if err != nil {
				return nil, 0, err
			}
			rows = append(rows, kernel.Softmax(r.Logits))
			multiplyAdds += r.MultiplyAdds / (v.Clips * v.Crops)
		}
	}
	return score.Mean(rows), multiplyAdds, nil
}

// indices lists the frames of all clips, in a video of so many.
func (v Views) indices(count, perClip int) (indices []int) {
	for clip := range v.Clips {
		first := int(math.Round(along(clip, v.Clips) * float64(max(count-perClip, 0))))
		for i := range perClip {
			indices = append(indices, first+i*min(count, perClip)/perClip)
		}
	}
	return indices
}

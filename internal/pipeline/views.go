package pipeline

import (
	"context"
	"fmt"
	"math"
	"slices"

	"tubelet/decode"
	"tubelet/infer"
	"tubelet/infer/kernel"
)

// Views is a test protocol: clips spread evenly over a video, each in square crops spread along its long side.
type Views struct{ Crops, Clips int }

// published is the protocol of MgMViT's Kinetics table.
var published = Views{1, 5}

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

// Average returns the mean probability of each of the model's Classes over a video's views, and the mean
// multiply-adds of one view.
func (p Player) Average(ctx context.Context, file string, v Views) (shares []float32, multiplyAdds int, err error) {
	in := p.Model.Input()
	o := decode.Options{Rate: float64(in.Frames) / p.Length.Seconds(), Short: in.Short * 256 / 224, HWAccel: p.cfg.HWAccel}
	frames, err := decode.Pick(ctx, file, o, func(count int) (indices []int) {
		for clip := range v.Clips {
			first := int(math.Round(along(clip, v.Clips) * float64(max(count-in.Frames, 0))))
			for i := range in.Frames {
				indices = append(indices, first+i*min(count, in.Frames)/in.Frames)
			}
		}
		return indices
	})
	if err != nil {
		return nil, 0, err
	}
	shares, views := make([]float32, len(p.Classes)), v.Clips*v.Crops
	for clip := range slices.Chunk(frames, in.Frames) {
		for crop := range v.Crops {
			job := infer.Job{View: p.Model.NewView()}
			for _, f := range clip {
				job.Frames = append(job.Frames, f.Square(in.Short, along(crop, v.Crops)))
			}
			r := p.alone(job)
			for class, share := range kernel.Softmax(r.Logits) {
				shares[class] += share / float32(views)
			}
			multiplyAdds += r.MultiplyAdds / views
			if ctx.Err() != nil {
				return nil, 0, ctx.Err()
			}
		}
	}
	return shares, multiplyAdds, nil
}

// alone runs a clip that is part of no stream. It waits for a core, as each pass takes memory.
func (p Player) alone(job infer.Job) infer.Reading {
	p.lanes <- struct{}{}
	defer func() { <-p.lanes }()
	return p.Model.Run([]infer.Job{job})[0]
}

package classify

import (
	"cmp"
	"context"
	"sync"

	"tubelet/decode"
	"tubelet/infer"
	"tubelet/infer/models"
	"tubelet/video"
	"tubelet/watch"
)

// published returns the protocol of the model's paper.
func (c Classifier) published() method {
	model, takesWords := c.Engine.Model.(models.TextModel)
	if !takesWords {
		return c.fiveViews
	}
	var phrases []string
	for _, a := range c.Camera.Actions {
		phrases = append(phrases, cmp.Or(a.Words, a.Name))
	}
	prepare := sync.OnceValues(func() (func(infer.Reading) []float32, error) { return model.PublishedLogits(phrases) })
	return func(ctx context.Context, file string) (scores, logits []float32, err error) {
		logitsOf, err := prepare()
		if err != nil {
			return nil, nil, err
		}
		reading, err := c.oneClip(ctx, file)
		if err != nil {
			return nil, nil, err
		}
		return nil, logitsOf(reading), nil
	}
}

// oneClip is X-CLIP's: one clip spread over the video, in its centre crop.
func (c Classifier) oneClip(ctx context.Context, file string) (infer.Reading, error) {
	in := c.Engine.Model.Input()
	frames, err := decode.Spread(ctx, file, in.Frames, decode.Options{Short: in.Short, HWAccel: c.Camera.HWAccel})
	if err != nil {
		return infer.Reading{}, err
	}
	return runSquares(ctx, c.Engine, frames, 0.5)
}

// fiveViews is that of MgMViT's Kinetics table.
func (c Classifier) fiveViews(ctx context.Context, file string) (scores, logits []float32, err error) {
	probabilities, _, err := Views{Crops: 1, Clips: 5}.Average(ctx, c.Pipeline, file)
	if err != nil {
		return nil, nil, err
	}
	rest := float32(1)
	for _, e := range c.Watchlist.Entries {
		scores = append(scores, probabilities[e.Label])
		rest -= probabilities[e.Label]
	}
	return append(scores, max(rest, 0)), nil, nil
}

// runSquares runs a clip that is part of no stream, cropped some share of the way along its long side.
func runSquares(ctx context.Context, e *watch.Engine, frames []video.Frame, along float64) (r infer.Reading, err error) {
	job := infer.Job{View: e.Model.NewView()}
	for _, f := range frames {
		job.Frames = append(job.Frames, f.Square(e.Model.Input().Short, along))
	}
	err = e.Scheduler.Do(ctx, infer.Background, func() { r = e.Model.Run([]infer.Job{job})[0] })
	return r, err
}

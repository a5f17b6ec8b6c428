package pipeline

import (
	"context"

	"tubelet/infer"
	"tubelet/internal/config"
	"tubelet/smooth"
)

// Player runs files through the stages up to the model, as if one camera had recorded them.
type Player struct {
	engine
	camera config.Camera
	lanes  chan struct{}
}

// Player returns one that works until ctx ends.
func (r *Recogniser) Player(ctx context.Context, cfg config.Config, camera config.Camera) Player {
	e := engine{r, cfg, infer.NewScheduler(r.Model)}
	go e.scheduler.Run(ctx, r.Threads)
	return Player{e, camera, make(chan struct{}, r.Threads)}
}

// Play gives each of a recording's results to use.
func (p Player) Play(ctx context.Context, source Decoder, use func(infer.Result)) error {
	var c chain
	for r := range p.results(ctx, &c, p.camera, false, source) {
		use(r)
	}
	if err := c.wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// Score returns the scores of a file's clips, as tubelet run would smooth them.
func (p Player) Score(ctx context.Context, file string, w *Watchlist) (clips []smooth.Clip, err error) {
	scorer := w.NewScorer()
	err = p.Play(ctx, FileDecoder(ctx, file), func(r infer.Result) { clips = append(clips, scorer.Score(r)) })
	return clips, err
}

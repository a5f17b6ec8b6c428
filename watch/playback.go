package watch

import (
	"context"
	"errors"
	"time"

	"tubelet/event"
	"tubelet/smooth"
	"tubelet/video"
)

// playback is one file or one connection of a camera, on its way through all the stages.
type playback struct {
	watcher *Watcher
	live    bool
	stages  stages
}

func newPlayback(w *Watcher) *playback { return &playback{watcher: w} }

// run leaves no event open.
func (p *playback) run(ctx context.Context, decoder Decoder) error {
	hooks := p.watcher.hooks
	pipeline := p.watcher.Pipeline()
	scorer := pipeline.Watchlist.NewScorer()
	smoother := smooth.New(smooth.Options{Rules: pipeline.Watchlist.Rules, Hop: pipeline.Camera.Hop, Whole: !p.live})
	messages := &messages{camera: pipeline.Camera.Source.Name, file: !p.live, began: time.Now(), open: map[int]event.Event{}}

	var newest *video.Frame
	emit := func(r smooth.Report, reason event.Reason) {
		for _, change := range r.Changes {
			e := messages.event(r, change, reason)
			if hooks.OnEvent != nil {
				hooks.OnEvent(e, newest)
			}
		}
	}
	for result := range p.stages.results(ctx, pipeline, decoder, p.live) {
		if hooks.Paused != nil && hooks.Paused() {
			continue
		}
		newest = result.Clip.Last()
		scorer.Switch(p.watcher.Pipeline().Watchlist)
		report := smoother.Add(scorer.Score(result))
		emit(report, event.ReasonEnded)
		if hooks.OnClip != nil {
			hooks.OnClip(Judgement{result, report, messages.scores(report)})
		}
		if p.live {
			p.watcher.monitor.addClip(result)
		}
	}
	emit(smoother.Finish(), p.endReason(ctx))
	return p.stages.wait()
}

// endReason says why the clips have stopped.
func (p *playback) endReason(ctx context.Context) event.Reason {
	reason, given := errors.AsType[Stop](context.Cause(ctx))
	switch {
	case given:
		return event.Reason(reason)
	case ctx.Err() != nil:
		return event.ReasonShutdown
	case p.live:
		return event.ReasonCameraLost
	}
	return event.ReasonSourceEnded
}

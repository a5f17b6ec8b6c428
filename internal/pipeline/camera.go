package pipeline

import (
	"context"
	"slices"
	"time"

	"tubelet/decode"
	"tubelet/infer"
	"tubelet/ingest"
	"tubelet/internal/config"
	"tubelet/publish"
	"tubelet/smooth"
)

// camera is one source with the actions that it is watched for.
type camera struct {
	config.Camera
	watcher *Watcher
	source  ingest.Source
	health  health

	names   []string
	actions []int // their places in the recogniser's set
	rules   []smooth.Rule
}

func newCamera(w *Watcher, settings config.Camera) *camera {
	c := &camera{Camera: settings, watcher: w, source: Source(settings)}
	c.health = health{camera: c.Name, report: w.status, stats: Stats{State: publish.Offline}}
	byDefault := len(defaults(w.cfg))
	for i, a := range w.recogniser.Actions.Actions {
		if slices.Contains(c.Actions, a.Name) || len(c.Actions) == 0 && i < byDefault {
			rule := smooth.DefaultRule()
			if i < len(w.cfg.Actions) {
				rule = ruleOf(w.cfg.Actions[i])
			}
			if threshold, ok := c.Thresholds[a.Name]; ok {
				rule.Threshold = float32(threshold)
			}
			c.names, c.actions, c.rules = append(c.names, a.Name), append(c.actions, i), append(c.rules, rule)
		}
	}
	return c
}

func ruleOf(a config.Action) smooth.Rule {
	rule := smooth.DefaultRule()
	if a.Threshold != nil {
		rule.Threshold = float32(*a.Threshold)
	}
	if a.MinDuration != nil {
		rule.MinDuration = *a.MinDuration
	}
	if a.Cooldown != nil {
		rule.Cooldown = *a.Cooldown
	}
	return rule
}

// watch plays one connection after another.
func (c *camera) watch(ctx context.Context, e engine) error {
	err := ingest.Watch(ctx, c.source, func(_ context.Context, s *ingest.Session) error {
		return c.play(ctx, e, func(o decode.Options, out chan<- decode.Frame) error { return decode.Packets(ctx, s, o, out) })
	}, c.health.connection)
	if err != nil {
		c.health.connection(ingest.Status{State: ingest.Offline, Reason: ingest.Unsupported, Detail: err.Error()})
	}
	return err
}

// play takes a file or a connection through all the stages, and leaves no event open.
func (c *camera) play(ctx context.Context, e engine, source decoder) error {
	var stages chain
	live := c.source.Live()
	results := e.results(ctx, &stages, c.Camera, live, source)
	clips := stage(&stages, func(out chan<- smooth.Clip) error {
		var last infer.Result
		for r := range results {
			c.health.count(last, r, time.Now())
			last = r
			out <- c.score(e, r)
		}
		return nil
	})
	reports := stage(&stages, func(out chan<- smooth.Report) error {
		// Smoothing outlasts ctx, to end the events when the earlier stages have stopped.
		return smooth.Run(context.WithoutCancel(ctx), clips, smooth.Options{Rules: c.rules, Hop: e.cfg.Clip.Hop, Whole: !live}, out)
	})

	m := messenger{camera: c, began: time.Now(), open: map[int]publish.Event{}}
	for r := range reports {
		reason := publish.ReasonEnded
		switch {
		case !r.Final:
			c.watcher.publisher.Scores(m.scores(r))
		case ctx.Err() != nil:
			reason = publish.ReasonShutdown
		case live:
			reason = publish.ReasonCameraLost
		default:
			reason = publish.ReasonSourceEnded
		}
		for _, change := range r.Changes {
			c.watcher.emit(m.event(r, change, reason))
		}
	}
	return stages.wait()
}

func (c *camera) score(e engine, r infer.Result) smooth.Clip {
	last, all := r.Clip.Last(), e.Actions.Score(r.Reading)
	clip := smooth.Clip{Start: r.Clip.Frames[0].Time, End: last.Time, Arrived: last.Arrived, Cut: r.Clip.Cut, Scores: make([]float32, len(c.actions))}
	for i, a := range c.actions {
		clip.Scores[i] = all[a]
	}
	return clip
}

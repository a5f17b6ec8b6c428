package pipeline

import (
	"context"
	"slices"
	"time"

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
	c.health = health{camera: c.Name, report: w.status, stats: Stats{State: publish.Offline, Reason: "connecting", Detail: "no answer yet"}}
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

// lag is how long after its start an event can be known: a clip, the least duration, and the wait
// for the model.
func (c *camera) lag() (lag time.Duration) {
	for _, r := range c.rules {
		lag = max(lag, r.MinDuration)
	}
	return lag + c.watcher.cfg.Clip.Length + 2*time.Second
}

// watch plays one connection after another.
func (c *camera) watch(ctx context.Context, e engine) error {
	err := ingest.Watch(ctx, c.source, func(ctx context.Context, s *ingest.Session) error { return c.playSession(ctx, e, s) }, c.health.connection)
	if err != nil {
		c.health.connection(ingest.Status{State: ingest.Offline, Reason: ingest.Unsupported, Detail: err.Error()})
	}
	return err
}

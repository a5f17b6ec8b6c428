package pipeline

import (
	"context"
	"time"

	"tubelet/ingest"
	"tubelet/internal/config"
	"tubelet/publish"
)

// camera is one source with the actions that it is watched for.
type camera struct {
	config.Camera
	watcher *Watcher
	source  ingest.Source
	health  health

	*Watchlist
}

func newCamera(w *Watcher, settings config.Camera) *camera {
	c := &camera{Camera: settings, watcher: w, source: Source(settings), Watchlist: w.recogniser.Watchlist(w.cfg, settings)}
	c.health = health{camera: c.Name, report: w.status, stats: Stats{State: publish.Offline, Reason: "connecting", Detail: "no answer yet"}}
	return c
}

// lag is how long after its start an event can be known: a clip, the least duration, and the wait
// for the model.
func (c *camera) lag() (lag time.Duration) {
	for _, r := range c.Rules {
		lag = max(lag, r.MinDuration)
	}
	return lag + c.watcher.recogniser.Length + 2*time.Second
}

// watch plays one connection after another.
func (c *camera) watch(ctx context.Context, e engine) error {
	err := ingest.Watch(ctx, c.source, func(ctx context.Context, s *ingest.Session) error { return c.playSession(ctx, e, s) }, c.health.connection)
	if err != nil {
		c.health.connection(ingest.Status{State: ingest.Offline, Reason: ingest.Unsupported, Detail: err.Error()})
	}
	return err
}

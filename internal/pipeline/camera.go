package pipeline

import (
	"context"
	"reflect"
	"sync/atomic"
	"time"

	"tubelet/event"
	"tubelet/ingest"
	"tubelet/internal/config"
)

// camera is one source with the actions that it is watched for. Only those can change while it runs.
type camera struct {
	config.Camera
	watcher   *Watcher
	engine    engine
	source    ingest.Source
	pictures  chan []byte // of a browser
	watchlist atomic.Pointer[Watchlist]
	health    health
	sight     sight

	stop context.CancelCauseFunc
	done chan struct{}
}

// stopped is the cause of a camera's end, and the reason given to its open events.
type stopped event.Reason

func (s stopped) Error() string { return string(s) }

// Stop returns a cause with which to cancel a watcher's context, so that events end for another reason than shutdown.
func Stop(reason event.Reason) error { return stopped(reason) }

func newCamera(w *Watcher, r *Recogniser, cfg config.Config, settings config.Camera) *camera {
	c := &camera{Camera: settings, watcher: w, engine: engine{r, cfg, w.scheduler}, source: Source(settings), done: make(chan struct{})}
	if c.URL == ingest.Browser {
		c.pictures = make(chan []byte, 2)
		c.source.Pictures = c.pictures
	}
	c.watchlist.Store(r.Watchlist(cfg, settings))
	c.health = health{camera: c.Name, report: w.Tell, stats: Stats{State: event.Offline, Reason: "connecting", Detail: "no answer yet"}}
	return c
}

// sameClips reports whether another camera would give the model the same as this one.
func (c *camera) sameClips(other *camera) bool {
	a, b := c.source, other.source
	a.Pictures, b.Pictures = nil, nil
	ownClips, ownFrames := c.engine.stages(c.Camera)
	clips, frames := other.engine.stages(other.Camera)
	return a == b && ownFrames == frames && reflect.DeepEqual(ownClips, clips)
}

// lag is how long after its start an event can be known: a clip, the least duration, and the wait
// for the model.
func (c *camera) lag() (lag time.Duration) {
	for _, r := range c.watchlist.Load().Rules {
		lag = max(lag, r.MinDuration)
	}
	return lag + c.engine.Length + 2*time.Second
}

// watch plays one connection after another.
func (c *camera) watch(ctx context.Context) error {
	err := ingest.Watch(ctx, c.source, c.playSession, c.health.connection)
	if err != nil {
		c.health.connection(ingest.Status{State: ingest.Offline, Reason: ingest.Unsupported, Detail: err.Error()})
	}
	return err
}

func (c *camera) ended() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

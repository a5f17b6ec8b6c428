package pipeline

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tubelet/event"
	"tubelet/infer"
	"tubelet/internal/config"
	"tubelet/internal/notify"
	"tubelet/smooth"
)

// Watcher turns the cameras of a configuration into events. Its fields are set before Run.
type Watcher struct {
	// Worker names this process in messages. Default: the host's name.
	Worker string
	// OnEvent, if set, sees each event once it is queued for the stream. Calls do not overlap.
	OnEvent func(event.Event)
	// OnReport, if set, sees each clip once its events are queued. Calls for different cameras overlap.
	OnReport func(camera string, r smooth.Report)
	// Owns, if set, says whether this process may still speak for its cameras. Run then goes on without any.
	Owns func() bool
	// Unwatched, if set, lists cameras that nobody has, for this process to report.
	Unwatched func() []string

	outputs   *Outputs
	scheduler *infer.Scheduler
	lanes     int
	cameras   atomic.Pointer[[]*camera]
	changes   chan change
	finished  chan struct{}
	eventMu   sync.Mutex
}

// NewWatcher returns a watcher for the cameras of cfg.
func NewWatcher(r *Recogniser, cfg config.Config, o *Outputs) *Watcher {
	host, _ := os.Hostname()
	w := &Watcher{
		Worker: cmp.Or(host, "tubelet"), outputs: o, scheduler: infer.NewScheduler(r.Model), lanes: r.Threads,
		changes: make(chan change), finished: make(chan struct{}),
	}
	w.cameras.Store(new(w.newCameras(r, cfg)))
	return w
}

func (w *Watcher) newCameras(r *Recogniser, cfg config.Config) (cameras []*camera) {
	for _, c := range cfg.Cameras {
		cameras = append(cameras, newCamera(w, r, cfg, c))
	}
	return cameras
}

func (w *Watcher) list() []*camera { return *w.cameras.Load() }

func (w *Watcher) owns() bool { return w.Owns == nil || w.Owns() }

// Run watches until every source has ended or ctx does. A source that fails does not stop the
// others; its error is among those returned.
func (w *Watcher) Run(ctx context.Context) error {
	defer close(w.finished)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go w.scheduler.Run(ctx, w.lanes)
	go w.chores(ctx)

	var errs []error
	ended, running, stay := make(chan error), 0, w.Owns != nil
	start := func(c *camera) {
		running++
		ctx, stop := context.WithCancelCause(ctx)
		c.stop = stop
		go func() {
			defer stop(nil)
			var err error
			if c.source.Live() {
				err = c.watch(ctx)
			} else if ctx.Err() == nil {
				err = c.playFile(ctx)
			}
			close(c.done)
			ended <- err
		}()
	}
	var files []*camera // that wait for their turn
	for _, c := range w.list() {
		if !c.source.Live() {
			files = append(files, c)
		} else {
			start(c)
		}
	}
	for most, done := running+2*w.lanes, ctx.Done(); running+len(files) > 0 || stay; {
		for ; len(files) > 0 && (running < most || ctx.Err() != nil); files = files[1:] {
			start(files[0])
		}
		select {
		case err := <-ended:
			if running--; err != nil {
				errs = append(errs, err)
			}
		case c := <-w.changes:
			for _, camera := range w.apply(c) {
				start(camera)
			}
			close(c.done)
			stay = done != nil
		case <-done:
			done, stay = nil, false
		}
	}
	return errors.Join(errs...)
}

type change struct {
	cameras []*camera
	reason  event.Reason
	done    chan struct{}
}

// Apply changes the live cameras to those of cfg. One that stays as it was goes on, with any new
// actions. The open events of others end for the given reason before it returns. The recogniser must
// share the first one's model.
func (w *Watcher) Apply(r *Recogniser, cfg config.Config, reason event.Reason) {
	c := change{slices.DeleteFunc(w.newCameras(r, cfg), func(c *camera) bool { return !c.source.Live() }), reason, make(chan struct{})}
	select {
	case w.changes <- c:
		<-c.done
	case <-w.finished:
	}
}

// apply returns the cameras to start.
func (w *Watcher) apply(c change) (fresh []*camera) {
	var stopping []*camera
	fresh = slices.Clone(c.cameras)
	for _, old := range w.list() {
		if !old.source.Live() {
			continue
		}
		i := slices.IndexFunc(c.cameras, func(next *camera) bool { return next.Name == old.Name })
		if i >= 0 && old.sameClips(c.cameras[i]) && !old.ended() {
			old.watchlist.Store(c.cameras[i].watchlist.Load())
			c.cameras[i], fresh[i] = old, nil
			continue
		}
		old.stop(stopped(c.reason))
		stopping = append(stopping, old)
	}
	for _, old := range stopping {
		if <-old.done; c.reason == event.ReasonReload && !slices.ContainsFunc(c.cameras, func(next *camera) bool { return next.Name == old.Name }) {
			w.Tell(event.Status{Camera: old.Name, State: event.Offline, Reason: "removed", Detail: "it is no longer in the configuration"})
		}
	}
	w.cameras.Store(&c.cameras)
	return slices.DeleteFunc(fresh, func(c *camera) bool { return c == nil })
}

// chores sends heartbeats, and notices of outages.
func (w *Watcher) chores(ctx context.Context) {
	for beats, seconds := time.Tick(event.HeartbeatInterval), time.Tick(time.Second); ; {
		select {
		case now := <-beats:
			beat := event.Heartbeat{Worker: w.Worker, At: now, Cameras: map[string]event.State{}}
			for name, stats := range w.Report().Cameras {
				beat.Cameras[name] = stats.State
			}
			w.outputs.Publisher.Heartbeat(beat)
		case <-seconds:
			parts := w.Report().parts()
			w.outputs.notify(func(n *notify.Notifier) { n.Review(parts) })
		case <-ctx.Done():
			return
		}
	}
}

func (w *Watcher) emit(e event.Event) {
	if err := w.outputs.Publisher.Event(e); err != nil {
		w.outputs.log.Error("an event was refused", "camera", e.Camera, "error", err)
		return
	}
	w.outputs.notify(func(n *notify.Notifier) { n.Event(e) })
	if w.OnEvent != nil {
		w.eventMu.Lock()
		defer w.eventMu.Unlock()
		w.OnEvent(e)
	}
}

// Tell publishes a camera's status.
func (w *Watcher) Tell(s event.Status) {
	if !w.owns() {
		return
	}
	s.Worker, s.At = w.Worker, time.Now()
	level := slog.LevelWarn
	if s.State == event.Online {
		level = slog.LevelInfo
	}
	w.outputs.log.Log(context.Background(), level, "camera "+string(s.State), "camera", s.Camera, "reason", s.Reason, "detail", s.Detail)
	if err := w.outputs.Publisher.Status(s); err != nil {
		w.outputs.log.Error("a status was refused", "camera", s.Camera, "error", err)
	}
}

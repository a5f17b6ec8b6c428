package pipeline

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"sync"
	"time"

	"tubelet/internal/config"
	"tubelet/internal/notify"
	"tubelet/internal/web"
	"tubelet/publish"
)

// Watcher turns the cameras of a configuration into events.
type Watcher struct {
	recogniser *Recogniser
	cfg        config.Config
	outputs    *Outputs
	log        *slog.Logger
	worker     string
	cameras    []*camera

	// OnEvent, if set, sees each event once it is queued for the stream. Calls do not overlap.
	OnEvent func(publish.Event)
	eventMu sync.Mutex
}

// NewWatcher returns a watcher for the cameras of cfg.
func NewWatcher(r *Recogniser, cfg config.Config, o *Outputs) *Watcher {
	host, _ := os.Hostname()
	w := &Watcher{recogniser: r, cfg: cfg, outputs: o, log: o.log, worker: cmp.Or(host, "tubelet")}
	for _, c := range cfg.Cameras {
		w.cameras = append(w.cameras, newCamera(w, c))
	}
	return w
}

// Run watches until every source has ended or ctx does. A source that fails does not stop the
// others; its error is among those returned.
func (w *Watcher) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	e := w.recogniser.start(ctx, w.cfg)
	go w.beat(ctx)
	go w.outputs.notifier.WatchOutages(ctx, func() []notify.Part { return w.Report().parts() })
	if server := w.outputs.Web; server != nil {
		dir := ""
		if w.outputs.store != nil {
			dir = w.outputs.store.Dir
		}
		server.Serve(dir, func() web.Health { return w.Report() })
	}

	var wg sync.WaitGroup
	errs, files := make([]error, len(w.cameras)), make(chan struct{}, 2*e.Threads)
	for i, c := range w.cameras {
		if c.source.Live() {
			wg.Go(func() { errs[i] = c.watch(ctx, e) })
		}
	}
	for i, c := range w.cameras {
		if !c.source.Live() && ctx.Err() == nil {
			files <- struct{}{}
			wg.Go(func() {
				errs[i] = c.playFile(ctx, e)
				<-files
			})
		}
	}
	wg.Wait()
	return errors.Join(errs...)
}

func (w *Watcher) beat(ctx context.Context) {
	for tick := time.Tick(publish.HeartbeatInterval); ; {
		select {
		case now := <-tick:
			beat := publish.Heartbeat{Worker: w.worker, At: now, Cameras: map[string]publish.State{}}
			for name, stats := range w.Report().Cameras {
				beat.Cameras[name] = stats.State
			}
			w.outputs.Publisher.Heartbeat(beat)
		case <-ctx.Done():
			return
		}
	}
}

func (w *Watcher) emit(e publish.Event) {
	if err := w.outputs.Publisher.Event(e); err != nil {
		w.log.Error("an event was refused", "camera", e.Camera, "error", err)
		return
	}
	w.outputs.notifier.Event(e)
	if w.OnEvent != nil {
		w.eventMu.Lock()
		defer w.eventMu.Unlock()
		w.OnEvent(e)
	}
}

func (w *Watcher) status(s publish.Status) {
	s.Worker, s.At = w.worker, time.Now()
	level := slog.LevelWarn
	if s.State == publish.Online {
		level = slog.LevelInfo
	}
	w.log.Log(context.Background(), level, "camera "+string(s.State), "camera", s.Camera, "reason", s.Reason, "detail", s.Detail)
	if err := w.outputs.Publisher.Status(s); err != nil {
		w.log.Error("a status was refused", "camera", s.Camera, "error", err)
	}
}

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
	"tubelet/publish"
)

// Watcher turns the cameras of a configuration into events.
type Watcher struct {
	recogniser *Recogniser
	cfg        config.Config
	publisher  *publish.Publisher
	log        *slog.Logger
	worker     string
	cameras    []*camera

	// OnEvent, if set, sees each event once it is queued for the stream. Calls do not overlap.
	OnEvent func(publish.Event)
	eventMu sync.Mutex
}

// NewWatcher returns a watcher for cameras that Sources has accepted.
func NewWatcher(r *Recogniser, cfg config.Config, p *publish.Publisher, log *slog.Logger) *Watcher {
	host, _ := os.Hostname()
	w := &Watcher{recogniser: r, cfg: cfg, publisher: p, log: log, worker: cmp.Or(host, "tubelet")}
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
				errs[i] = c.play(ctx, e, fileDecoder(ctx, c.URL))
				<-files
			})
		}
	}
	wg.Wait()
	return errors.Join(errs...)
}

// Stats returns the counts of each camera, in the configuration's order.
func (w *Watcher) Stats() []Stats {
	stats := make([]Stats, len(w.cameras))
	for i, c := range w.cameras {
		stats[i] = c.health.snapshot()
	}
	return stats
}

func (w *Watcher) beat(ctx context.Context) {
	for tick := time.Tick(publish.HeartbeatInterval); ; {
		select {
		case now := <-tick:
			beat := publish.Heartbeat{Worker: w.worker, At: now, Cameras: map[string]publish.State{}}
			for _, c := range w.cameras {
				if c.source.Live() {
					beat.Cameras[c.Name] = c.health.snapshot().State
				}
			}
			w.publisher.Heartbeat(beat)
		case <-ctx.Done():
			return
		}
	}
}

func (w *Watcher) emit(e publish.Event) {
	if err := w.publisher.Event(e); err != nil {
		w.log.Error("an event was refused", "camera", e.Camera, "error", err)
		return
	}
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
	if err := w.publisher.Status(s); err != nil {
		w.log.Error("a status was refused", "camera", s.Camera, "error", err)
	}
}

package site

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"tubelet/event"
	"tubelet/internal/cluster"
	"tubelet/internal/config"
)

// camerasPerThread is the default capacity: what an AVX2 core holds with people filling the pictures.
const camerasPerThread = 5

// worker is a site's part in a cluster. It implements cluster.Handler, by requests to the owner.
type worker struct {
	site    *Site
	config  config.Config           // with which it joined
	session atomic.Pointer[session] // nil while it is not connected
	offered atomic.Pointer[cluster.Config]
	taken   chan string // cameras whose last owner may have left events open

	life  context.Context
	stop  context.CancelFunc
	start func() // takes part from now on; later calls do nothing
	tasks sync.WaitGroup

	// Only Describe uses these.
	busy     time.Duration // of the model, when the load was last measured
	measured time.Time
	load     float64
}

// newWorker takes a session, or nil to open one itself.
func newWorker(s *Site, cfg config.Config, first *session) *worker {
	w := &worker{site: s, config: cfg, taken: make(chan string, 4096), measured: time.Now()}
	w.session.Store(first)
	w.offered.Store(new(cluster.Config))
	w.life, w.stop = context.WithCancel(context.Background())
	w.start = sync.OnceFunc(func() {
		w.tasks.Go(w.run)
		w.tasks.Go(w.sweep)
	})
	return w
}

// leave frees the worker's cameras, which the owner must have stopped.
func (w *worker) leave() {
	w.stop()
	w.tasks.Wait()
}

func (w *worker) close() { w.session.Swap(nil).close() }

// run joins again whenever the buckets are lost.
func (w *worker) run() {
	for w.life.Err() == nil {
		if err := w.join(); err != nil {
			w.site.log.Warn("cannot join the cluster; trying again", "error", err)
			select {
			case <-time.After(2 * time.Second):
			case <-w.life.Done():
			}
			continue
		}
		if err := w.session.Load().member.Run(w.life, w); err != nil {
			w.site.log.Error("joining the cluster again", "error", err)
			w.close()
		}
	}
}

// join makes sure of a session, which has this machine's configuration unless it has a newer one.
func (w *worker) join() error {
	s := w.session.Load()
	if s == nil {
		var err error
		s, err = openSession(w.life, w.config, w.site.log)
		if err != nil {
			return err
		}
		w.session.Store(s)
	}
	if offer := w.offered.Load(); offer.Text != "" {
		if _, err := s.Publish(w.life, *offer); err != nil {
			w.close()
			return err
		}
	}
	if store := w.site.Evidence(); store != nil {
		evidence := s.bulk.NewEvidence(store.Dir, w.config.Evidence.MaxAge, w.config.Evidence.MaxBytes)
		s.evidence.Store(evidence)
		store.OnFile(evidence.Add)
	}
	return nil
}

// publish offers a configuration once, so that a change to this machine's own settings undoes no other's to the cluster.
func (w *worker) publish(offer cluster.Config) error {
	if offer.Text == "" {
		w.offered.Store(&offer)
	}
	if offer.Same(*w.offered.Load()) {
		return nil
	}
	s := w.session.Load()
	if s == nil {
		return errors.New("cannot publish the configuration, as the cluster is away; save it again once NATS is well")
	}
	inForce, err := s.Publish(w.site.life, offer)
	if err != nil {
		return fmt.Errorf("cannot publish the configuration: %w; save it again once NATS is well", err)
	}
	w.offered.Store(&offer)
	if !inForce {
		w.site.log.Warn("the cluster's configuration is newer than this file, and stays; a change to the file replaces it", "file", w.site.options.File)
	}
	return nil
}

func (w *worker) owns() bool {
	s := w.session.Load()
	return s != nil && s.member.Owns()
}

// status is empty until the worker has seen the cluster.
func (w *worker) status() *cluster.Status {
	if s := w.session.Load(); s != nil && s.member.Status() != nil {
		return s.member.Status()
	}
	return &cluster.Status{Cluster: w.config.Cluster, Workers: []cluster.WorkerStatus{}, Unwatched: []string{}}
}

// fault says why the worker can watch nothing, if so.
func (w *worker) fault() string {
	switch {
	case !w.owns():
		return "this worker has no lease, so it watches no camera; check that NATS has a leader"
	case !w.status().Configured:
		return "it has no configuration, so no camera is watched; start the worker that has the file"
	}
	return ""
}

func (w *worker) soundElsewhere(state *State) (cameras []string) {
	for _, other := range w.status().Workers {
		for _, name := range other.Cameras {
			if state.Cameras[name] == nil && other.Troubled[name] == "" && other.Name != w.site.Worker() {
				cameras = append(cameras, name)
			}
		}
	}
	return cameras
}

func (w *worker) sharedEvidence(ctx context.Context, name string) ([]byte, error) {
	s := w.session.Load()
	if s == nil || s.evidence.Load() == nil {
		return nil, errors.ErrUnsupported
	}
	return s.evidence.Load().Get(ctx, name)
}

// Describe implements cluster.Handler.
func (w *worker) Describe() cluster.Worker {
	state := w.site.State()
	report := w.site.Report()
	if elapsed := time.Since(w.measured); elapsed > 5*time.Second {
		w.load = float64(100*max(report.Busy-w.busy, 0)/elapsed) / 100
		w.busy = report.Busy
		w.measured = time.Now()
	}
	d := cluster.Worker{
		Name: w.site.Worker(), Capacity: cmp.Or(w.site.options.Capacity, camerasPerThread*state.Engine.Lanes), Load: w.load,
		Console: state.ConsoleURL, Fault: state.share.refusal, Troubled: map[string]string{},
	}
	for name, h := range report.Cameras {
		if h.State != event.Online {
			d.Troubled[name] = h.Reason
		}
	}
	return d
}

// Configure implements cluster.Handler.
func (w *worker) Configure(c cluster.Config) (cameras []string, ok bool) {
	files, fetchErr := w.fetch(c)
	if err := w.site.request(w.life, func() { w.site.setShared(c, files, fetchErr) }); err != nil {
		return nil, false
	}
	state := w.site.State()
	for _, camera := range state.Config.Cameras {
		cameras = append(cameras, camera.Name)
	}
	return cameras, state.share.refusal == ""
}

func (w *worker) fetch(c cluster.Config) (*sharedFiles, error) {
	files := &sharedFiles{text: c.Text, taught: map[string]string{}}
	for name, sum := range c.Taught {
		path, err := w.session.Load().Fetch(w.life, sum, filepath.Join(w.site.State().DataDir, "taught"))
		if err != nil {
			return nil, err
		}
		files.taught[name] = path
	}
	return files, nil
}

// Watch implements cluster.Handler. If the worker is leaving, the owner has stopped its cameras already.
func (w *worker) Watch(cameras []string) {
	before := w.site.State().share
	if err := w.site.request(w.life, func() { w.site.setAssigned(cameras) }); err != nil {
		return
	}
	for _, camera := range cameras {
		if !before.assigned(camera) {
			w.retake(camera)
		}
	}
}

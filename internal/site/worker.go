package site

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"tubelet/event"
	"tubelet/internal/cluster"
	"tubelet/internal/config"
	"tubelet/internal/pipeline"
	"tubelet/publish"
)

// camerasPerThread is the default capacity: what an AVX2 core holds with people filling the pictures.
const camerasPerThread = 5

// worker is a run's part in a cluster. It implements cluster.Handler.
type worker struct {
	*cluster.Cluster
	run      *run
	member   *cluster.Member
	lost     chan struct{}     // closed if the buckets are
	bulk     *cluster.Cluster  // on a connection of its own, so that clips do not delay the lease
	evidence *cluster.Evidence // nil if none is kept
	taken    chan string       // cameras whose last owner may have left events open

	configuring sync.Mutex

	// These are guarded by the run's mutex.
	site    cluster.Config // the newest that the cluster has brought
	cameras []string       // sorted
	fault   string

	busy     time.Duration // of the model, when it was last described
	measured time.Time
	load     float64
}

func (r *run) join(ctx context.Context, cfg config.Config) (w *worker, err error) {
	options, err := pipeline.PublishOptions(cfg, r.Log)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, r.end)()
	open := func() (*cluster.Cluster, error) {
		js, err := publish.Connect(r.life, options)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(r.life, js.Conn().Close)
		return cluster.Open(ctx, js, cfg.Cluster, cfg.NATS.Replicas, r.Log)
	}
	w = &worker{run: r, taken: make(chan string, 4096), lost: make(chan struct{}), measured: time.Now()}
	if w.Cluster, err = open(); err != nil {
		return nil, err
	}
	w.member = w.NewMember()
	w.bulk, err = open()
	return w, err
}

// start takes part until leave is called.
func (w *worker) start() (leave func()) {
	r := w.run
	r.watcher.Owns, r.watcher.Unwatched = w.member.Owns, w.unwatched
	if store := r.outputs.Evidence; store != nil {
		w.evidence = w.bulk.NewEvidence(store.Dir, r.own.Evidence.MaxAge, r.own.Evidence.MaxBytes)
		earlier, _ := os.ReadDir(store.Dir)
		store.OnFile = w.evidence.Add
		r.tasks.Go(func() { w.evidence.Run(r.life, earlier) })
	}
	ctx, stop := context.WithCancel(r.life)
	r.tasks.Go(func() { w.sweep(ctx) })
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := w.member.Run(ctx, w); err != nil {
			r.Log.Error("joining the cluster again", "error", err)
			close(w.lost)
		}
	}()
	return func() { stop(); <-done }
}

func (w *worker) has(camera string) bool {
	w.run.mu.Lock()
	defer w.run.mu.Unlock()
	_, has := slices.BinarySearch(w.cameras, camera)
	return has
}

// Describe implements cluster.Handler.
func (w *worker) Describe() cluster.Worker {
	r, report := w.run, w.run.watcher.Report()
	if elapsed := time.Since(w.measured); elapsed > 5*time.Second {
		w.load, w.busy, w.measured = float64(100*(report.Busy-w.busy)/elapsed)/100, report.Busy, time.Now()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	d := cluster.Worker{
		Name: r.watcher.Worker, Capacity: cmp.Or(r.Capacity, camerasPerThread*r.own.recogniser.Threads), Load: w.load,
		Fault: w.fault, Troubled: map[string]string{},
	}
	if r.outputs.Web != nil {
		d.Console = r.outputs.Web.URL
	}
	for name, s := range report.Cameras {
		if s.State != event.Online {
			d.Troubled[name] = s.Reason
		}
	}
	return d
}

// Watch implements cluster.Handler.
func (w *worker) Watch(cameras []string) {
	r := w.run
	r.changing.Lock()
	defer r.changing.Unlock()
	r.mu.Lock()
	before, p := w.cameras, r.active
	w.cameras = cameras
	r.mu.Unlock()
	r.Log.Info("this worker's share has changed", "cameras", len(cameras))
	r.watcher.Apply(p.recogniser, r.share(p.Config), event.ReasonHandover)
	for _, camera := range cameras {
		if _, had := slices.BinarySearch(before, camera); !had {
			w.retake(camera)
		}
	}
}

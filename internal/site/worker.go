package site

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tubelet/ingest"
	"tubelet/internal/cluster"
	"tubelet/internal/config"
	"tubelet/internal/pipeline"
	"tubelet/publish"
)

// camerasPerThread is the default capacity: what an AVX2 core holds with people filling the pictures.
const camerasPerThread = 5

// worker is a run's part in a cluster. It implements cluster.Duties.
type worker struct {
	*cluster.Cluster
	run      *run
	member   *cluster.Member
	evidence *cluster.Evidence // nil if none is kept
	taken    chan string       // cameras whose last owner may have left events open

	superseded bool // the cluster's configuration is newer than this machine's file

	cameras []string // sorted; these two are guarded by the run's mutex
	fault   string

	busy     time.Duration // of the model, when it was last described
	measured time.Time
	load     float64
}

func (r *run) join(ctx context.Context, cfg config.Config) (*worker, error) {
	options, err := pipeline.PublishOptions(cfg, r.Log)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, r.end)()
	js, err := publish.Connect(r.life, options)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(r.life, js.Conn().Close)
	c, err := cluster.Open(ctx, js, cfg.Cluster, cfg.NATS.Replicas, r.Log)
	if err != nil {
		return nil, err
	}
	return &worker{Cluster: c, run: r, member: c.NewMember(), taken: make(chan string, 4096), measured: time.Now()}, nil
}

// publish offers the cluster this machine's file, if that has cameras.
func (w *worker) publish(ctx context.Context, cfg config.Config) (err error) {
	if w.superseded = len(cfg.Cameras) == 0; w.superseded {
		return nil
	}
	site, taught := cluster.Site{}, map[string]string{}
	if site.Text, err = config.Share(w.run.File); err != nil {
		return err
	}
	for _, c := range cfg.Cameras {
		if c.URL == ingest.Browser || strings.HasPrefix(c.URL, "webcam:") || !pipeline.Source(c).Live() {
			return fmt.Errorf("camera %s cannot move between machines; give a cluster only streams", c.Name)
		}
		site.Cameras = append(site.Cameras, c.Name)
	}
	for _, a := range cfg.Actions {
		if a.Taught != "" {
			taught[a.Name] = a.Taught
		}
	}
	for _, path := range append(taughtFiles(cfg), w.run.File) {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(site.Saved) {
			site.Saved = info.ModTime()
		}
	}
	inForce, err := w.Publish(ctx, site, taught)
	if err != nil {
		return fmt.Errorf("cannot publish the configuration: %w; save it again once NATS is well", err)
	}
	if w.superseded = !inForce; w.superseded {
		w.run.Log.Warn("the cluster's configuration is newer than this file, and stays; save the file to replace it", "file", w.run.File)
	}
	return nil
}

// start takes part until leave is called.
func (w *worker) start() (leave func()) {
	r := w.run
	r.watcher.Owns = w.member.Owns
	if store := r.outputs.Evidence; store != nil {
		w.evidence = w.NewEvidence(store.Dir, r.own.Evidence.MaxAge, r.own.Evidence.MaxBytes)
		earlier, _ := os.ReadDir(store.Dir)
		store.OnFile = w.evidence.Add
		r.tasks.Go(func() { w.evidence.Run(r.life, earlier) })
	}
	ctx, stop := context.WithCancel(r.life)
	r.tasks.Go(func() { w.sweep(ctx) })
	done := make(chan struct{})
	go func() {
		defer close(done)
		w.member.Run(ctx, w)
	}()
	return func() { stop(); <-done }
}

func (w *worker) has(camera string) bool {
	w.run.mu.Lock()
	defer w.run.mu.Unlock()
	_, has := slices.BinarySearch(w.cameras, camera)
	return has
}

// Describe implements cluster.Duties.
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
		if s.State != publish.Online {
			d.Troubled[name] = s.Reason
		}
	}
	return d
}

// Configure implements cluster.Duties.
func (w *worker) Configure(site cluster.Site) (cameras []string, ok bool) {
	r := w.run
	p, err := w.plan(site)
	if err == nil {
		r.activate(p)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil {
		w.fault = ""
	} else if w.fault != err.Error() {
		w.fault = r.refuse(err)
	}
	for _, c := range r.active.Cameras {
		cameras = append(cameras, c.Name)
	}
	return cameras, err == nil
}

func (w *worker) plan(site cluster.Site) (plan, error) {
	r := w.run
	r.mu.Lock()
	own, active := r.own, r.active
	r.mu.Unlock()
	cfg, err := config.WithShared(own.Config, site.Text, filepath.Dir(r.File))
	for i := 0; i < len(cfg.Actions) && err == nil; i++ {
		if a := &cfg.Actions[i]; a.Taught != "" {
			a.Taught, err = w.Fetch(r.life, site.Taught[a.Name], filepath.Join(r.outputs.Dir, "taught"))
		}
	}
	if err != nil {
		return plan{}, err
	}
	return r.prepare(r.life, active, cfg)
}

// Watch implements cluster.Duties.
func (w *worker) Watch(cameras []string) {
	r := w.run
	r.changing.Lock()
	defer r.changing.Unlock()
	r.mu.Lock()
	before, p := w.cameras, r.active
	w.cameras = cameras
	r.mu.Unlock()
	r.Log.Info("this worker's share has changed", "cameras", len(cameras))
	r.watcher.Apply(p.recogniser, r.share(p.Config), publish.ReasonHandover)
	for _, camera := range cameras {
		if _, had := slices.BinarySearch(before, camera); !had {
			w.retake(camera)
		}
	}
}

// retake queues a camera in a second, by when an owner that stopped in good order has ended its own events.
func (w *worker) retake(camera string) {
	time.AfterFunc(time.Second, func() {
		select {
		case w.taken <- camera:
		case <-w.run.life.Done():
		}
	})
}

func (w *worker) sweep(ctx context.Context) {
	for {
		select {
		case camera := <-w.taken:
			own := func() bool { return w.has(camera) && w.member.Owns() }
			if w.has(camera) && (w.run.outputs.Publisher.EndLeftOpen(ctx, camera, own) != nil || !own()) {
				w.retake(camera)
			}
		case <-ctx.Done():
			return
		}
	}
}

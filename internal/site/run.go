package site

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"tubelet/event"
	"tubelet/internal/cluster"
	"tubelet/internal/config"
	"tubelet/internal/console"
	"tubelet/internal/feedback"
	"tubelet/internal/homeassistant"
	"tubelet/internal/pipeline"
	"tubelet/smooth"
)

// run is a site on one foundation.
type run struct {
	*Site
	outputs *pipeline.Outputs
	watcher *pipeline.Watcher
	bridge  *homeassistant.Bridge
	worker  *worker // nil on one machine

	requests chan request
	life     context.Context
	end      context.CancelFunc
	tasks    sync.WaitGroup

	changing   sync.Mutex // held through a change, which the cluster may bring too
	stopBridge func()

	mu     sync.Mutex
	own    plan // this machine's configuration
	active plan // in a cluster, with the shared part in its place
	fault  string
}

type request struct {
	config.Edit
	reply chan error
}

// open claims the ports and the data folder before it loads the model, which can take long.
func (s *Site) open(ctx context.Context, p plan) (r *run, err error) {
	r = &run{Site: s, bridge: homeassistant.New(), requests: make(chan request), stopBridge: func() {}}
	r.life, r.end = context.WithCancel(context.WithoutCancel(ctx))
	defer func() {
		if err != nil {
			err = errors.Join(err, r.close())
		}
	}()
	outward := p.Config
	if p.Cluster != "" {
		if r.worker, err = r.join(ctx, p.Config); err != nil {
			return r, err
		}
		outward.NATS.Replicas = r.worker.Replicas
	}
	if r.outputs, err = pipeline.OpenOutputs(ctx, outward, s.Log); err != nil {
		return r, err
	}
	if p.recogniser == nil {
		if p.recogniser, err = pipeline.Load(ctx, p.Config, pipeline.Events, s.Progress); err != nil {
			return r, err
		}
	}
	if r.own = p; r.worker != nil {
		p.Cameras, p.HomeAssistant = nil, config.HomeAssistant{} // until the cluster says
		err = r.worker.publish(ctx, p.offer)
	}
	r.active, r.watcher = p, pipeline.NewWatcher(p.recogniser, p.Config, r.outputs)
	return r, err
}

func (r *run) close() error {
	r.stopBridge()
	var err error
	if r.outputs != nil {
		err = r.outputs.Close()
	}
	if r.worker != nil && r.worker.evidence != nil {
		r.worker.evidence.Flush(3 * time.Second)
	}
	r.end()
	r.tasks.Wait()
	return err
}

// serve returns the plan to go on with, if the foundation has changed.
func (r *run) serve(ctx context.Context) (next *plan, err error) {
	r.watcher.Worker = cmp.Or(r.Worker, r.watcher.Worker)
	r.watcher.OnEvent = func(e event.Event) {
		r.metrics.Event(e)
		r.bridge.Event(e)
		r.OnEvent(e)
	}
	r.watcher.OnReport = func(camera string, report smooth.Report) {
		if r.metrics.Report(report); r.OnReport != nil {
			r.OnReport(camera, report)
		}
	}
	var lost <-chan struct{}
	first, leave := r.active, func() {}
	r.connectBridge(first.Config)
	if r.worker != nil {
		leave, lost = r.worker.start(), r.worker.lost
	}
	if web := r.outputs.Web; web != nil {
		web.Handle((&console.Console{Site: r, Watcher: r.watcher, Outputs: r.outputs, Metrics: r.metrics, Demo: r.Demo}).Handler(r.life))
	}
	r.OnStart(first.Config, first.recogniser, r.outputs, r.watcher)

	watching, stop := context.WithCancelCause(r.life)
	defer stop(nil)
	ended, seen := make(chan error), r.stamp
	go func() { ended <- r.watcher.Run(watching) }()
	for looks := time.Tick(400 * time.Millisecond); next == nil && ctx.Err() == nil; {
		select {
		case <-looks: // a file is read once it has stopped changing
			before := seen
			if seen = r.stampNow(); seen != r.stamp && seen == before && pipeline.Live(r.own.Config) {
				next, _ = r.reload(ctx)
			}
		case request := <-r.requests:
			next, err = r.edit(ctx, request.Edit)
			request.reply <- err
		case <-lost:
			next, r.offered = &r.own, cluster.Config{}
		case err := <-ended:
			return nil, err
		case <-ctx.Done():
		}
	}
	if leave(); ctx.Err() != nil {
		stop(nil)
		return nil, <-ended
	}
	stop(pipeline.Stop(event.ReasonReload))
	return next, <-ended
}

// Edit implements console.Site.
func (r *run) Edit(ctx context.Context, e config.Edit) error {
	request := request{e, make(chan error, 1)}
	select {
	case r.requests <- request:
		return <-request.reply
	case <-ctx.Done():
		return ctx.Err()
	case <-r.life.Done():
		return errors.New("this run is ending; try again")
	}
}

// Present implements console.Site.
func (r *run) Present() console.Present {
	r.mu.Lock()
	defer r.mu.Unlock()
	folder, _ := filepath.Abs(cmp.Or(r.active.Examples, filepath.Join(r.outputs.Dir, "examples")))
	p := console.Present{
		Config: r.active.Config, Own: r.own.Config, Recogniser: r.active.recogniser, Fault: r.fault, Broker: r.bridge.Fault(),
		SavesCameras: r.saves(false), SavesActions: r.saves(true), Examples: feedback.Folder(folder),
	}
	if r.worker != nil {
		p.Cluster, p.Fault = r.worker.member.Status(), cmp.Or(p.Fault, r.worker.fault)
	}
	return p
}

// Shared implements console.Site.
func (r *run) Shared(ctx context.Context, name string) ([]byte, error) {
	if r.worker == nil || r.worker.evidence == nil {
		return nil, errors.ErrUnsupported
	}
	return r.worker.evidence.Get(ctx, name)
}

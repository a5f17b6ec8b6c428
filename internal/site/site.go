// Package site runs the cameras of a configuration with all that goes round them, and follows changes to it.
//
// One goroutine owns the running state. The file, the console and the cluster send it requests, and everything
// else reads the State that it publishes after each. So no reader waits, whatever the owner is busy with.
package site

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"sync"
	"sync/atomic"

	"tubelet/event"
	"tubelet/infer/models"
	"tubelet/internal/config"
	"tubelet/internal/homeassistant"
	"tubelet/internal/setup"
	"tubelet/internal/sink"
	"tubelet/smooth"
	"tubelet/watch"
)

// Options says how to run a site. Only Log is required.
type Options struct {
	// Load reads the configuration again, with the command line's changes. File is its file, if any.
	Load func() (config.Config, error)
	File string
	// OwnCameras and OwnActions say that the command line replaces those of the file.
	OwnCameras, OwnActions bool
	// Worker names this process. Default: the host's name.
	Worker string
	// Capacity is how many cameras it takes in a cluster. Default: by its threads.
	Capacity int

	Log      *slog.Logger
	Progress io.Writer
	// OpenModel defaults to models.Open.
	OpenModel func(context.Context, models.Options) (models.Model, error)
	Console   Console

	// OnStart is called at the start, and again after a change to the model or to an address.
	OnStart func(*Site)
	// Print gets each event once it is in the outbox. It may wait: live cameras then go on without it.
	Print func(event.Event)
	// OnClip gets each clip on its camera's goroutine, so it must not wait.
	OnClip func(camera string, r smooth.Report)
}

// Console is what the web server serves.
type Console interface {
	// Handler is asked for once. Its work ends with ctx.
	Handler(context.Context, *Site) http.Handler
	// CountEvent and CountClip feed its metrics.
	CountEvent(event.Event)
	CountClip(smooth.Report)
}

// Site is a run of the program.
type Site struct {
	options  Options
	log      *slog.Logger
	sinks    *sink.Sinks
	bridge   *homeassistant.Bridge
	file     *configFile
	requests chan func()
	state    atomic.Pointer[State]
	// life ends when the site begins to stop.
	life context.Context

	// The rest is the owner's.
	own     *setup.Plan // this machine's configuration
	active  *setup.Plan // in a cluster, with the shared part in its place
	refusal string      // why the changed file is not in force
	outputs outputs
	cameras cameras
	share   share
	fatal   error
}

// Run watches until every source has ended or ctx does. A source that fails does not stop the others; its
// error is among those returned.
func Run(ctx context.Context, cfg config.Config, o Options) error {
	host, _ := os.Hostname()
	o.Worker = cmp.Or(o.Worker, host, "tubelet")
	if o.OpenModel == nil {
		o.OpenModel = models.Open
	}
	life, stop := context.WithCancel(ctx)
	defer stop()
	s := &Site{options: o, log: o.Log, bridge: homeassistant.New(), requests: make(chan func()), life: life}
	s.cameras = newCameras(s)

	s.file = newConfigFile(s, cfg)
	if err := s.open(cfg); err != nil {
		if ctx.Err() != nil {
			err = nil
		}
		return errors.Join(err, s.close())
	}
	s.file.plan = s.own
	var tasks sync.WaitGroup
	tasks.Go(s.report)
	if setup.Live(cfg) {
		tasks.Go(s.file.follow)
	}
	s.serve()
	stop()
	tasks.Wait()
	return errors.Join(s.fatal, s.close())
}

// open claims the ports and the data folder before it loads the model, which can take long.
func (s *Site) open(cfg config.Config) error {
	offer, err := s.offerOf(cfg)
	if err != nil {
		return err
	}
	if err := s.openOutputs(cfg); err != nil {
		return err
	}
	engine, err := s.openEngine(cfg)
	if err != nil {
		return err
	}
	s.own, err = setup.NewPlan(cfg, engine, nil)
	if err != nil {
		engine.Close()
		return err
	}
	if s.outputs.worker != nil {
		if err := s.outputs.worker.publish(offer); err != nil {
			return err
		}
	}
	plan, err := s.withShare(s.own)
	if err != nil {
		return err
	}
	s.activate(plan, true)
	s.cameras.playFiles(s.active)
	return nil
}

func (s *Site) openEngine(cfg config.Config) (*watch.Engine, error) {
	model, err := s.options.OpenModel(s.life, setup.Model(cfg, s.options.Progress))
	if err != nil {
		return nil, err
	}
	return watch.NewEngine(model, cfg.Threads), nil
}

// serve is the owner's loop.
func (s *Site) serve() {
	// A site that has been changed may be changed again, so it outlasts its cameras.
	stays := s.own.Config.Cluster != ""
	for s.fatal == nil && (stays || !s.cameras.allEnded()) {
		select {
		case request := <-s.requests:
			request()
			stays = true
		case <-s.cameras.ended:
		case <-s.life.Done():
			return
		}
	}
}

var errStopping = errors.New("this run is ending; try again")

// request has the owner do something, and returns once the State shows the result. It does nothing if ctx
// ends first.
func (s *Site) request(ctx context.Context, do func()) error {
	done := make(chan struct{})
	request := func() {
		defer close(done)
		do()
		s.publishState()
	}
	select {
	case s.requests <- request:
		<-done
		return nil
	case <-ctx.Done():
		return errStopping
	}
}

func (s *Site) close() error {
	reason := event.ReasonShutdown
	if s.outputs.worker != nil {
		reason = event.ReasonHandover
	}
	err := s.cameras.close(reason)
	if s.own != nil {
		s.own.Engine.Close()
	}
	return errors.Join(err, s.closeOutputs())
}

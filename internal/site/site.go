// Package site runs the cameras of a configuration with all that goes round them, and follows changes to it.
package site

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"
	"time"

	"tubelet/event"
	"tubelet/internal/cluster"
	"tubelet/internal/config"
	"tubelet/internal/console"
	"tubelet/internal/pipeline"
	"tubelet/internal/wholefile"
	"tubelet/smooth"
)

// Site is a run of the program.
type Site struct {
	// Load reads the configuration, with the command line's changes. File is its file, if any.
	Load func() (config.Config, error)
	File string
	// OwnCameras and OwnActions say that the command line replaces those of the file.
	OwnCameras, OwnActions bool
	// Worker names this process, and Capacity is how many cameras it takes in a cluster; 0 goes by its threads.
	Worker   string
	Capacity int
	Demo     bool

	Log      *slog.Logger
	Progress io.Writer
	// OnStart is called before cameras are watched: at first, and after any change to the outputs or the model.
	OnStart  func(config.Config, *pipeline.Recogniser, *pipeline.Outputs, *pipeline.Watcher)
	OnEvent  func(event.Event)
	OnReport func(camera string, r smooth.Report)

	metrics *console.Metrics
	edits   []config.Edit  // those that no file holds
	offered cluster.Config // what was last offered to the cluster
	taught  []string
	stamp   string // of the files that were last loaded
}

// plan is a configuration and, once it is loaded, its model.
type plan struct {
	config.Config
	recogniser *pipeline.Recogniser
	offer      cluster.Config
}

// foundation is the settings that cannot change under running cameras.
type foundation struct {
	data     string
	nats     config.NATS
	web      config.Web
	evidence config.Evidence
	model    modelSettings
}

type modelSettings struct {
	name, granularity, precision, kernels string
	threads                               int
}

func foundationOf(c config.Config) foundation {
	return foundation{c.Data, c.NATS, c.Web, c.Evidence, modelSettings{c.Model, c.Granularity, c.Precision, c.Kernels, c.Threads}}
}

// Run watches until every source has ended or ctx does.
func (s *Site) Run(ctx context.Context, cfg config.Config) error {
	s.metrics, s.stamp = console.NewMetrics(), s.stampNow()
	s.follow(cfg)
	offer, err := s.offer(cfg)
	if err != nil {
		return err
	}
	var good *plan
	for next, fault := (&plan{Config: cfg, offer: offer}), ""; ; {
		run, err := s.open(ctx, *next)
		switch {
		case err != nil && ctx.Err() != nil:
			return nil
		case err != nil && good == next && cfg.Cluster != "":
			s.Log.Warn("cannot join the cluster; trying again", "error", err)
			time.Sleep(2 * time.Second)
			continue
		case err != nil && (good == nil || good == next):
			return err
		case err != nil:
			next, fault = good, s.refuse(err)
			continue
		}
		run.fault = fault
		good, fault = &run.own, ""
		next, err = run.serve(ctx)
		if err = errors.Join(err, run.close()); next == nil {
			return err
		}
	}
}

func (s *Site) refuse(err error) string {
	s.Log.Error("the changed configuration is refused, and the last good one runs", "error", err)
	return err.Error()
}

// stampNow changes when the configuration's file or a taught one does.
func (s *Site) stampNow() string {
	stamp := wholefile.Stamp(s.File)
	for _, path := range s.taught {
		stamp += wholefile.Stamp(path)
	}
	return stamp
}

// follow has the taught files of a configuration looked at from now on, even if it is refused for want of one.
func (s *Site) follow(cfg config.Config) {
	if files := slices.Compact(taughtFiles(cfg)); !slices.Equal(files, s.taught) {
		s.taught = files
		s.stamp = s.stampNow()
	}
}

func taughtFiles(cfg config.Config) (paths []string) {
	for _, a := range cfg.Actions {
		if a.Taught != "" {
			paths = append(paths, a.Taught)
		}
	}
	return paths
}

// saves reports whether an edit goes to the file.
func (s *Site) saves(ofActions bool) bool {
	return s.File != "" && (ofActions && !s.OwnActions || !ofActions && !s.OwnCameras)
}

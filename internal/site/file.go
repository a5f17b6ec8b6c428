package site

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"tubelet/infer/kernel"
	"tubelet/internal/config"
	"tubelet/internal/setup"
	"tubelet/internal/wholefile"
)

// pollInterval is how often the files are looked at. One is read once it has not changed for that long.
const pollInterval = 400 * time.Millisecond

// configFile follows this machine's configuration: its file, the taught files that it names, and the console's
// edits. It has a goroutine of its own, since preparing a plan can take as long as downloading a model.
type configFile struct {
	site     *Site
	requests chan editRequest

	plan   *setup.Plan   // the last that the owner took
	edits  []config.Edit // those that no file holds
	taught []string
	loaded string // the stamp of the files that were last read
}

type editRequest struct {
	config.Edit
	reply chan error
}

func newConfigFile(s *Site, cfg config.Config) *configFile {
	f := &configFile{site: s, requests: make(chan editRequest), taught: taughtFiles(cfg)}
	f.loaded = f.stamp()
	return f
}

// Edit returns once a change is in force. Nothing is written unless it is sure to be taken.
func (s *Site) Edit(ctx context.Context, e config.Edit) error {
	request := editRequest{e, make(chan error, 1)}
	select {
	case s.file.requests <- request:
		return <-request.reply
	case <-ctx.Done():
		return ctx.Err()
	case <-s.life.Done():
		return errStopping
	}
}

func (f *configFile) follow() {
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	seen := f.loaded
	for {
		select {
		case <-poll.C:
			before := seen
			seen = f.stamp()
			if seen == before && seen != f.loaded && f.site.options.Load != nil {
				_ = f.reload() // it has logged any error
			}
		case request := <-f.requests:
			request.reply <- f.edit(request.Edit)
		case <-f.site.life.Done():
			return
		}
	}
}

// stamp changes when the configuration's file or a taught one does.
func (f *configFile) stamp() string {
	stamp := wholefile.Stamp(f.site.options.File)
	for _, path := range f.taught {
		stamp += wholefile.Stamp(path)
	}
	return stamp
}

// watchTaught has the taught files of a configuration looked at from now on, even if it is refused for want of one.
func (f *configFile) watchTaught(cfg config.Config) {
	if files := taughtFiles(cfg); !slices.Equal(files, f.taught) {
		f.taught = files
		f.loaded = f.stamp()
	}
}

func taughtFiles(cfg config.Config) (paths []string) {
	for _, a := range cfg.Actions {
		if a.Taught != "" {
			paths = append(paths, a.Taught)
		}
	}
	return slices.Compact(paths)
}

// reload applies the files as they are now, and has the State say if they are refused.
func (f *configFile) reload() error {
	err := f.load()
	refusal := ""
	if err != nil && f.site.life.Err() == nil {
		f.site.logRefusal(err)
		refusal = err.Error()
	}
	_ = f.site.request(f.site.life, func() { f.site.refusal = refusal }) // it fails only as the site stops
	return err
}

func (f *configFile) load() error {
	f.loaded = f.stamp()
	cfg, err := f.site.options.Load()
	if err != nil {
		return err
	}
	for _, e := range f.edits {
		edited, err := e.Apply(cfg)
		if err == nil { // the file may no longer have its camera
			cfg = edited
		}
	}
	f.watchTaught(cfg)
	if !setup.Live(cfg) {
		return errors.New("it has no live camera; to watch nothing, stop Tubelet")
	}
	offer, err := f.site.offerOf(cfg)
	if err != nil {
		return err
	}
	if err := f.apply(cfg); err != nil {
		return err
	}
	if w := f.site.State().worker; w != nil {
		return w.publish(offer)
	}
	return nil
}

func (f *configFile) apply(cfg config.Config) error {
	next, err := f.prepare(cfg)
	if err == nil {
		var refusal error
		err = f.site.request(f.site.life, func() { refusal = f.site.setOwn(next) })
		err = errors.Join(err, refusal)
	}
	if err == nil {
		f.plan = next
		return nil
	}
	if next != nil && next.Engine != f.plan.Engine {
		next.Engine.Close()
	}
	level, _ := kernel.ParseLevel(f.plan.Config.Kernels) // opening another model has set its own
	kernel.Use(level)
	return err
}

// prepare does all that can fail before anything is disturbed.
func (f *configFile) prepare(cfg config.Config) (*setup.Plan, error) {
	if err := checkSources(cfg); err != nil {
		return nil, err
	}
	if setup.Model(cfg, nil) == setup.Model(f.plan.Config, nil) {
		return setup.NewPlan(cfg, f.plan.Engine, f.plan)
	}
	engine, err := f.site.openEngine(cfg)
	if err != nil {
		return nil, err
	}
	plan, err := setup.NewPlan(cfg, engine, f.plan)
	if err != nil {
		engine.Close()
		return nil, err
	}
	return plan, nil
}

func checkSources(cfg config.Config) error {
	for _, c := range cfg.Cameras {
		source := setup.Source(c)
		err := source.Check()
		if err == nil && source.Live() && cfg.Cluster == "" { // in a cluster, the file may be on another machine
			err = source.CheckFile()
		}
		if err != nil {
			return fmt.Errorf("camera %s: %w", c.Name, err)
		}
	}
	return nil
}

func (f *configFile) edit(e config.Edit) error {
	if state := f.site.State(); state.worker != nil && !state.worker.offered.Load().Same(state.share.config) {
		return errors.New("the cluster's configuration comes from another worker; make the change on that one")
	}
	cfg, err := e.Apply(f.plan.Config)
	if err != nil {
		return err
	}
	if !f.site.Saves(e.OfActions) {
		if err := f.apply(cfg); err != nil {
			return err
		}
		f.watchTaught(cfg)
		f.edits = append(f.edits, e)
		return nil
	}
	if _, err := f.prepare(cfg); err != nil {
		return err
	}
	if err := e.Save(f.site.options.File); err != nil {
		return err
	}
	return f.reload()
}

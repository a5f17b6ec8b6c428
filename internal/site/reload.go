package site

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"tubelet/event"
	"tubelet/internal/config"
	"tubelet/internal/pipeline"
)

// reload applies the files as they are now. It returns a plan if that takes another foundation.
func (r *run) reload(ctx context.Context) (next *plan, err error) {
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.fault = ""; err != nil {
			r.fault = r.refuse(err)
		}
	}()
	r.stamp = r.stampNow()
	cfg, err := r.Load()
	if err != nil {
		return nil, err
	}
	for _, e := range r.edits {
		if edited, err := e.Apply(cfg); err == nil { // the file may no longer have its camera
			cfg = edited
		}
	}
	if r.follow(cfg); !pipeline.Live(cfg) {
		return nil, errors.New("it has no live camera; to watch nothing, stop Tubelet")
	}
	p, err := r.prepare(ctx, r.own, cfg)
	if err != nil {
		return nil, err
	}
	if p.offer, err = r.offer(cfg); err != nil {
		return nil, err
	}
	if foundationOf(cfg) != foundationOf(r.own.Config) {
		r.Log.Info("the model or an output has changed, so all cameras reconnect")
		return &p, nil
	}
	if r.worker != nil {
		if err := r.worker.publish(ctx, p.offer); err != nil {
			return nil, err
		}
	}
	r.adopt(p)
	r.Log.Info("the configuration has changed")
	return nil, nil
}

// adopt makes a plan on the same foundation this machine's own.
func (r *run) adopt(p plan) {
	r.mu.Lock()
	r.own = p
	r.mu.Unlock()
	if r.worker != nil {
		r.worker.reconfigure()
	} else {
		r.activate(p)
	}
}

// prepare does all that can fail before anything is disturbed.
func (r *run) prepare(ctx context.Context, old plan, cfg config.Config) (p plan, err error) {
	for _, c := range cfg.Cameras {
		source := pipeline.Source(c)
		if err = source.Check(); err == nil && source.Live() && r.worker == nil {
			err = source.CheckFile()
		}
		if err != nil {
			return p, fmt.Errorf("camera %s: %w", c.Name, err)
		}
	}
	if p.Config = cfg; foundationOf(cfg).model == foundationOf(old.Config).model {
		p.recogniser, err = old.recogniser.With(cfg, pipeline.Events)
	} else {
		p.recogniser, err = pipeline.Load(ctx, cfg, pipeline.Events, r.Progress)
	}
	return p, err
}

// activate brings a plan on the same foundation into force.
func (r *run) activate(p plan) {
	r.changing.Lock()
	defer r.changing.Unlock()
	r.mu.Lock()
	old := r.active
	r.active = p
	r.mu.Unlock()
	if !reflect.DeepEqual(p.Notify, old.Notify) {
		r.outputs.Retarget(p.Config)
	}
	r.watcher.Apply(p.recogniser, r.share(p.Config), event.ReasonReload)
	if p.HomeAssistant.Actions, old.HomeAssistant.Actions = nil, nil; !reflect.DeepEqual(p.HomeAssistant, old.HomeAssistant) {
		r.connectBridge(p.Config)
	}
}

// share leaves only the cameras that are this process's to watch.
func (r *run) share(cfg config.Config) config.Config {
	if r.worker != nil {
		cfg.Cameras = slices.DeleteFunc(slices.Clone(cfg.Cameras), func(c config.Camera) bool { return !r.worker.has(c.Name) })
	}
	return cfg
}

// edit writes nothing unless the change is sure to be taken.
func (r *run) edit(ctx context.Context, e config.Edit) (*plan, error) {
	if r.worker != nil && !r.own.offer.Same(r.worker.newest()) {
		return nil, errors.New("the cluster's configuration comes from another worker; make the change on that one")
	}
	cfg, err := e.Apply(r.own.Config)
	if err != nil {
		return nil, err
	}
	p, err := r.prepare(ctx, r.own, cfg)
	if err != nil {
		return nil, err
	}
	if r.saves(e.OfActions) {
		if err := e.Save(r.File); err != nil {
			return nil, err
		}
		return r.reload(ctx)
	}
	r.adopt(p)
	r.follow(cfg)
	r.edits = append(r.edits, e)
	return nil, nil
}

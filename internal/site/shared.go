package site

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"tubelet/ingest"
	"tubelet/internal/cluster"
	"tubelet/internal/config"
	"tubelet/internal/pipeline"
)

// offer is what a machine's file has for the cluster. It is empty if that has no cameras.
func (s *Site) offer(cfg config.Config) (site cluster.Config, err error) {
	if cfg.Cluster == "" || len(cfg.Cameras) == 0 {
		return site, nil
	}
	for _, c := range cfg.Cameras {
		if c.URL == ingest.Browser || strings.HasPrefix(c.URL, "webcam:") || !pipeline.Source(c).Live() {
			return site, fmt.Errorf("camera %s cannot move between machines; give a cluster only streams", c.Name)
		}
		site.Cameras = append(site.Cameras, c.Name)
	}
	site.Text, err = config.Share(s.File)
	for _, a := range cfg.Actions {
		if a.Taught != "" && err == nil {
			err = site.AddTaught(a.Name, a.Taught)
		}
	}
	for _, path := range append(taughtFiles(cfg), s.File) {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(site.Saved) {
			site.Saved = info.ModTime()
		}
	}
	return site, err
}

// publish offers a site once, so that a change to this machine's own settings undoes no other's to the cluster.
func (w *worker) publish(ctx context.Context, site cluster.Config) error {
	if site.Text == "" || site.Same(w.run.offered) {
		return nil
	}
	inForce, err := w.Publish(ctx, site)
	if err != nil {
		return fmt.Errorf("cannot publish the configuration: %w; save it again once NATS is well", err)
	}
	if w.run.offered = site; !inForce {
		w.run.Log.Warn("the cluster's configuration is newer than this file, and stays; a change to the file replaces it", "file", w.run.File)
	}
	return nil
}

// newest is the cluster's site, as far as it is known.
func (w *worker) newest() cluster.Config {
	w.run.mu.Lock()
	defer w.run.mu.Unlock()
	return w.site
}

// reconfigure applies a change to this machine's own settings.
func (w *worker) reconfigure() {
	w.configuring.Lock()
	defer w.configuring.Unlock()
	if site := w.newest(); site.Revision > 0 {
		w.configure(site)
	}
}

// Configure implements cluster.Handler.
func (w *worker) Configure(site cluster.Config) (cameras []string, ok bool) {
	w.configuring.Lock()
	defer w.configuring.Unlock()
	return w.configure(site)
}

func (w *worker) configure(site cluster.Config) (cameras []string, ok bool) {
	r := w.run
	p, err := w.plan(site)
	if err == nil {
		r.activate(p)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if w.site = site; err == nil {
		w.fault = ""
	} else if w.fault != err.Error() {
		w.fault = r.refuse(err)
	}
	for _, c := range r.active.Cameras {
		cameras = append(cameras, c.Name)
	}
	return cameras, err == nil
}

func (w *worker) plan(site cluster.Config) (plan, error) {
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

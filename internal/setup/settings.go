// Package setup turns a configuration into what the stages take.
package setup

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"tubelet/clipper"
	"tubelet/infer/cachefile"
	"tubelet/infer/models"
	"tubelet/ingest"
	"tubelet/internal/config"
	"tubelet/internal/notify"
	"tubelet/internal/web"
	"tubelet/publish"
	"tubelet/tamper"
	"tubelet/watch"
)

// Source is a camera as package ingest takes it.
func Source(c config.Camera) ingest.Source {
	return ingest.Source{
		Name: c.Name, URL: c.URL, User: c.User, Password: c.Password, Transport: c.Transport, Loop: c.Loop, Fingerprint: c.Fingerprint, Timeout: c.Timeout,
	}
}

// Camera is a camera as package watch takes it, but for its actions.
func Camera(cfg config.Config, c config.Camera) watch.Camera {
	camera := watch.Camera{
		Source: Source(c), Length: cfg.Clip.Length, Hop: cfg.Clip.Hop,
		Ignore: c.Ignore, ZonesOnly: c.ZonesOnly, Zoom: cmp.Or(c.Zoom, cfg.Zoom) != config.Off,
		Rotate: c.Rotate, Aspect: c.Aspect, HWAccel: cmp.Or(c.HWAccel, cfg.HWAccel),
	}
	for _, z := range c.Zones {
		camera.Zones = append(camera.Zones, clipper.Zone{Name: z.Name, Area: z.Area})
	}
	for _, kind := range c.IgnoreTamper {
		camera.IgnoreTamper = append(camera.IgnoreTamper, tamper.Kind(kind))
	}
	return camera
}

// Model says which model to open.
func Model(cfg config.Config, progress io.Writer) models.Options {
	return models.Options{
		Name: cfg.Model, Full: cfg.Granularity == "full", Float32: cfg.Precision == "float32",
		Kernels: cfg.Kernels, Threads: cfg.Threads, Cache: cachefile.Dir(cfg.Data), Progress: progress,
	}
}

// Targets are the notify entries as package notify takes them.
func Targets(cfg config.Config) (targets []notify.Target) {
	for _, n := range cfg.Notify {
		targets = append(targets, notify.Target(n))
	}
	return targets
}

// Live reports whether any camera runs in real time, or may be given to this worker.
func Live(cfg config.Config) bool {
	return cfg.Cluster != "" || slices.ContainsFunc(cfg.Cameras, func(c config.Camera) bool { return Source(c).Live() })
}

// NATS says which server to use. It has no data folder.
func NATS(cfg config.Config, log *slog.Logger) publish.Options {
	n := cfg.NATS
	return publish.Options{
		URL: n.URL, Listen: n.Listen, Prefix: n.Prefix, Stream: n.Stream, Replicas: n.Replicas, MaxAge: n.MaxAge, MaxBytes: n.MaxBytes,
		Domain: n.Domain, Creds: n.Creds, Token: n.Token, User: n.User, Password: n.Password, TLS: publish.TLS(n.TLS), Logger: log,
		Shared: cfg.Cluster != "",
	}
}

// DataDir is the data folder. Only a run with live cameras has one.
func DataDir(cfg config.Config) (string, error) {
	if !Live(cfg) {
		return "", nil
	}
	if cfg.Data != "" {
		return cfg.Data, nil
	}
	if state := os.Getenv("XDG_STATE_HOME"); state != "" {
		return filepath.Join(state, "tubelet"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w; name a data folder with --data", err)
	}
	return filepath.Join(home, ".local", "state", "tubelet"), nil
}

// Listen starts the web server. It returns nil if there is to be none.
func Listen(cfg config.Config, log *slog.Logger) (*web.Server, error) {
	if !Live(cfg) || cfg.Web.Listen == config.Off {
		return nil, nil
	}
	server, err := web.Listen(cfg.Web.Listen, web.Options{Token: cfg.Web.Token, URL: cfg.Web.URL})
	if err != nil && cfg.Web == config.Default().Web { // nobody asked for it, so it may not stop the cameras
		log.Warn("events will link to their evidence as files", "error", err)
		return nil, nil
	}
	return server, err
}

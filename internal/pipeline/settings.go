package pipeline

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"tubelet/clipper"
	"tubelet/decode"
	"tubelet/ingest"
	"tubelet/internal/config"
	"tubelet/internal/notify"
	"tubelet/publish"
	"tubelet/video"
)

// Source is a camera as package ingest takes it.
func Source(c config.Camera) ingest.Source {
	return ingest.Source{
		Name: c.Name, URL: c.URL, User: c.User, Password: c.Password, Transport: c.Transport, Loop: c.Loop, Fingerprint: c.Fingerprint, Timeout: c.Timeout,
	}
}

// Clipping says how a camera's frames become clips.
func (r *Recogniser) Clipping(cfg config.Config, c config.Camera) clipper.Options {
	box := func(b config.Box) video.Box { return video.Box{b.Left, b.Top, b.Right, b.Bottom} }
	o := clipper.Options{
		Frames: r.Model.Input().Frames, Size: r.Model.Input().Size, Length: r.Length, Hop: cfg.Clip.Hop,
		ZonesOnly: c.ZonesOnly, Zoom: cmp.Or(c.Zoom, cfg.Zoom) != config.Off, Flow: r.Flow || r.Watchlist(cfg, c).needsFlow(),
	}
	for _, b := range c.Ignore {
		o.Ignore = append(o.Ignore, box(b))
	}
	for _, z := range c.Zones {
		o.Zones = append(o.Zones, clipper.Zone{Name: z.Name, Area: box(z.Area)})
	}
	return o
}

// Decoding adds a camera's settings to a rate and a size.
func Decoding(cfg config.Config, c config.Camera, o decode.Options) decode.Options {
	o.Rotate, o.Aspect, o.HWAccel = c.Rotate, c.Aspect, cmp.Or(c.HWAccel, cfg.HWAccel)
	return o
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

// PublishOptions says where events go. Only a run with live cameras has a data folder.
func PublishOptions(cfg config.Config, log *slog.Logger) (publish.Options, error) {
	n := cfg.NATS
	o := publish.Options{
		URL: n.URL, Listen: n.Listen, Prefix: n.Prefix, Stream: n.Stream, Replicas: n.Replicas, MaxAge: n.MaxAge, MaxBytes: n.MaxBytes,
		Domain: n.Domain, Creds: n.Creds, Token: n.Token, User: n.User, Password: n.Password, TLS: publish.TLS(n.TLS), Logger: log,
		Shared: cfg.Cluster != "",
	}
	if !Live(cfg) {
		return o, nil
	}
	if o.Dir = cfg.Data; o.Dir == "" {
		home, err := os.UserHomeDir()
		state := os.Getenv("XDG_STATE_HOME")
		if err != nil && state == "" {
			return o, fmt.Errorf("%w; name a data folder with --data", err)
		}
		o.Dir = filepath.Join(cmp.Or(state, filepath.Join(home, ".local", "state")), "tubelet")
	}
	return o, nil
}

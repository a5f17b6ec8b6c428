package pipeline

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"tubelet/ingest"
	"tubelet/internal/config"
	"tubelet/publish"
)

// Source is a camera as package ingest takes it.
func Source(c config.Camera) ingest.Source {
	return ingest.Source{Name: c.Name, URL: c.URL, User: c.User, Password: c.Password, Transport: c.Transport, Loop: c.Loop}
}

// Live reports whether any camera runs in real time.
func Live(cfg config.Config) bool {
	return slices.ContainsFunc(cfg.Cameras, func(c config.Camera) bool { return Source(c).Live() })
}

// PublishOptions says where events go. Only a run with live cameras has a data folder.
func PublishOptions(cfg config.Config, log *slog.Logger) (publish.Options, error) {
	n := cfg.NATS
	o := publish.Options{
		URL: n.URL, Listen: n.Listen, Prefix: n.Prefix, Stream: n.Stream, Replicas: n.Replicas, MaxAge: n.MaxAge, MaxBytes: n.MaxBytes,
		Domain: n.Domain, Creds: n.Creds, Token: n.Token, User: n.User, Password: n.Password, TLS: publish.TLS(n.TLS), Logger: log,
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

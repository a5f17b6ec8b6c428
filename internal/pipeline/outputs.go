package pipeline

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"path/filepath"
	"time"

	"tubelet/internal/config"
	"tubelet/internal/evidence"
	"tubelet/internal/notify"
	"tubelet/internal/web"
	"tubelet/publish"
)

// farewell is how long a stop waits for what is still to be delivered.
const farewell = 4 * time.Second

// Outputs is everywhere that events go.
type Outputs struct {
	Publisher *publish.Publisher
	// Web is nil without live cameras, or if it is off.
	Web *web.Server

	notifier *notify.Notifier
	store    *evidence.Store // nil if none is kept
	durable  bool            // what is not delivered waits on disk
	log      *slog.Logger
	stop     context.CancelFunc
}

// OpenOutputs claims the data folder and the ports, and connects to NATS.
func OpenOutputs(ctx context.Context, cfg config.Config, log *slog.Logger) (*Outputs, error) {
	options, err := PublishOptions(cfg, log)
	if err != nil {
		return nil, err
	}
	o := &Outputs{durable: options.Dir != "", log: log}
	if o.Publisher, err = publish.Open(ctx, options); err != nil {
		return nil, err
	}
	notices := ""
	if o.durable {
		notices = filepath.Join(options.Dir, "notices")
	}
	o.notifier = notify.New(Targets(cfg), notices, log)
	ctx, o.stop = context.WithCancel(ctx)
	if o.durable && cfg.Evidence.Keep {
		o.store, err = evidence.Open(ctx, filepath.Join(options.Dir, "evidence"), cfg.Evidence.MaxAge, cfg.Evidence.MaxBytes, log)
	}
	if err == nil && o.durable && cfg.Web.Listen != config.Off {
		o.Web, err = web.Listen(cfg.Web.Listen, web.Options{Token: cfg.Web.Token, URL: cfg.Web.URL})
		if err != nil && cfg.Web == config.Default().Web { // nobody asked for it, so it may not stop the cameras
			log.Warn("events will link to their evidence as files", "error", err)
			err = nil
		}
	}
	if err != nil {
		return nil, errors.Join(err, o.Close())
	}
	return o, nil
}

// link returns the URL of a file of evidence, if there is one.
func (o *Outputs) link(name string) string {
	switch {
	case name == "":
		return ""
	case o.Web != nil:
		return o.Web.EvidenceURL(name)
	}
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(o.store.Dir, name))}).String()
}

// Close delivers what it can in a few seconds. It fails if events are lost by that.
func (o *Outputs) Close() error {
	o.stop()
	ctx, cancel := context.WithTimeout(context.Background(), farewell)
	defer cancel()
	err := o.Publisher.Close(ctx)
	if err != nil && o.durable {
		o.log.Warn(err.Error())
		err = nil
	}
	o.notifier.Close(ctx)
	if o.store != nil {
		o.store.Wait()
	}
	if o.Web != nil {
		err = errors.Join(err, o.Web.Close())
	}
	return err
}

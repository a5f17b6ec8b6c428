package pipeline

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"path/filepath"
	"sync"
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
	// Evidence is nil if none is kept.
	Evidence *evidence.Store
	// Dir is the data folder. Without live cameras there is none, and nothing waits on disk.
	Dir string

	mu       sync.Mutex
	notifier *notify.Notifier
	log      *slog.Logger
	stop     context.CancelFunc
}

// OpenOutputs claims the data folder and the ports, and connects to NATS.
func OpenOutputs(ctx context.Context, cfg config.Config, log *slog.Logger) (*Outputs, error) {
	options, err := PublishOptions(cfg, log)
	if err != nil {
		return nil, err
	}
	o := &Outputs{Dir: options.Dir, log: log}
	if o.Publisher, err = publish.Open(ctx, options); err != nil {
		return nil, err
	}
	o.Retarget(cfg)
	ctx, o.stop = context.WithCancel(ctx)
	if o.Dir != "" && cfg.Evidence.Keep {
		o.Evidence, err = evidence.Open(ctx, filepath.Join(options.Dir, "evidence"), cfg.Evidence.MaxAge, cfg.Evidence.MaxBytes, log)
	}
	if err == nil && o.Dir != "" && cfg.Web.Listen != config.Off {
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

// Retarget sends notices to the targets of another configuration. Those that wait stay with their targets.
func (o *Outputs) Retarget(cfg config.Config) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.notifier != nil {
		now, cancel := context.WithCancel(context.Background())
		cancel()
		o.notifier.Close(now)
	}
	notices := ""
	if o.Dir != "" {
		notices = filepath.Join(o.Dir, "notices")
	}
	o.notifier = notify.New(Targets(cfg), notices, o.log)
}

func (o *Outputs) notify(use func(*notify.Notifier)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	use(o.notifier)
}

// link returns the URL of a file of evidence, if there is one.
func (o *Outputs) link(name string) string {
	switch {
	case name == "":
		return ""
	case o.Web != nil:
		return o.Web.EvidenceURL(name)
	}
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(o.Evidence.Dir, name))}).String()
}

// Close delivers what it can in a few seconds. It fails if events are lost by that.
func (o *Outputs) Close() error {
	o.stop()
	ctx, cancel := context.WithTimeout(context.Background(), farewell)
	defer cancel()
	err := o.Publisher.Close(ctx)
	if err != nil && o.Dir != "" {
		o.log.Warn(err.Error())
		err = nil
	}
	o.notifier.Close(ctx)
	if o.Evidence != nil {
		o.Evidence.Wait()
	}
	if o.Web != nil {
		err = errors.Join(err, o.Web.Close())
	}
	return err
}

package check

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"tubelet/event"
	"tubelet/internal/config"
	"tubelet/internal/setup"
	"tubelet/publish"
)

// deliveryTimeout is how long the server has to take what is sent.
const deliveryTimeout = 4 * time.Second

// outputs opens what run would. If a run is going on, it has the data folder and the ports, and
// only its NATS server is tried.
func outputs(ctx context.Context, cfg config.Config, test *event.Event) Result {
	const part = "NATS and the data folder"
	if !setup.Live(cfg) && cfg.NATS.URL == "" { // try what a live camera would need
		cfg.Cameras = []config.Camera{{Loop: true}}
	}
	detail, err := tryOutputs(ctx, cfg, test)
	if errors.Is(err, publish.ErrFolderInUse) {
		cfg.Cameras = nil
		cfg.NATS.URL = cmp.Or(cfg.NATS.URL, cfg.NATS.Listen)
		detail, err = tryOutputs(ctx, cfg, test)
		detail += "; another tubelet is running on this data folder"
	}
	return result(part, detail, err)
}

func tryOutputs(ctx context.Context, cfg config.Config, test *event.Event) (detail string, err error) {
	quiet := slog.New(slog.DiscardHandler)
	options := setup.NATS(cfg, quiet)
	options.Dir, err = setup.DataDir(cfg)
	if err != nil {
		return "", err
	}
	p, err := publish.Open(ctx, options)
	if err != nil {
		return "", err
	}
	server, listenErr := setup.Listen(cfg, quiet)
	if server != nil {
		listenErr = server.Close()
	}
	health := p.Health()
	err = errors.Join(listenErr, health.Broker, health.Disk)
	detail = "the stream is ready at " + p.URL()
	if err == nil && test != nil {
		end := *test
		end.Type = event.End
		end.Seq = 1
		detail = "sent the test event to " + p.URL()
		err = errors.Join(p.Event(*test), p.Event(end))
	}

	closing, cancel := context.WithTimeout(ctx, deliveryTimeout)
	defer cancel()
	closeErr := p.Close(closing)
	if err == nil && p.Health().Waiting > 0 {
		err = errors.New("the server does not take messages; check the stream's limits and the user's permissions")
	}
	return detail, cmp.Or(err, closeErr)
}

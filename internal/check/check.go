// Package check tries everything that a configuration names, and says what to fix.
package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"time"

	"tubelet/decode"
	"tubelet/internal/config"
	"tubelet/internal/homeassistant"
	"tubelet/internal/notify"
	"tubelet/internal/pipeline"
	"tubelet/publish"
)

// Result is the outcome for one part.
type Result struct {
	Part string `json:"part"`
	OK   bool   `json:"ok"`
	// Detail says what was found or what to fix.
	Detail string `json:"detail"`
}

func result(part, detail string, err error) Result {
	if err != nil {
		detail = err.Error()
	}
	return Result{part, err == nil, detail}
}

// All checks each part in turn. With testEvent it also sends a marked event to NATS and to every
// notify target.
func All(ctx context.Context, cfg config.Config, testEvent bool, progress io.Writer) iter.Seq[Result] {
	var event *publish.Event
	if testEvent {
		now := time.Now().UTC()
		event = &publish.Event{ID: publish.NewID(), Type: publish.Start, At: now, StartedAt: now, Camera: "tubelet-check", Action: "test", Score: 1, Peak: 1, Test: true}
	}
	return func(yield func(Result) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		steps := []func() Result{func() Result { return result("FFmpeg", "found", decode.Find()) }}
		steps = append(steps, cameras(ctx, cfg)...)
		steps = append(steps, func() Result { return model(ctx, cfg, progress) }, func() Result { return outputs(ctx, cfg, event) })
		if h := cfg.HomeAssistant; h.URL != "" {
			steps = append(steps, func() Result {
				return result("Home Assistant", "its broker took the login", homeassistant.Broker{URL: h.URL, User: h.User, Password: h.Password}.Try(ctx))
			})
		}
		for i, t := range pipeline.Targets(cfg) {
			steps = append(steps, func() Result {
				part := fmt.Sprint("notify ", i+1)
				if event == nil {
					return result(part, "not tried; --test-event posts to it", nil)
				}
				return result(part, "took the test event", t.Post(ctx, notify.Started(*event)))
			})
		}
		for _, step := range steps {
			if r := step(); ctx.Err() != nil || !yield(r) {
				return
			}
		}
	}
}

func model(ctx context.Context, cfg config.Config, progress io.Writer) Result {
	r, err := pipeline.Load(ctx, cfg, pipeline.Events, progress)
	if err != nil {
		return result("model", "", err)
	}
	return result("model", fmt.Sprintf("loaded for %d actions, on %s kernels and %d threads", len(r.Actions.Actions), r.Kernels, r.Threads), nil)
}

// outputs opens what run would. If a run is going on, it has the data folder and the ports, and
// only its NATS server is tried.
func outputs(ctx context.Context, cfg config.Config, event *publish.Event) Result {
	const part = "NATS and the data folder"
	quiet, note := slog.New(slog.DiscardHandler), ""
	if !pipeline.Live(cfg) && cfg.NATS.URL == "" { // try what a live camera would need
		cfg.Cameras = []config.Camera{{Loop: true}}
	}
	o, err := pipeline.OpenOutputs(ctx, cfg, quiet)
	if errors.Is(err, publish.ErrFolderInUse) {
		if cfg.Cameras, note = nil, "; another tubelet is running on this data folder"; cfg.NATS.URL == "" {
			cfg.NATS.URL = cfg.NATS.Listen
		}
		o, err = pipeline.OpenOutputs(ctx, cfg, quiet)
	}
	if err != nil {
		return result(part, "", err)
	}
	health, detail := o.Publisher.Health(), "the stream is ready at "+o.Publisher.URL()
	if err = errors.Join(health.Broker, health.Disk); err == nil && event != nil {
		end := *event
		end.Type, end.Seq, detail = publish.End, 1, "sent the test event to "+o.Publisher.URL()
		err = errors.Join(o.Publisher.Event(*event), o.Publisher.Event(end))
	}
	closeErr := o.Close()
	if err == nil && o.Publisher.Health().Waiting > 0 {
		err = errors.New("the server does not take messages; check the stream's limits and the user's permissions")
	}
	if err == nil {
		err = closeErr
	}
	return result(part, detail+note, err)
}

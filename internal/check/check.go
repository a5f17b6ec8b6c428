// Package check tries everything that a configuration names, and says what to fix.
package check

import (
	"context"
	"fmt"
	"io"
	"iter"
	"time"

	"tubelet/decode"
	"tubelet/event"
	"tubelet/internal/config"
	"tubelet/internal/homeassistant"
	"tubelet/internal/notify"
	"tubelet/internal/setup"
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
// notify target, and a ping.
func All(ctx context.Context, cfg config.Config, testEvent bool, progress io.Writer) iter.Seq[Result] {
	var test *event.Event
	if testEvent {
		now := time.Now().UTC()
		test = &event.Event{ID: event.NewID(), Type: event.Start, At: now, StartedAt: now, Camera: "tubelet-check", Action: "test", Score: 1, Peak: 1, Test: true}
	}
	return func(yield func(Result) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		report := func(results ...Result) {
			for _, r := range results {
				if ctx.Err() != nil || !yield(r) {
					cancel()
				}
			}
		}
		pictures := cameras(ctx, cfg)
		report(result("FFmpeg", "found", decode.Find()))
		for _, picture := range pictures {
			report(picture())
		}
		report(model(ctx, cfg, progress)...)
		report(outputs(ctx, cfg, test))
		if h := cfg.HomeAssistant; h.URL != "" {
			broker := homeassistant.Broker{URL: h.URL, User: h.User, Password: h.Password}
			report(result("Home Assistant", "its broker took the login", broker.Try(ctx)))
		}
		for i, t := range setup.Targets(cfg) {
			report(target(ctx, fmt.Sprint("notify ", i+1), t, test))
		}
		if cfg.Ping.URL != "" {
			report(ping(ctx, cfg.Ping.URL, testEvent))
		}
	}
}

func target(ctx context.Context, part string, t notify.Target, test *event.Event) Result {
	if test == nil {
		return result(part, "not tried; --test-event posts to it", nil)
	}
	return result(part, "took the test event", t.Post(ctx, notify.Started(*test)))
}

func ping(ctx context.Context, url string, try bool) Result {
	if !try {
		return result("ping", "not tried; --test-event fetches it", nil)
	}
	return result("ping", "answered", notify.Ping(ctx, url))
}

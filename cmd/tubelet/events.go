package main

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"tubelet/event"
	"tubelet/internal/setup"
	"tubelet/publish"
)

type eventsCommand struct {
	Camera string        `placeholder:"NAME" help:"Only this camera."`
	Action string        `placeholder:"NAME" help:"Only this action."`
	Replay bool          `help:"Print the stored events, and exit."`
	Since  time.Duration `placeholder:"AGE" help:"Replay the events of this long a time, such as 90m."`
	Follow bool          `help:"After a replay, wait for new events."`
	commonFlags
	natsFlags
}

func (c *eventsCommand) Run(ctx context.Context) error {
	cfg, err := c.settings(c.applyNATS)
	if err != nil {
		return err
	}
	options := setup.NATS(cfg, slog.Default())
	filter := publish.Filter{Camera: c.Camera, Action: c.Action, Replay: c.Replay, StopAtEnd: (c.Replay || c.Since != 0) && !c.Follow}
	if c.Since != 0 {
		filter.Replay, filter.Since = false, time.Now().Add(-c.Since.Abs())
	}
	return publish.Follow(ctx, options, filter, func(e event.Event, raw []byte) error {
		if c.JSON { // as it came, with the fields of later releases
			_, err := fmt.Printf("%s\n", raw)
			return err
		}
		return printEvent(e, false)
	})
}

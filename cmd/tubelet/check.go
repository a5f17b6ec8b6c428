package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"tubelet/internal/check"
	"tubelet/internal/terminal"
)

type checkCommand struct {
	TestEvent bool `help:"Also send an event, marked as a test, to NATS and to every notify target."`
	siteFlags
}

func (c *checkCommand) Run(ctx context.Context) error {
	cfg, err := c.site()
	if err != nil {
		return err
	}
	failed := 0
	for r := range check.All(ctx, cfg, c.TestEvent, os.Stderr) {
		verdict := "ok"
		if !r.OK {
			verdict, failed = "FAIL", failed+1
		}
		if c.JSON {
			err = json.NewEncoder(os.Stdout).Encode(r)
		} else {
			_, err = fmt.Printf("%-4s  %s: %s\n", verdict, terminal.Safe(r.Part), terminal.Safe(r.Detail))
		}
		if err != nil {
			return err
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of the checks failed", failed)
	}
	return context.Cause(ctx)
}

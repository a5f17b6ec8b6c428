package main

import (
	"context"
	"errors"
	"log/slog"

	"tubelet/internal/cluster"
	"tubelet/internal/setup"
	"tubelet/publish"
)

type statusCommand struct {
	Cluster string `required:"" placeholder:"NAME" help:"The name that the workers were given."`
	commonFlags
	natsFlags
}

func (c *statusCommand) Run(ctx context.Context) error {
	cfg, err := c.settings(c.applyNATS)
	if err != nil {
		return err
	} else if !cluster.ValidName(c.Cluster) || cfg.NATS.URL == "" {
		return usageError{errClusterFlags}
	}
	options := setup.NATS(cfg, slog.Default())
	js, err := publish.Connect(ctx, options)
	if err != nil {
		return err
	}
	defer js.Conn().Close()
	buckets, err := cluster.Open(ctx, js, c.Cluster, 0, slog.Default())
	if err != nil {
		return err
	}
	status, err := buckets.Look(ctx)
	if err != nil {
		return err
	}
	return printResult(status, c.JSON)
}

var errClusterFlags = errors.New("--cluster takes a name of letters, digits, _ and -, and needs --nats")

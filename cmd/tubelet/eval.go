package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"tubelet/internal/eval"
	"tubelet/internal/pipeline"
)

type evalCommand struct {
	datasetFlags
	HTML string `name:"html" placeholder:"FILE" help:"Also write a page with threshold curves and a timeline for each video."`
	commonFlags
	actionFlags
	cameraFlags
	modelFlags
}

func (c *evalCommand) Run(ctx context.Context) error {
	cfg, err := c.settings(c.applyActions, c.applyCamera, c.applyModel)
	if err != nil {
		return err
	}
	videos, err := c.videos()
	if err != nil {
		return err
	}
	recogniser, err := pipeline.Load(ctx, cfg, pipeline.Events, os.Stderr)
	if err != nil {
		return err
	}
	setup, scored, err := eval.Run(ctx, recogniser, cfg, c.camera, videos, os.Stderr)
	if err != nil {
		return err
	}
	report := setup.Measure(scored)
	if c.JSON {
		err = json.NewEncoder(os.Stdout).Encode(report)
	} else {
		_, err = fmt.Print(report)
	}
	if c.HTML != "" {
		var page bytes.Buffer
		err = errors.Join(err, setup.WritePage(&page, report, scored), os.WriteFile(c.HTML, page.Bytes(), 0o644))
	}
	return err
}

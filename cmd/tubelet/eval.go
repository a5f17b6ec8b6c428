package main

import (
	"bytes"
	"context"
	"errors"
	"os"

	"tubelet/internal/classify"
	"tubelet/internal/eval"
	"tubelet/internal/setup"
)

type evalCommand struct {
	datasetFlags
	HTML  string          `name:"html" placeholder:"FILE" help:"Also write a page with threshold curves and a timeline for each video."`
	Views *classify.Views `placeholder:"CROPSxCLIPS" help:"Give top-1 and top-5 accuracy instead, averaging views as the MgMViT paper does: 1x5 for Kinetics."`
	commonFlags
	actionFlags
	cameraFlags
	modelFlags
}

func (c *evalCommand) Validate() error {
	if c.Views != nil && (c.HTML+c.Camera != "" || c.hasActions()) {
		return errors.New("--views ranks all of the model's classes in the whole picture; leave out --html, --camera and the actions")
	}
	return nil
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
	pipeline, err := c.openPipeline(ctx, cfg, setup.Model(cfg, os.Stderr))
	if err != nil {
		return err
	}
	defer pipeline.Engine.Close()
	if c.Views != nil {
		ranking, err := eval.Rank(ctx, pipeline, *c.Views, videos, os.Stderr)
		if err != nil {
			return err
		}
		return printResult(ranking, c.JSON)
	}
	watched, scored, err := eval.Run(ctx, pipeline, videos, os.Stderr)
	if err != nil {
		return err
	}
	report := watched.Measure(scored)
	err = printResult(report, c.JSON)
	if c.HTML != "" {
		var page bytes.Buffer
		err = errors.Join(err, watched.WritePage(&page, report, scored), os.WriteFile(c.HTML, page.Bytes(), 0o644))
	}
	return err
}

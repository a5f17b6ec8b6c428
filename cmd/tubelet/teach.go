package main

import (
	"context"
	"os"

	"tubelet/decode"
	"tubelet/internal/config"
	"tubelet/internal/dataset"
	"tubelet/internal/setup"
	"tubelet/internal/teach"
)

type datasetFlags struct {
	Dir   string `arg:"" help:"A folder of videos for each action, and one called none for ordinary footage."`
	Times string `placeholder:"FILE" help:"A CSV file with the columns file, start, end and group. Default: the one in the folder, if any."`
}

func (f datasetFlags) videos() ([]dataset.Video, error) {
	videos, err := dataset.Read(f.Dir, f.Times)
	if err != nil {
		return nil, usageError{err}
	}
	return videos, decode.Find()
}

type teachCommand struct {
	datasetFlags
	Out        string `required:"" placeholder:"FILE" help:"Where to write the taught actions, such as yard.safetensors."`
	Temporal   string `placeholder:"NAME" help:"The temporal model: ${temporal}. auto tries them all. Default: change or linear."`
	Variations *int   `placeholder:"N" help:"Altered copies to make of each video. Default: up to 4 while there is under 5 minutes of footage."`
	commonFlags
	cameraFlags
	modelFlags
}

func (c *teachCommand) Run(ctx context.Context) error {
	cfg, err := c.settings(c.applyCamera, c.applyModel, func(cfg *config.Config) error {
		cfg.Actions = nil
		return nil
	})
	if err != nil {
		return err
	}
	videos, err := c.videos()
	if err != nil {
		return err
	}
	lesson := teach.Lesson{Config: cfg, Camera: c.camera, Videos: videos, Temporal: c.Temporal, Variations: c.Variations, Out: c.Out, Log: os.Stderr}
	if err := lesson.Check(); err != nil {
		return usageError{err}
	}
	engine, err := setup.Open(ctx, setup.Model(cfg, os.Stderr))
	if err != nil {
		return err
	}
	defer engine.Close()
	result, err := lesson.Teach(ctx, engine)
	if err != nil {
		return err
	}
	return printResult(result, c.JSON)
}

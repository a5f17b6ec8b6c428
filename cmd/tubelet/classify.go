package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"tubelet/ingest"
	"tubelet/internal/classify"
	"tubelet/internal/config"
	"tubelet/internal/setup"
	"tubelet/internal/terminal"
)

type classifyCommand struct {
	Videos []string `arg:"" name:"video" help:"Video files."`
	Exact  bool     `help:"The published model: float32, centre crop, and 8 frames spread over the video, or for MgMViT 5 clips."`
	commonFlags
	actionFlags
	cameraFlags
	modelFlags
}

func (c *classifyCommand) Run(ctx context.Context) error {
	var sources []ingest.Source
	cfg, err := c.settings(c.applyActions, c.applyCamera, c.applyModel, func(cfg *config.Config) error {
		if c.Exact && (c.Camera != "" || slices.ContainsFunc(cfg.Actions, func(a config.Action) bool { return !a.InWords() || len(a.To)+len(a.Unless) > 0 })) {
			return errors.New("--exact is the published model, which takes only plain words; leave it out")
		}
		for _, video := range c.Videos {
			s := ingest.Source{URL: video}
			sources = append(sources, s)
			if s.Live() {
				return fmt.Errorf("%s is not a file; use tubelet run for streams", s)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := ready(sources); err != nil {
		return err
	}
	options := setup.Model(cfg, os.Stderr)
	options.Rank = true
	options.Exact = c.Exact
	if c.Exact || len(cfg.Actions) > 0 && !cfg.AlsoDefaults {
		cfg.OnlyListed()
	}
	pipeline, err := c.openPipeline(ctx, cfg, options)
	if err != nil {
		return err
	}
	defer pipeline.Engine.Close()
	classifier := classify.Classifier{Pipeline: pipeline, Chosen: len(cfg.Actions)+len(c.camera.Actions) > 0, Exact: c.Exact}
	var failures []error
	for answer, err := range classifier.Each(ctx, c.Videos) {
		if err != nil {
			failures = append(failures, err)
		} else if err := c.print(answer); err != nil {
			return err
		}
	}
	return errors.Join(append(failures, context.Cause(ctx))...)
}

func (c *classifyCommand) print(a classify.Answer) error {
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(a)
	}
	text := terminal.Safe(a.File) + "\n"
	for _, g := range a.Top {
		text += fmt.Sprintf("  %.2f  %s\n", g.Score, terminal.Safe(g.Action))
	}
	_, err := fmt.Print(text)
	return err
}

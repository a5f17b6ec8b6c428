package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"tubelet/ingest"
	"tubelet/internal/config"
	"tubelet/internal/pipeline"
)

type classifyCommand struct {
	Videos []string `arg:"" name:"video" help:"Video files."`
	Exact  bool     `help:"The published model: float32, 8 frames spread over the video, centre crop."`
	commonFlags
	modelFlags
}

func (c *classifyCommand) Run(ctx context.Context) error {
	var sources []ingest.Source
	cfg, err := c.settings(c.applyModel, func(cfg *config.Config) error {
		cfg.Cameras, cfg.Notify = nil, nil
		for _, video := range c.Videos {
			s := ingest.Source{URL: video}
			if sources = append(sources, s); s.Live() {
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
	purpose := pipeline.Ranking
	if c.Exact {
		purpose = pipeline.Exact
	}
	recogniser, err := pipeline.Load(ctx, cfg, purpose, os.Stderr)
	if err != nil {
		return err
	}
	var failures []error
	for answer, err := range recogniser.Classify(ctx, cfg, c.Videos, c.Exact) {
		if err != nil {
			failures = append(failures, err)
		} else if err := c.print(answer); err != nil {
			return err
		}
	}
	return errors.Join(append(failures, context.Cause(ctx))...)
}

func (c *classifyCommand) print(a pipeline.Answer) error {
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(a)
	}
	text := printable(a.File) + "\n"
	for _, g := range a.Top {
		text += fmt.Sprintf("  %.2f  %s\n", g.Score, printable(g.Action))
	}
	_, err := fmt.Print(text)
	return err
}

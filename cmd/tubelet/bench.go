package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"tubelet/decode"
	"tubelet/infer/kernel"
	"tubelet/infer/models"
	"tubelet/internal/bench"
	"tubelet/internal/config"
	"tubelet/internal/setup"
)

type benchCommand struct {
	Video   string        `arg:"" optional:"" help:"Footage like your cameras'. Default: generated figures in a still room."`
	Height  int           `default:"360" help:"The height of the cameras' 16:9 picture."`
	FPS     int           `name:"fps" default:"15" help:"The cameras' frame rate."`
	Codec   string        `default:"h264" enum:"h264,h265" help:"The cameras' codec: h264 or h265."`
	Cameras int           `placeholder:"N" help:"Try only this many."`
	Measure time.Duration `default:"15s" help:"How long each number of cameras is measured for."`
	commonFlags
	actionFlags
	modelFlags
}

func (c *benchCommand) Validate() error {
	if c.Height < 64 || c.Height > 2160 || c.Height%2 != 0 || c.FPS < 4 || c.FPS > 60 || c.Cameras < 0 || c.Cameras > 1000 || c.Measure < 2*time.Second {
		return errors.New("--height is even, from 64 to 2160; --fps is from 4 to 60; --cameras is at most 1000; --measure is at least 2s")
	}
	return nil
}

func (c *benchCommand) Run(ctx context.Context) error {
	cfg, err := c.settings(c.applyActions, c.applyModel, func(cfg *config.Config) error { cfg.Cameras, cfg.Notify = nil, nil; return nil })
	if err != nil {
		return err
	}
	if err := decode.Find(); err != nil {
		return err
	}
	footage, rig := bench.Footage{Video: c.Video, Height: c.Height, FPS: c.FPS, Codec: c.Codec}, bench.Rig{Config: cfg, Measure: c.Measure}
	if rig.Cameras, err = footage.Serve(ctx); err != nil {
		return err
	}
	defer rig.Cameras.Close()
	rig.Model, err = models.Open(ctx, setup.Model(cfg, os.Stderr))
	if err != nil {
		return err
	}
	threads := models.Threads(cfg.Threads)
	fmt.Fprintf(os.Stderr, "Replaying RTSP cameras of %s (%s kernels, %d threads).\n", footage, kernel.Active(), threads)

	holds := func(cameras int) (bool, error) {
		t, err := rig.Try(ctx, cameras)
		if err != nil {
			return false, err
		}
		return t.Held, c.print(t)
	}
	if c.Cameras > 0 {
		_, err := holds(c.Cameras)
		return err
	}
	held, err := bench.Search(4*threads, holds)
	if err != nil {
		return err
	}
	format := "This machine holds %d such cameras.\n"
	if c.JSON {
		format = `{"holds":%d}` + "\n"
	}
	_, err = fmt.Printf(format, held)
	return err
}

func (c *benchCommand) print(t bench.Trial) error {
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(t)
	}
	_, err := fmt.Println(t)
	return err
}

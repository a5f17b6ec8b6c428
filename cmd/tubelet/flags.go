package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tubelet/infer/kernel"
	"tubelet/infer/models"
	"tubelet/infer/taught"
	"tubelet/internal/config"
	"tubelet/internal/setup"
	"tubelet/watch"
)

type commonFlags struct {
	Config string `placeholder:"FILE" help:"YAML configuration. Flags override it."`
	JSON   bool   `help:"Print one JSON object a line."`
}

type natsFlags struct {
	NATS string `name:"nats" placeholder:"URL" help:"An external NATS server. Default: the embedded one."`
}

type actionFlags struct {
	Preset string   `placeholder:"home|shop|street" help:"Ready-made actions."`
	Action []string `placeholder:"TEXT" sep:"none" help:"An action in words, or fall; repeatable. Default: fall and the 400 Kinetics labels."`
	Taught []string `placeholder:"FILE" sep:"none" help:"The actions in a file made by tubelet teach; repeatable."`
}

// cameraFlags let a command on files see them as a configured camera would.
type cameraFlags struct {
	Camera string `placeholder:"NAME" help:"Apply this camera's settings from the configuration, such as its zones."`
	camera config.Camera
}

type modelFlags struct {
	Zoom        string `placeholder:"auto|off" help:"auto follows small moving people with close views."`
	Model       string `placeholder:"NAME_OR_PATH" help:"xclip or mvit_v2_s, which are downloaded on first use, a copy of either, or a file made by tubelet train."`
	Granularity string `placeholder:"multi|full" help:"full turns every token saving off."`
	Precision   string `placeholder:"int8|float32" help:"The model's arithmetic."`
	Kernels     string `placeholder:"auto|avx512|avx2|neon|go" env:"TUBELET_KERNELS" help:"The instruction set."`
	Threads     int    `placeholder:"N" help:"Threads for the model. Default: one for each core."`
	HWAccel     string `name:"hwaccel" placeholder:"METHOD" help:"FFmpeg's hardware decoding, such as vaapi."`
}

// settings reads the configuration, lets each override change it, and checks the result.
func (f commonFlags) settings(overrides ...func(*config.Config) error) (cfg config.Config, err error) {
	cfg = config.Default()
	if f.Config != "" {
		cfg, err = config.Load(f.Config)
	}
	for _, override := range overrides {
		if err == nil {
			err = override(&cfg)
		}
	}
	if err == nil {
		err = cfg.Validate()
	}
	if err == nil {
		_, err = kernel.ParseLevel(cfg.Kernels)
	}
	if err != nil {
		return cfg, usageError{err}
	}
	return cfg, nil
}

func (f natsFlags) applyNATS(cfg *config.Config) error {
	cfg.NATS.URL = cmp.Or(f.NATS, cfg.NATS.URL)
	return nil
}

func (f modelFlags) applyModel(cfg *config.Config) error {
	cfg.Model, cfg.Granularity = cmp.Or(f.Model, cfg.Model), cmp.Or(f.Granularity, cfg.Granularity)
	cfg.Precision, cfg.Kernels = cmp.Or(f.Precision, cfg.Precision), cmp.Or(f.Kernels, cfg.Kernels)
	cfg.Threads, cfg.HWAccel = cmp.Or(f.Threads, cfg.Threads), cmp.Or(f.HWAccel, cfg.HWAccel)
	cfg.Zoom = cmp.Or(f.Zoom, cfg.Zoom)
	return nil
}

func (f actionFlags) hasActions() bool { return f.Preset != "" || len(f.Action)+len(f.Taught) > 0 }

func (f actionFlags) applyActions(cfg *config.Config) (err error) {
	if !f.hasActions() {
		return nil
	}
	cfg.Actions, cfg.AlsoDefaults = nil, false
	for _, words := range f.Action {
		words = strings.TrimSpace(words)
		if words == "" {
			return errors.New(`--action is empty; give words, such as "riding a bike"`)
		}
		cfg.Actions = append(cfg.Actions, config.Action{Name: words})
	}
	for _, file := range f.Taught {
		m, err := taught.Load(file)
		if err != nil {
			return err
		}
		for _, a := range m.Actions {
			cfg.Actions = append(cfg.Actions, config.Action{Name: a.Name, Taught: file})
		}
	}
	if f.Preset != "" {
		if cfg.Actions, err = config.WithPreset(f.Preset, cfg.Actions); err != nil {
			return fmt.Errorf("--preset %w", err)
		}
	}
	cfg.OnlyListed()
	for i := range cfg.Cameras {
		c := &cfg.Cameras[i]
		c.Actions, c.Thresholds = nil, nil
		for z := range c.Zones {
			c.Zones[z].Thresholds = nil
		}
	}
	return nil
}

// applyCamera takes the chosen camera, if any, and leaves the configuration without cameras and alarms.
func (f *cameraFlags) applyCamera(cfg *config.Config) error {
	i := slices.IndexFunc(cfg.Cameras, func(c config.Camera) bool { return c.Name == f.Camera })
	if i >= 0 {
		f.camera = cfg.Cameras[i]
	} else if f.Camera != "" {
		return fmt.Errorf("--camera %q is not in the configuration", f.Camera)
	}
	cfg.Cameras = nil
	cfg.Notify = nil
	cfg.HomeAssistant = config.HomeAssistant{}
	return nil
}

// openPipeline sets the stages up for the chosen camera. Its engine must be closed.
func (f *cameraFlags) openPipeline(ctx context.Context, cfg config.Config, o models.Options) (*watch.Pipeline, error) {
	engine, err := setup.Open(ctx, o)
	if err != nil {
		return nil, err
	}
	plan, err := setup.NewPlan(cfg, engine, nil)
	if err != nil {
		return nil, err
	}
	return plan.Pipeline(f.camera)
}

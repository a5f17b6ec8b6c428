package main

import (
	"cmp"
	"errors"
	"strings"

	"tubelet/infer/kernel"
	"tubelet/internal/config"
)

type commonFlags struct {
	Config string `placeholder:"FILE" help:"YAML configuration. Flags override it."`
	JSON   bool   `help:"Print one JSON object a line."`
}

type natsFlags struct {
	NATS string `name:"nats" placeholder:"URL" help:"An external NATS server. Default: the embedded one."`
}

type modelFlags struct {
	Action      []string `placeholder:"TEXT" sep:"none" help:"An action in words; repeatable. Default: the 400 Kinetics labels."`
	Model       string   `placeholder:"NAME_OR_PATH" help:"xclip, which is downloaded on first use, or a folder that holds its files."`
	Granularity string   `placeholder:"multi|full" help:"full turns every token saving off."`
	Precision   string   `placeholder:"int8|float32" help:"The model's arithmetic."`
	Kernels     string   `placeholder:"auto|avx512|avx2|go" env:"TUBELET_KERNELS" help:"The instruction set."`
	Threads     int      `placeholder:"N" help:"Threads for the model. Default: one for each core."`
	HWAccel     string   `name:"hwaccel" placeholder:"METHOD" help:"FFmpeg's hardware decoding, such as vaapi."`
}

// settings reads the configuration, lets each override change it, and checks the result.
func (f commonFlags) settings(overrides ...func(*config.Config) error) (cfg config.Config, err error) {
	if cfg = config.Default(); f.Config != "" {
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
	if len(f.Action) == 0 {
		return nil
	}
	cfg.Actions = nil
	for _, words := range f.Action {
		if words = strings.TrimSpace(words); words == "" {
			return errors.New(`--action is empty; give words, such as "riding a bike"`)
		}
		cfg.Actions = append(cfg.Actions, config.Action{Name: words, Describe: words})
	}
	for i := range cfg.Cameras {
		cfg.Cameras[i].Actions, cfg.Cameras[i].Thresholds = nil, nil
	}
	return nil
}

package main

import (
	"cmp"
	"fmt"

	"tubelet/ingest"
	"tubelet/internal/config"
	"tubelet/internal/setup"
)

// siteFlags say what to watch and where events go.
type siteFlags struct {
	Sources []string `arg:"" optional:"" name:"source" help:"A file, an rtsp:// or http:// address, or webcam:0; NAME=SOURCE names it. Default: the configuration's cameras."`
	Loop    bool     `help:"Play files over and over, as live cameras."`
	Data    string   `placeholder:"DIR" help:"The folder for evidence, the outbox and the embedded server's store."`
	Listen  string   `placeholder:"ADDR" help:"Where to serve the console, or off. Default: 127.0.0.1:8420."`
	commonFlags
	natsFlags
	actionFlags
	modelFlags
}

func (f siteFlags) site() (config.Config, error) {
	return f.settings(f.apply, f.applyNATS, f.applyActions, f.applyModel)
}

func (f siteFlags) apply(cfg *config.Config) error {
	cfg.Data, cfg.Web.Listen = cmp.Or(f.Data, cfg.Data), cmp.Or(f.Listen, cfg.Web.Listen)
	if len(f.Sources) > 0 {
		cfg.Cameras = nil
	}
	for _, arg := range f.Sources {
		s, err := ingest.Parse(arg)
		if err != nil {
			return err
		}
		cfg.Cameras = append(cfg.Cameras, config.Camera{Name: s.Name, URL: s.URL})
	}
	for i := range cfg.Cameras {
		camera := &cfg.Cameras[i]
		camera.Loop = camera.Loop || f.Loop
		if err := setup.Source(*camera).Check(); err != nil {
			return fmt.Errorf("camera %s: %w", camera.Name, err)
		}
	}
	return nil
}

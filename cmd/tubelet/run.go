package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"tubelet/decode"
	"tubelet/ingest"
	"tubelet/internal/config"
	"tubelet/internal/pipeline"
	"tubelet/publish"
)

type runCommand struct {
	Sources []string `arg:"" optional:"" name:"source" help:"A file, an rtsp:// or http:// address, or webcam:0; NAME=SOURCE names it. Default: the configuration's cameras."`
	Loop    bool     `help:"Play files over and over, as live cameras."`
	Data    string   `placeholder:"DIR" help:"The folder for the outbox and the embedded server's store."`
	commonFlags
	natsFlags
	modelFlags
}

func (c *runCommand) cameras(cfg *config.Config) error {
	cfg.Data = cmp.Or(c.Data, cfg.Data)
	if len(c.Sources) > 0 {
		cfg.Cameras = nil
	}
	for _, arg := range c.Sources {
		s, err := ingest.Parse(arg)
		if err != nil {
			return err
		}
		cfg.Cameras = append(cfg.Cameras, config.Camera{Name: s.Name, URL: s.URL, User: s.User, Password: s.Password})
	}
	if len(cfg.Cameras) == 0 {
		return errors.New("nothing to watch; give a file, an rtsp:// address or webcam:0, or cameras in --config")
	}
	for i := range cfg.Cameras {
		camera := &cfg.Cameras[i]
		camera.Loop = camera.Loop || c.Loop
		if err := pipeline.Source(*camera).Check(); err != nil {
			return fmt.Errorf("camera %s: %w", camera.Name, err)
		}
	}
	return nil
}

func (c *runCommand) Run(ctx context.Context) (err error) {
	cfg, err := c.settings(c.cameras, c.natsFlags.apply, c.modelFlags.apply)
	if err != nil {
		return err
	}
	var sources []ingest.Source
	for _, camera := range cfg.Cameras {
		sources = append(sources, pipeline.Source(camera))
	}
	if err := ready(sources); err != nil {
		return err
	}
	options, err := pipeline.PublishOptions(cfg, slog.Default())
	if err != nil {
		return err
	}
	publisher, err := publish.Open(ctx, options)
	if err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		if left := publisher.Close(ctx); options.Dir == "" {
			err = errors.Join(err, left)
		} else if left != nil {
			slog.Warn(left.Error()) // the next run sends them
		}
	}()
	recogniser, err := pipeline.Load(ctx, cfg, pipeline.Events, os.Stderr)
	if err != nil {
		return unlessStopped(ctx, err)
	}

	announce(cfg, recogniser, publisher.URL())
	watcher, events := pipeline.NewWatcher(recogniser, cfg, publisher, slog.Default()), 0
	watcher.OnEvent = func(e publish.Event) {
		events++
		_ = printEvent(e, c.JSON) // a full or closed output must not stop the publishing
	}
	if err = watcher.Run(ctx); err == nil && events == 0 && !pipeline.Live(cfg) && ctx.Err() == nil {
		fmt.Fprintln(os.Stderr, "No action was recognised.")
	}
	return err
}

// ready fails, before the model is downloaded, if FFmpeg is missing or no source can be opened.
func ready(sources []ingest.Source) error {
	if err := decode.Find(); err != nil {
		return err
	}
	var errs []error
	for _, s := range sources {
		err := s.CheckFile()
		if err == nil {
			return nil
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// unlessStopped drops an error that only says that the user pressed Ctrl-C.
func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func announce(cfg config.Config, r *pipeline.Recogniser, url string) {
	var cameras, actions []string
	for _, c := range cfg.Cameras {
		cameras = append(cameras, c.Name)
	}
	for _, a := range r.Actions.Actions {
		actions = append(actions, fmt.Sprintf("%q", a.Name))
	}
	what := some(actions)
	if len(cfg.Actions) == 0 {
		what = "the 400 Kinetics actions"
	}
	fmt.Fprintf(os.Stderr, "Watching %s for %s (%s kernels, %d threads).\n", some(cameras), what, r.Kernels, r.Threads)
	if url == "" {
		fmt.Fprintln(os.Stderr, "To publish the events of files, add --nats URL.")
	} else {
		fmt.Fprintf(os.Stderr, "Subscribe to %s.event.> on %s, or run tubelet events.\n", cfg.NATS.Prefix, url)
	}
}

func some(names []string) string {
	if len(names) > 8 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:6], ", "), len(names)-6)
	}
	return strings.Join(names, ", ")
}

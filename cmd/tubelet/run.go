package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"tubelet/decode"
	"tubelet/event"
	"tubelet/ingest"
	"tubelet/internal/annotate"
	"tubelet/internal/cluster"
	"tubelet/internal/config"
	"tubelet/internal/console"
	"tubelet/internal/setup"
	"tubelet/internal/site"
	"tubelet/internal/wholefile"
	"tubelet/smooth"
)

type runCommand struct {
	siteFlags
	Annotate string `placeholder:"OUT.mp4" help:"Write the one file's video with its labels drawn on."`
	Cluster  string `placeholder:"NAME" help:"Share the cameras with other workers of this name, over --nats."`
	Worker   string `placeholder:"NAME" help:"This process's name in messages. Default: the host's."`
	Capacity int    `placeholder:"N" help:"The most cameras that it takes in a cluster. Default: 5 for each thread."`
}

func (c *runCommand) load() (config.Config, error) {
	cfg, err := c.site()
	cfg.Cluster = c.Cluster
	switch {
	case err != nil:
		return cfg, err
	case c.Worker != "" && event.Slug(c.Worker) == "" || c.Capacity < 0 || c.Capacity > 1000:
		err = errors.New("--worker needs a letter or a digit, and --capacity is from 1 to 1000")
	case c.Cluster != "":
		err = c.checkCluster(cfg)
	case len(cfg.Cameras) == 0:
		err = errors.New("nothing to watch; give a file, an rtsp:// address or webcam:0, or cameras in --config")
	}
	if err == nil && c.Annotate != "" {
		err = c.checkAnnotate(cfg)
	}
	if err != nil {
		return cfg, usageError{err}
	}
	return cfg, nil
}

func (c *runCommand) checkCluster(cfg config.Config) (err error) {
	switch {
	case !cluster.ValidName(c.Cluster) || cfg.NATS.URL == "":
		return errClusterFlags
	case len(c.Sources) > 0 || c.Loop || c.Zoom != "" || c.hasActions():
		return errors.New("a cluster's cameras and actions come from --config, on any one worker; move them there")
	case len(cfg.Cameras) > 0:
		_, err = config.Share(c.Config)
	}
	return err
}

func (c *runCommand) checkAnnotate(cfg config.Config) error {
	if len(cfg.Cameras) != 1 || setup.Live(cfg) || !strings.EqualFold(filepath.Ext(c.Annotate), ".mp4") {
		return errors.New("--annotate takes one video file, and the name of an .mp4 to write")
	}
	if _, err := os.Lstat(c.Annotate); err == nil {
		return fmt.Errorf("%s exists; delete it, or give --annotate another name", c.Annotate)
	}
	return wholefile.CheckFolder(c.Annotate)
}

func (c *runCommand) Run(ctx context.Context) error {
	cfg, err := c.load()
	if err != nil {
		return err
	}
	if err := ready(sourcesOf(cfg)); err != nil {
		return err
	}
	if setup.Live(cfg) || cfg.NATS.URL != "" || c.Annotate != "" {
		outliveOutput()
	}
	stderr, log := detachLog()
	defer stderr.Close()

	var track annotate.Track
	var events atomic.Int64
	progress := newProgress(ctx, cfg, os.Stderr)
	err = site.Run(ctx, cfg, site.Options{
		Load: c.load, File: c.Config, OwnCameras: len(c.Sources) > 0, OwnActions: c.hasActions(), Worker: c.Worker, Capacity: c.Capacity,
		Log: log, Progress: os.Stderr, Console: console.New(false),
		OnStart: func(s *site.Site) { announce(stderr, s) },
		Print: func(e event.Event) {
			events.Add(1)
			progress.clear()
			_ = printEvent(e, c.JSON) // a full or closed output must not stop the publishing
		},
		OnClip: func(camera string, r smooth.Report) {
			progress.reach(camera, r.End)
			if c.Annotate != "" {
				track.Add(r)
			}
		},
	})
	progress.clear()
	if err != nil || ctx.Err() != nil || setup.Live(cfg) {
		return err
	}
	if events.Load() == 0 {
		_, _ = fmt.Fprintln(stderr, "No action was recognised.")
	}
	if c.Annotate == "" {
		return nil
	}
	camera := setup.Camera(cfg, cfg.Cameras[0])
	return track.Write(ctx, camera.Source.URL, c.Annotate, camera.Decoding(decode.Options{}), os.Stderr)
}

func sourcesOf(cfg config.Config) (sources []ingest.Source) {
	for _, camera := range cfg.Cameras {
		sources = append(sources, setup.Source(camera))
	}
	return sources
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

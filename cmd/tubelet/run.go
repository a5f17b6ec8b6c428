package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"tubelet/decode"
	"tubelet/infer/action"
	"tubelet/ingest"
	"tubelet/internal/config"
	"tubelet/internal/pipeline"
	"tubelet/publish"
)

type runCommand struct{ siteFlags }

func (c *runCommand) Run(ctx context.Context) (err error) {
	cfg, err := c.site()
	if err != nil {
		return err
	}
	if len(cfg.Cameras) == 0 {
		return usageError{errors.New("nothing to watch; give a file, an rtsp:// address or webcam:0, or cameras in --config")}
	}
	var sources []ingest.Source
	for _, camera := range cfg.Cameras {
		sources = append(sources, pipeline.Source(camera))
	}
	if err := ready(sources); err != nil {
		return err
	}
	outputs, err := pipeline.OpenOutputs(ctx, cfg, slog.Default())
	if err != nil {
		return unlessStopped(ctx, err)
	}
	defer func() { err = errors.Join(err, outputs.Close()) }()
	recogniser, err := pipeline.Load(ctx, cfg, pipeline.Events, os.Stderr)
	if err != nil {
		return unlessStopped(ctx, err)
	}

	announce(cfg, recogniser, outputs)
	watcher, events := pipeline.NewWatcher(recogniser, cfg, outputs), 0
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

func announce(cfg config.Config, r *pipeline.Recogniser, o *pipeline.Outputs) {
	var cameras, actions []string
	for _, c := range cfg.Cameras {
		cameras = append(cameras, c.Name)
	}
	for _, a := range r.Actions.Actions {
		actions = append(actions, fmt.Sprintf("%q", a.Name))
	}
	what := some(actions)
	if len(cfg.Actions) == 0 && r.Classes == nil {
		what = strings.Join(append(actions[action.Classes:], "the 400 Kinetics actions"), " and ")
	}
	fmt.Fprintf(os.Stderr, "Watching %s for %s (%s kernels, %d threads).\n", some(cameras), what, r.Kernels, r.Threads)
	if o.Web != nil {
		fmt.Fprintf(os.Stderr, "Health is at %s/health.\n", o.Web.URL)
	}
	if url := o.Publisher.URL(); url == "" {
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

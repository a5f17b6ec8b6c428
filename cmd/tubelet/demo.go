package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/pkg/browser"

	"tubelet/event"
	"tubelet/infer/models"
	"tubelet/ingest"
	"tubelet/internal/config"
	"tubelet/internal/console"
	"tubelet/internal/setup"
	"tubelet/internal/site"
	"tubelet/internal/window"
)

type demoCommand struct {
	Source  string `arg:"" optional:"" help:"A file, a stream or webcam:N. Default: the first webcam, or else the browser's camera."`
	Browser bool   `help:"Use the camera of the browser that shows the page."`
	Window  bool   `help:"Capture and draw in a desktop window. It needs a build with the tag gocv."`
	NoOpen  bool   `help:"Print the page's address, and open no browser."`
	Data    string `placeholder:"DIR" help:"Keep the examples, what is taught and the events' clips here. Default: keep nothing."`
	Listen  string `placeholder:"ADDR" help:"The page's address. Default: a free port on loopback."`
	commonFlags
	natsFlags
	actionFlags
	modelFlags
}

const demoCamera = "demo"

func (c *demoCommand) source() string {
	_, noWebcam := os.Stat("/dev/video0")
	if c.Browser || c.Window || c.Source == "" && runtime.GOOS == "linux" && noWebcam != nil {
		return ingest.Browser
	}
	return cmp.Or(c.Source, "webcam:0")
}

func (c *demoCommand) load(data string) (config.Config, error) {
	return c.settings(func(cfg *config.Config) error {
		camera := config.Camera{Name: demoCamera, URL: c.source(), Loop: true, IgnoreTamper: config.TamperKinds} // a webcam is moved about
		cfg.Ping.URL = ""
		cfg.Cameras, cfg.Notify, cfg.HomeAssistant, cfg.Clip.Hop = []config.Camera{camera}, nil, config.HomeAssistant{}, 250*time.Millisecond
		cfg.Examples = ""
		if c.NATS == "" { // a site's configuration lends its actions, and is not written to
			cfg.NATS = config.Default().NATS
		}
		cfg.Data, cfg.Evidence.Keep, cfg.NATS.Listen, cfg.Web.Listen = data, c.Data != "", "127.0.0.1:0", cmp.Or(c.Listen, "127.0.0.1:0")
		if len(cfg.Actions) == 0 && models.TakesWords(cmp.Or(c.Model, cfg.Model)) {
			cfg.Actions = []config.Action{
				{Name: "waving", Describe: "a person waving a hand"}, {Name: "clapping", Describe: "clapping"}, {Name: "drinking", Describe: "drinking"},
			}
			cfg.OnlyListed()
		}
		switch {
		case c.Window && !window.Built:
			return errors.New("this build has no window; leave --window out, or build with: go build -tags gocv ./cmd/tubelet")
		case c.Browser && (c.Window || c.Source != "") || cfg.Web.Listen == config.Off && !c.Window:
			return errors.New("the demo needs its page or --window, and one source")
		}
		return setup.Source(camera).Check()
	}, c.applyNATS, c.applyActions, c.applyModel)
}

func (c *demoCommand) Run(ctx context.Context) (err error) {
	data := c.Data
	if data == "" {
		if data, err = os.MkdirTemp("", "tubelet-demo"); err != nil {
			return err
		}
		defer os.RemoveAll(data) //nolint:errcheck // the system clears what is left
	}
	load := func() (config.Config, error) { return c.load(data) }
	cfg, err := load()
	if err != nil {
		return err
	}
	if err := ready(sourcesOf(cfg)); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	stderr, log := detachLog()
	defer stderr.Close()
	started := make(chan *site.Site, 1)
	ended := make(chan error, 1)
	go func() {
		defer stop()
		ended <- site.Run(ctx, cfg, site.Options{
			Load: load, Log: log, Progress: os.Stderr, Console: console.New(true),
			Print: func(e event.Event) { _ = printEvent(e, c.JSON) },
			OnStart: func(s *site.Site) {
				announce(stderr, s)
				_, _ = fmt.Fprintln(stderr, "Ctrl-C ends the demo.")
				select {
				case started <- s:
				default: // it has been shown
				}
			},
		})
	}()
	select {
	case s := <-started:
		err = c.show(ctx, s)
		if c.Window {
			stop()
		}
	case <-ctx.Done():
	}
	return errors.Join(err, <-ended)
}

// show opens the page, or runs the window until that is closed.
func (c *demoCommand) show(ctx context.Context, s *site.Site) error {
	if c.Window {
		return window.Show(ctx, cmp.Or(c.Source, "webcam:0"), func() *site.Camera { return s.State().Cameras[demoCamera] })
	}
	if !c.NoOpen {
		browser.Stdout, browser.Stderr = io.Discard, io.Discard
		go browser.OpenURL(s.State().ConsoleURL) //nolint:errcheck // the address has been printed
	}
	return nil
}

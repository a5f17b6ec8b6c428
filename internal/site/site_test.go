package site_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tubelet/event"
	"tubelet/infer/models"
	"tubelet/internal/config"
	"tubelet/internal/fakemodel"
	"tubelet/internal/site"
	"tubelet/internal/testcam"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, good func() bool) {
	t.Helper()
	for began := time.Now(); !good(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatal("gave up waiting until", what)
		}
	}
}

// rig is a site with the fake model. Opening the model named slow waits for release, and the one named bad fails.
type rig struct {
	*site.Site
	file    string
	release chan struct{}
}

func (r *rig) save(t *testing.T, text string) {
	must(t, os.WriteFile(r.file, []byte("nats: {listen: '127.0.0.1:0'}\ndata: data\n"+text), 0o600))
}

func (r *rig) openModel(ctx context.Context, o models.Options) (models.Model, error) {
	switch filepath.Base(o.Name) {
	case "bad":
		return nil, errors.New("a bad model")
	case "slow":
		r.release <- struct{}{}
		<-r.release
	}
	return fakemodel.Model{}, ctx.Err()
}

func start(t *testing.T, text string) *rig {
	r := &rig{file: filepath.Join(t.TempDir(), "site.yaml"), release: make(chan struct{})}
	r.save(t, text)
	load := func() (config.Config, error) { return config.Load(r.file) }
	cfg, err := load()
	must(t, err)
	started, ended := make(chan *site.Site, 10), make(chan error)
	go func() {
		ended <- site.Run(t.Context(), cfg, site.Options{
			Load: load, File: r.file, Log: slog.New(slog.DiscardHandler), OpenModel: r.openModel, OnStart: func(s *site.Site) { started <- s },
		})
	}()
	select {
	case r.Site = <-started:
	case err := <-ended:
		t.Fatal(err)
	}
	t.Cleanup(func() { must(t, <-ended) })
	return r
}

// Cameras whose source is a browser need no server, and stay offline.
const (
	noWeb = "web: {listen: 'off'}\n"
	hall  = "cameras:\n  hall: {url: 'browser:'}\n"
)

func TestAChangeRestartsOnlyWhatItMust(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		text              string
		camera, publisher bool
	}{
		"actions":  {noWeb + hall + "actions: {red: }", false, false},
		"evidence": {noWeb + hall + "evidence: {max_bytes: 1MiB}", false, false},
		"web":      {"web: {listen: '127.0.0.1:0'}\n" + hall, false, false},
		"notify":   {noWeb + hall + "notify: [{url: 'http://127.0.0.1:1/'}]", false, false},
		"zoom":     {noWeb + hall + "zoom: auto", true, false},
		"model":    {noWeb + hall + "model: other", true, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := start(t, noWeb+hall)
			before, publisher := r.State(), r.Publisher()
			r.save(t, c.text)
			eventually(t, "it is in force", func() bool { return r.State().Plan != before.Plan })
			must(t, r.Edit(t.Context(), config.AddAction("green"))) // which comes after all of the reload
			camera := r.State().Cameras["hall"]
			if (camera != before.Cameras["hall"]) != c.camera || (r.Publisher() != publisher) != c.publisher {
				t.Errorf("new camera: %t; new publisher: %t", camera != before.Cameras["hall"], r.Publisher() != publisher)
			}
			if names := camera.Pipeline().Watchlist.Names(); !strings.Contains(fmt.Sprint(names), "green") {
				t.Errorf("the camera has %q", names)
			}
		})
	}
}

func TestARefusedChangeIsReportedAndDisturbsNothing(t *testing.T) {
	t.Parallel()
	r := start(t, noWeb+hall)
	before := r.State()
	for want, text := range map[string]string{
		"a bad model":    noWeb + hall + "model: bad",
		"takes no words": noWeb + hall + "model: other\nactions: {waving: }",
		"--listen":       "web: {listen: '127.0.0.1:99999'}\n" + hall,
	} {
		r.save(t, text)
		eventually(t, want, func() bool { return strings.Contains(r.Report().Config, want) })
		if now := r.State(); now.Plan != before.Plan || now.Cameras["hall"] != before.Cameras["hall"] {
			t.Errorf("%s: something has changed", want)
		}
	}
	r.save(t, noWeb+hall)
	eventually(t, "it is forgotten", func() bool { return r.Report().Config == "" })
}

func TestCamerasAndHealthGoOnWhileAModelLoads(t *testing.T) {
	t.Parallel()
	video := filepath.Join(t.TempDir(), "red.mp4")
	must(t, testcam.Make(video, "-f lavfi -i color=red:s=64x64:r=10:d=2 -pix_fmt yuv420p"))
	text := noWeb + fmt.Sprintf("cameras: {hall: {url: %q, loop: true, ignore_tamper: [covered, frozen]}}\n", video)
	r := start(t, text)
	old := r.State().Engine
	r.save(t, text+"model: slow")
	<-r.release
	eventually(t, "clips are judged", func() bool {
		report := r.Report()
		return report.Healthy() && report.Cameras["hall"].State == event.Online && report.Cameras["hall"].Clips > 1
	})
	r.release <- struct{}{}
	eventually(t, "the new model judges", func() bool {
		return r.State().Cameras["hall"].Pipeline().Engine != old && r.Report().Cameras["hall"].Clips > 0
	})
}

package site

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"tubelet/event"
	"tubelet/ingest"
	"tubelet/internal/cluster"
	"tubelet/internal/config"
	"tubelet/internal/setup"
)

// share is what the cluster has given this worker.
type share struct {
	config  cluster.Config // the newest, whether or not it was taken
	good    *sharedFiles   // the last that was; nil before the first
	refusal string         // why the newest was not
	// revisions counts those that were taken.
	revisions int
	cameras   []string // sorted
}

// sharedFiles is a cluster's configuration, with this machine's copies of its taught files.
type sharedFiles struct {
	text   string
	taught map[string]string // paths by action
}

// offerOf is what a machine's file has for the cluster. It is empty if that has no cameras.
func (s *Site) offerOf(cfg config.Config) (offer cluster.Config, err error) {
	if cfg.Cluster == "" || len(cfg.Cameras) == 0 {
		return offer, nil
	}
	for _, c := range cfg.Cameras {
		if c.URL == ingest.Browser || strings.HasPrefix(c.URL, "webcam:") || !setup.Source(c).Live() {
			return offer, fmt.Errorf("camera %s cannot move between machines; give a cluster only streams", c.Name)
		}
		offer.Cameras = append(offer.Cameras, c.Name)
	}
	offer.Text, err = config.Share(s.options.File)
	for _, a := range cfg.Actions {
		if a.Taught != "" && err == nil {
			err = offer.AddTaught(a.Name, a.Taught)
		}
	}
	for _, path := range append(taughtFiles(cfg), s.options.File) {
		info, err := os.Stat(path)
		if err == nil && info.ModTime().After(offer.Saved) {
			offer.Saved = info.ModTime()
		}
	}
	return offer, err
}

// The rest of this file runs on the owner's goroutine.

// setShared takes the cluster's configuration, or the error of fetching its files. If it is refused, the last goes on.
func (s *Site) setShared(c cluster.Config, files *sharedFiles, err error) {
	s.share.config = c
	var plan *setup.Plan
	if err == nil {
		plan, err = s.merge(s.own, files)
	}
	if err != nil {
		s.refuseShared(err)
		return
	}
	s.share.good = files
	s.share.refusal = ""
	s.share.revisions++
	s.activate(plan, false)
}

func (s *Site) refuseShared(err error) {
	if err.Error() != s.share.refusal {
		s.logRefusal(err)
	}
	s.share.refusal = err.Error()
}

// setAssigned returns once no camera but these is watched.
func (s *Site) setAssigned(cameras []string) {
	s.log.Info("this worker's share has changed", "cameras", len(cameras))
	s.share.cameras = cameras
	s.watch(event.ReasonHandover)
}

// withShare is what would be in force with another plan of this machine's. In a cluster that has the shared
// part, and until that has come, no cameras.
func (s *Site) withShare(own *setup.Plan) (*setup.Plan, error) {
	if own.Config.Cluster == "" {
		return own, nil
	}
	if s.share.good == nil {
		bare := *own
		bare.Config.Cameras = nil
		bare.Config.HomeAssistant = config.HomeAssistant{}
		return &bare, nil
	}
	plan, err := s.merge(own, s.share.good)
	if err != nil && len(own.Config.Cameras) > 0 { // it changes the model and the shared part together
		return own, nil
	}
	return plan, err
}

func (s *Site) merge(own *setup.Plan, files *sharedFiles) (*setup.Plan, error) {
	cfg, err := config.WithShared(own.Config, files.text, filepath.Dir(s.options.File))
	if err != nil {
		return nil, err
	}
	for i, a := range cfg.Actions {
		if a.Taught == "" {
			continue
		}
		cfg.Actions[i].Taught = files.taught[a.Name]
		if cfg.Actions[i].Taught == "" {
			return nil, errors.New("the cluster lacks a taught file; save the configuration again")
		}
	}
	if err := checkSources(cfg); err != nil {
		return nil, err
	}
	return setup.NewPlan(cfg, own.Engine, s.active)
}

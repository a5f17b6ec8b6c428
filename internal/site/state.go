package site

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"tubelet/internal/cluster"
	"tubelet/internal/config"
	"tubelet/internal/evidence"
	"tubelet/internal/setup"
	"tubelet/publish"
)

// State is how a site is set up at one moment. It does not change.
type State struct {
	// Plan is in force, and Own is this machine's configuration. In a cluster they differ.
	*setup.Plan
	Own config.Config
	// Cameras has the live ones that are this process's to watch, by name.
	Cameras map[string]*Camera
	// Fault says why a changed configuration was refused.
	Fault string
	// DataDir is empty without live cameras, and ConsoleURL without a web server.
	DataDir, ConsoleURL string

	worker *worker // nil on one machine
	share  share
}

// publishState is the owner's.
func (s *Site) publishState() {
	state := &State{
		Plan: s.active, Own: s.own.Config, Cameras: maps.Clone(s.cameras.live), Fault: cmp.Or(s.refusal, s.share.refusal),
		DataDir: s.outputs.dir, worker: s.outputs.worker, share: s.share,
	}
	if s.outputs.web != nil {
		state.ConsoleURL = s.outputs.web.URL
	}
	s.state.Store(state)
}

// State is the present one.
func (s *Site) State() *State { return s.state.Load() }

// Cluster is nil on one machine.
func (s *State) Cluster() *cluster.Status {
	if s.worker == nil {
		return nil
	}
	return s.worker.status()
}

// ExamplesDir is where the console files examples.
func (s *State) ExamplesDir() string {
	dir, _ := filepath.Abs(cmp.Or(s.Config.Examples, filepath.Join(s.DataDir, "examples")))
	return dir
}

// owns reports whether this process may speak for its cameras.
func (s *State) owns() bool { return s.worker == nil || s.worker.owns() }

// assigned reports whether the cluster has given this worker a camera.
func (s share) assigned(camera string) bool {
	_, found := slices.BinarySearch(s.cameras, camera)
	return found
}

// Worker names this process.
func (s *Site) Worker() string { return s.options.Worker }

// Publisher is the one in use.
func (s *Site) Publisher() *publish.Publisher { return s.sinks.NATS.Publisher() }

// Evidence is nil if none is kept.
func (s *Site) Evidence() *evidence.Store { return s.sinks.Evidence.Store() }

// SharedEvidence returns a file that another worker made.
func (s *Site) SharedEvidence(ctx context.Context, name string) ([]byte, error) {
	w := s.State().worker
	if w == nil {
		return nil, errors.ErrUnsupported
	}
	return w.sharedEvidence(ctx, name)
}

// Saves reports whether an edit of the actions, or else of a camera, goes to the file.
func (s *Site) Saves(ofActions bool) bool {
	if ofActions {
		return s.options.File != "" && !s.options.OwnActions
	}
	return s.options.File != "" && !s.options.OwnCameras
}

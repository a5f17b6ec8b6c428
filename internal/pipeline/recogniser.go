// Package pipeline wires the stages together as a configuration says.
package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"

	"tubelet/infer"
	"tubelet/infer/action"
	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/infer/xclip"
	"tubelet/internal/config"
)

// Purpose is what a Recogniser is loaded for.
type Purpose int

const (
	// Events lets the model skip work that cannot lead to an event.
	Events Purpose = iota
	// Ranking wants the best labels of every clip, however unlikely.
	Ranking
	// Exact is the published model.
	Exact
)

// Recogniser is a loaded model with the actions that a configuration asks for.
type Recogniser struct {
	Model   infer.Model
	Actions *action.Set
	Kernels kernel.Level
	Threads int
}

// cores is read before main can raise GOMAXPROCS. It respects the limits of a container.
var cores = runtime.GOMAXPROCS(0)

// Load gets the model ready, downloading it first if need be.
func Load(ctx context.Context, cfg config.Config, purpose Purpose, progress io.Writer) (*Recogniser, error) {
	level, err := kernel.ParseLevel(cfg.Kernels)
	if err != nil {
		return nil, err
	}
	dir, err := modelDir(ctx, cfg.Model, progress)
	if err != nil {
		return nil, err
	}
	r := &Recogniser{Actions: action.NewSet(wanted(cfg)), Kernels: level, Threads: min(cmp.Or(cfg.Threads, cores), cores)}

	var labels xclip.Labels
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = cfg.Data
	}
	for _, phrases := range [][]string{action.Background(), r.Actions.Words} {
		vectors, err := xclip.EmbedCached(dir, nn.NewCPU(level, r.Threads), phrases, filepath.Join(cache, "tubelet"))
		if err != nil {
			return nil, modelError(err)
		}
		labels.Vectors = append(labels.Vectors, vectors...)
		debug.FreeOSMemory() // the text encoder's weights
	}

	settings := xclip.Settings{}
	if cfg.Granularity == "multi" {
		settings = xclip.MultiGranular()
	}
	if cfg.Precision == "float32" {
		settings.Precision = nn.Float32
	}
	switch {
	case purpose == Exact:
		settings, labels.Classes, labels.Shortlist = xclip.Exact(), len(labels.Vectors), len(labels.Vectors)
	case r.Actions.HasKinetics():
		labels.Classes, labels.Shortlist = action.Classes, action.Shortlist
	}
	if purpose == Events {
		labels.Floor = action.ShortlistFloor
	}
	if r.Model, err = xclip.Load(dir, nn.NewCPU(level, r.Threads), settings, labels); err != nil {
		return nil, modelError(err)
	}
	return r, nil
}

func modelDir(ctx context.Context, model string, progress io.Writer) (string, error) {
	if model == config.DefaultModel {
		return xclip.Repo.Fetch(ctx, progress)
	}
	return model, nil
}

func modelError(err error) error {
	return fmt.Errorf("cannot load the model: %w; --model takes %s, or a folder with model.safetensors and merges.txt from huggingface.co/%s",
		err, config.DefaultModel, xclip.Repo.Name)
}

// defaults lists the actions of a camera that names none.
func defaults(cfg config.Config) (actions []action.Action) {
	for _, a := range cfg.Actions {
		actions = append(actions, action.Action{Name: a.Name, Words: a.Describe})
	}
	if len(actions) == 0 {
		for _, label := range action.Kinetics() {
			actions = append(actions, action.Action{Name: label})
		}
	}
	return actions
}

// wanted lists the defaults, and then the other Kinetics labels that cameras name.
func wanted(cfg config.Config) []action.Action {
	actions := defaults(cfg)
	for _, camera := range cfg.Cameras {
		for _, name := range camera.Actions {
			if !slices.ContainsFunc(actions, func(a action.Action) bool { return a.Name == name }) {
				actions = append(actions, action.Action{Name: name})
			}
		}
	}
	return actions
}

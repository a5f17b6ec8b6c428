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
	"tubelet/infer/taught"
	"tubelet/infer/temporal"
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
	// Teaching wants features, and has the vectors of the postures.
	Teaching
)

// Recogniser is a loaded model with the actions that a configuration asks for.
type Recogniser struct {
	Model   infer.Model
	Actions *action.Set
	Kernels kernel.Level
	Threads int
	// Encoder is what taught actions must fit.
	Encoder  taught.Encoder
	Postures [][]float32
	// Flow asks for optical flow though no action needs it.
	Flow bool

	byDefault int // the first so many actions are those of a camera that names none
}

// cores is read before main can raise GOMAXPROCS. It respects the limits of a container.
var cores = runtime.GOMAXPROCS(0)

// Load gets the model ready, downloading it first if need be.
func Load(ctx context.Context, cfg config.Config, purpose Purpose, progress io.Writer) (*Recogniser, error) {
	level, err := kernel.ParseLevel(cfg.Kernels)
	if err != nil {
		return nil, err
	}
	actions, byDefault, err := wanted(cfg, purpose)
	if err != nil {
		return nil, err
	}
	dir, err := modelDir(ctx, cfg.Model, progress)
	if err != nil {
		return nil, err
	}
	r := &Recogniser{Actions: action.NewSet(actions), byDefault: byDefault, Kernels: level, Threads: min(cmp.Or(cfg.Threads, cores), cores)}

	var labels xclip.Labels
	words := r.Actions.Words
	if purpose == Teaching {
		words = temporal.Postures
	}
	for _, phrases := range [][]string{action.Background(), words} {
		vectors, err := xclip.EmbedCached(dir, nn.NewCPU(level, r.Threads), phrases, CacheDir(cfg))
		if err != nil {
			return nil, modelError(err)
		}
		labels.Vectors = append(labels.Vectors, vectors...)
		debug.FreeOSMemory() // the text encoder's weights
	}
	r.Actions.Bind(labels.Vectors)
	if purpose == Teaching {
		for _, v := range labels.Vectors[len(labels.Vectors)-len(words):] {
			r.Postures = append(r.Postures, kernel.Unit(v))
		}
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
	case slices.ContainsFunc(actions, action.Action.IsKinetics):
		labels.Classes, labels.Shortlist = action.Classes, action.Shortlist
	}
	if purpose == Events {
		labels.Floor = action.ShortlistFloor
	}
	if r.Model, err = xclip.Load(dir, nn.NewCPU(level, r.Threads), settings, labels); err != nil {
		return nil, modelError(err)
	}
	r.Encoder = taught.Encoder{Weights: r.Model.Identity(), Frames: r.Model.Input().Frames, Length: cfg.Clip.Length, Short: r.Model.Input().Short}
	return r, r.checkTaught(cfg)
}

// CacheDir is the folder for what can be computed again.
func CacheDir(cfg config.Config) string {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = cfg.Data
	}
	return filepath.Join(cache, "tubelet")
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

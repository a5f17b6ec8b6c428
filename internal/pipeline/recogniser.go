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
	"time"

	"tubelet/infer"
	"tubelet/infer/action"
	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/infer/taught"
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
	Model infer.Model
	// Classes names the logits of a model that takes no words. It is nil for one that does.
	Classes []string
	// Length is that of a clip.
	Length  time.Duration
	Actions *action.Set
	Kernels kernel.Level
	Threads int
	// Encoder is what taught actions must fit.
	Encoder  taught.Encoder
	Postures [][]float32
	// Flow asks for optical flow though no action needs it.
	Flow bool

	byDefault int      // the first so many actions are those of a camera that names none
	lexicon   *lexicon // nil for a model that takes no words
	files     taughtFiles
}

// cores is read before main can raise GOMAXPROCS. It respects the limits of a container.
var cores = runtime.GOMAXPROCS(0)

// Load gets the model ready, downloading it first if need be.
func Load(ctx context.Context, cfg config.Config, purpose Purpose, progress io.Writer) (*Recogniser, error) {
	level, err := kernel.ParseLevel(cfg.Kernels)
	if err != nil {
		return nil, err
	}
	r := &Recogniser{Kernels: level, Threads: Threads(cfg)}
	load := r.loadXCLIP
	if IsMgMViT(cfg.Model) {
		load = r.loadMgMViT
	}
	if err := load(ctx, cfg, purpose, progress); err != nil {
		return nil, err
	}
	return r.With(cfg, purpose)
}

// With returns a recogniser that shares this one's model, for other actions and clips.
func (r *Recogniser) With(cfg config.Config, purpose Purpose) (*Recogniser, error) {
	next, in := *r, r.Model.Input()
	next.files = taughtFiles{}
	actions, byDefault, err := wanted(cfg, purpose, r.Classes, func(path string) (*taught.Model, error) { return next.files.load(path, r.files) })
	if err != nil {
		return nil, err
	}
	next.Actions, next.byDefault, next.Length = action.NewSet(actions), byDefault, cmp.Or(cfg.Clip.Length, in.Length)
	if cfg.Clip.Hop > next.Length {
		return nil, fmt.Errorf("clip.hop must be at most the length of this model's clips, %v", next.Length.Round(time.Millisecond))
	}
	next.Encoder = taught.Encoder{Weights: r.Model.Identity(), Frames: in.Frames, Length: next.Length, Short: in.Short}
	if r.lexicon != nil {
		err = r.lexicon.bind(&next, purpose)
	}
	return &next, cmp.Or(err, next.checkTaught(cfg), next.checkAlarms(cfg))
}

// Threads is how many the model gets.
func Threads(cfg config.Config) int { return min(cmp.Or(cfg.Threads, cores), cores) }

func precision(cfg config.Config, purpose Purpose) nn.Precision {
	if cfg.Precision == "float32" || purpose == Exact {
		return nn.Float32
	}
	return nn.Int8
}

// CacheDir is the folder for what can be computed again.
func CacheDir(cfg config.Config) string {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = cfg.Data
	}
	return filepath.Join(cache, "tubelet")
}

func modelError(err error) error {
	return fmt.Errorf("cannot load the model: %w; --model takes %s, a folder with model.safetensors and merges.txt from huggingface.co/%s, "+
		"%s, its .pth file, or a file made by tubelet train", err, config.DefaultModel, xclip.Repo.Name, config.Checkpoint)
}

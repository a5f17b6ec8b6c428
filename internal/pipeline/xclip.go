package pipeline

import (
	"context"
	"io"
	"runtime/debug"
	"slices"
	"sync"

	"tubelet/infer/action"
	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/infer/temporal"
	"tubelet/infer/xclip"
	"tubelet/internal/config"
)

// lexicon is X-CLIP's side for words.
type lexicon struct {
	model      *xclip.Model
	embed      func(phrases []string) ([][]float32, error)
	background [][]float32

	mu    sync.Mutex
	known map[string][]float32
}

func (r *Recogniser) loadXCLIP(ctx context.Context, cfg config.Config, purpose Purpose, progress io.Writer) (err error) {
	dir := cfg.Model
	if dir == config.DefaultModel {
		if dir, err = xclip.Repo.Fetch(ctx, progress); err != nil {
			return err
		}
	}
	l := &lexicon{known: map[string][]float32{}, embed: func(phrases []string) ([][]float32, error) {
		defer func() { go debug.FreeOSMemory() }() // the text encoder's weights
		return xclip.EmbedCached(dir, nn.NewCPU(r.Kernels, r.Threads), phrases, CacheDir(cfg))
	}}
	if l.background, err = l.embed(action.Background()); err != nil {
		return modelError(err)
	}
	settings := xclip.Settings{}
	if cfg.Granularity == "multi" {
		settings = xclip.MultiGranular()
	}
	if settings.Precision = precision(cfg, purpose); purpose == Exact {
		settings = xclip.Exact()
	}
	if l.model, err = xclip.Load(dir, nn.NewCPU(r.Kernels, r.Threads), settings, xclip.Labels{Vectors: l.background}); err != nil {
		return modelError(err)
	}
	r.Model, r.lexicon = l.model, l
	return nil
}

// vectors encodes only the phrases that it has not met.
func (l *lexicon) vectors(phrases []string) (vectors [][]float32, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if fresh := slices.DeleteFunc(slices.Clone(phrases), func(phrase string) bool { return l.known[phrase] != nil }); len(fresh) > 0 {
		if vectors, err = l.embed(fresh); err != nil {
			return nil, err
		}
		for i, phrase := range fresh {
			l.known[phrase] = vectors[i]
		}
	}
	vectors = nil
	for _, phrase := range phrases {
		vectors = append(vectors, l.known[phrase])
	}
	return vectors, nil
}

// bind gives a recogniser the vectors of its words. The model, which others may be using, only ever
// gains a shortlist by it.
func (l *lexicon) bind(r *Recogniser, purpose Purpose) error {
	words := r.Actions.Words
	if purpose == Teaching {
		words, r.Postures = temporal.Postures, nil
	}
	vectors, err := l.vectors(words)
	if err != nil {
		return modelError(err)
	}
	all := slices.Concat(l.background, vectors)
	r.Actions.Bind(all)
	switch labels := (xclip.Labels{Vectors: l.background, Classes: action.Classes, Shortlist: action.Shortlist}); {
	case purpose == Teaching:
		for _, v := range vectors {
			r.Postures = append(r.Postures, kernel.Normalize(v))
		}
	case purpose == Exact:
		l.model.Relabel(xclip.Labels{Vectors: all, Classes: len(all), Shortlist: len(all)})
	case slices.ContainsFunc(r.Actions.Actions, action.Action.IsKinetics):
		if purpose == Events {
			labels.Floor = action.ShortlistFloor
		}
		l.model.Relabel(labels)
	}
	return nil
}

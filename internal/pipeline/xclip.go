package pipeline

import (
	"context"
	"io"
	"runtime/debug"
	"slices"

	"tubelet/infer/action"
	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/infer/temporal"
	"tubelet/infer/xclip"
	"tubelet/internal/config"
)

func (r *Recogniser) loadXCLIP(ctx context.Context, cfg config.Config, purpose Purpose, progress io.Writer) error {
	actions, byDefault, err := wanted(cfg, purpose, nil)
	if err != nil {
		return err
	}
	r.Actions, r.byDefault = action.NewSet(actions), byDefault
	dir := cfg.Model
	if dir == config.DefaultModel {
		if dir, err = xclip.Repo.Fetch(ctx, progress); err != nil {
			return err
		}
	}

	var labels xclip.Labels
	words := r.Actions.Words
	if purpose == Teaching {
		words = temporal.Postures
	}
	for _, phrases := range [][]string{action.Background(), words} {
		vectors, err := xclip.EmbedCached(dir, nn.NewCPU(r.Kernels, r.Threads), phrases, CacheDir(cfg))
		if err != nil {
			return modelError(err)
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
	settings.Precision = precision(cfg, purpose)
	switch {
	case purpose == Exact:
		settings, labels.Classes, labels.Shortlist = xclip.Exact(), len(labels.Vectors), len(labels.Vectors)
	case slices.ContainsFunc(actions, action.Action.IsKinetics):
		labels.Classes, labels.Shortlist = action.Classes, action.Shortlist
	}
	if purpose == Events {
		labels.Floor = action.ShortlistFloor
	}
	if r.Model, err = xclip.Load(dir, nn.NewCPU(r.Kernels, r.Threads), settings, labels); err != nil {
		return modelError(err)
	}
	return nil
}

package pipeline

import (
	"context"
	"io"
	"os"
	"slices"

	"tubelet/infer/mgmvit"
	"tubelet/infer/nn"
	"tubelet/infer/temporal"
	"tubelet/internal/config"
)

// IsMgMViT is true of its checkpoint's name and of a file. X-CLIP is a folder.
func IsMgMViT(model string) bool {
	info, err := os.Stat(model)
	return model == config.Checkpoint || model != config.DefaultModel && err == nil && !info.IsDir()
}

// ReadMgMViT reads a file, or downloads the checkpoint by its name.
func ReadMgMViT(ctx context.Context, model string, progress io.Writer) (w mgmvit.Weights, err error) {
	if model == config.Checkpoint {
		if model, err = mgmvit.Checkpoint.Fetch(ctx, progress); err != nil {
			return w, err
		}
	}
	return mgmvit.Read(model)
}

func (r *Recogniser) loadMgMViT(ctx context.Context, cfg config.Config, purpose Purpose, progress io.Writer) error {
	weights, err := ReadMgMViT(ctx, cfg.Model, progress)
	if err != nil {
		return modelError(err)
	}
	savings := mgmvit.Granular
	if cfg.Granularity == "full" || purpose == Exact && !weights.Learned {
		savings = mgmvit.None
	}
	model, err := weights.Load(nn.NewCPU(r.Kernels, r.Threads), precision(cfg, purpose), savings)
	if err != nil {
		return modelError(err)
	}
	r.Model, r.Classes = model, weights.Classes
	// It has no text encoder, so every posture is the same to it.
	r.Postures = slices.Repeat([][]float32{make([]float32, model.VectorWidth())}, len(temporal.Postures))
	return nil
}

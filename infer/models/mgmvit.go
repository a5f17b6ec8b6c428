package models

import (
	"context"
	"io"
	"slices"

	"tubelet/infer"
	"tubelet/infer/kernel"
	"tubelet/infer/mgmvit"
	"tubelet/infer/temporal"
)

// ReadMgMViT reads a file, or downloads the checkpoint by its name.
func ReadMgMViT(ctx context.Context, name string, progress io.Writer) (mgmvit.Weights, error) {
	if name != MViTv2 {
		return mgmvit.Read(name)
	}
	path, err := mgmvit.Checkpoint.Fetch(ctx, progress)
	if err != nil {
		return mgmvit.Weights{}, err
	}
	return mgmvit.Read(path)
}

// classifier is MgMViT. A class's score is its probability.
type classifier struct {
	*mgmvit.Model
	classes []string
}

func openMgMViT(ctx context.Context, o Options) (Model, error) {
	weights, err := ReadMgMViT(ctx, o.Name, o.Progress)
	if err != nil {
		return nil, loadError(err)
	}
	savings := mgmvit.Granular
	if o.Full || o.Exact && !weights.Learned {
		savings = mgmvit.None
	}
	model, err := weights.Load(o.backend(), o.precision(), savings)
	if err != nil {
		return nil, loadError(err)
	}
	return classifier{model, weights.Classes}, nil
}

func (c classifier) Labels() Labels { return Labels{Names: c.classes, Exclusive: true} }

func (classifier) LabelScorer(labels []int) Scorer {
	return func(r infer.Reading) []float32 {
		probabilities := kernel.Softmax(r.Logits)
		scores := make([]float32, len(labels))
		for i, label := range labels {
			scores[i] = probabilities[label]
		}
		return scores
	}
}

func (classifier) Probabilities(views []infer.Reading) (surest []float32) {
	for _, r := range views {
		probabilities := kernel.Softmax(r.Logits)
		if surest == nil || slices.Max(probabilities) > slices.Max(surest) {
			surest = probabilities
		}
	}
	return surest
}

// Postures are all the same to a model that has no text encoder.
func (c classifier) Postures() ([][]float32, error) {
	return slices.Repeat([][]float32{make([]float32, c.VectorWidth())}, len(temporal.Postures)), nil
}

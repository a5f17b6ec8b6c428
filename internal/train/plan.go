// Package train fits MgMViT to labelled videos, by the recipe of its paper.
package train

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"tubelet/infer/mgmvit"
)

// Recipe is how a model is trained.
type Recipe struct {
	Epochs, Batch int
	Rate          float32
	Dropout       float32
	// Penalty weighs the mean of R in the loss. A higher one leaves fewer tokens fine.
	Penalty float32
	// Motion has a new model start out blind to what stands still.
	Motion bool
	Augmentation
	Seed uint64
}

const (
	decay, smoothing = 0.05, 0.1
	// warmUp is the share of the steps over which the rate rises.
	warmUp = 0.1
	// fewVideos is the number under which the paper's augmentation is more than a model can learn from.
	fewVideos = 1000
	// fromNothing is the fewest clips that a new model is shown by default.
	fromNothing = 16_000
)

// DefaultRecipe is the paper's, made gentler for few videos and for a model that has been trained before.
func DefaultRecipe(videos int, trained bool) Recipe {
	r := Recipe{Epochs: 100, Batch: 8, Rate: 1.6e-3, Dropout: 0.5, Penalty: 0.01}
	if r.Augmentation = (Augmentation{MinCrop: 0.05, Flip: true, RandAugment: 7, Mix: 1, Erase: 0.25}); videos < fewVideos {
		r.Augmentation = Augmentation{MinCrop: 0.7, Flip: true, RandAugment: 2, Mix: 0.1, Erase: 0.1}
		r.Rate, r.Dropout, r.Motion = 7e-4, 0.1, !trained
	}
	if r.Epochs = max(r.Epochs, fromNothing/videos); trained {
		r.Epochs, r.Rate = 30, 1e-4
	}
	return r
}

// Check says in one line what is wrong with a recipe.
func (r Recipe) Check() error {
	within := func(flag string, v, low, high float32) error {
		if v >= low && v <= high {
			return nil
		}
		return fmt.Errorf("--%s must be from %g to %g", flag, low, high)
	}
	return cmp.Or(
		within("epochs", float32(r.Epochs), 1, 100_000), within("batch", float32(r.Batch), 1, 512), within("rate", r.Rate, 1e-8, 1),
		within("dropout", r.Dropout, 0, 0.9), within("penalty", r.Penalty, 0, 100), within("min-crop", r.MinCrop, 0.01, 1),
		within("rand-augment", r.RandAugment, 0, 10), within("mix", r.Mix, 0, 1), within("erase", r.Erase, 0, 1),
	)
}

// Sized returns a design by name. Without one, it is small if there are the videos to fill that and the
// cores to train it.
func Sized(name string, videos, cores int) (mgmvit.Design, error) {
	d := mgmvit.Base()
	switch {
	case name == "tiny" || name == "" && (videos < fewVideos || cores < 16):
		d.Side, d.Length, d.Width, d.Depths = 64, 16*time.Second/15, 32, [4]int{1, 1, 3, 2}
	case name == "small" || name == "":
		d.Side, d.Width, d.Depths = 128, 64, [4]int{1, 2, 5, 2}
	case name != "base":
		return d, errors.New("--size must be tiny, small or base")
	}
	return d, nil
}

// Package fakemodel is a model for tests that needs no weights. It sees the colour in the middle of a clip's last frame.
package fakemodel

import (
	"time"

	"tubelet/clipper"
	"tubelet/infer"
	"tubelet/infer/models"
)

// Model has the labels red, green and blue. A label's score is how far that colour is above the next brightest.
type Model struct {
	// Before, if set, is called before each batch, which it may delay.
	Before func()
}

type view struct{ work infer.Work }

func (v *view) Work() infer.Work { return v.work }

// Input implements infer.Model.
func (Model) Input() infer.Input {
	return infer.Input{Frames: 8, Length: 2 * time.Second, Size: clipper.Size{Short: 32, Multiple: 32, MaxLong: 64}}
}

// Identity implements infer.Model.
func (Model) Identity() string { return "fake" }

// NewView implements infer.Model.
func (Model) NewView() infer.View { return new(view) }

// Run implements infer.Model.
func (m Model) Run(jobs []infer.Job) (readings []infer.Reading) {
	if m.Before != nil {
		m.Before()
	}
	for _, job := range jobs {
		job.View.(*view).work.Frames++
		f := job.Frames[len(job.Frames)-1]
		pixel := f.Pix[3*(f.Height/2*f.Width+f.Width/2):]
		scores := make([]float32, 3)
		for c := range scores {
			next := max(pixel[(c+1)%3], pixel[(c+2)%3])
			scores[c] = max(float32(pixel[c])-float32(next), 0) / 255
		}
		readings = append(readings, infer.Reading{Logits: scores})
	}
	return readings
}

// Labels implements models.Model.
func (Model) Labels() models.Labels { return models.Labels{Names: []string{"red", "green", "blue"}} }

// LabelScorer implements models.Model.
func (Model) LabelScorer(labels []int) models.Scorer {
	return func(r infer.Reading) (scores []float32) {
		for _, label := range labels {
			scores = append(scores, r.Logits[label])
		}
		return scores
	}
}

// Probabilities implements models.Model.
func (Model) Probabilities(views []infer.Reading) []float32 { return views[0].Logits }

// Postures implements models.Model.
func (Model) Postures() ([][]float32, error) { return nil, nil }

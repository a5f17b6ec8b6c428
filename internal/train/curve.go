package train

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"tubelet/infer/kernel"
	"tubelet/infer/mgmvit"
	"tubelet/infer/nn"
	"tubelet/internal/wholefile"
	"tubelet/video"
)

// validationClips is how many clips of a video are averaged.
const validationClips = 3

// Point is a point of the learning curve. Loss, Sampled and Fine are means since the one before.
type Point struct {
	Epoch float64 `json:"epoch"`
	Loss  float64 `json:"loss"`
	// R is the mean of all its entries. Sampled and Fine are shares of the tokens of the multi-granularity blocks.
	R       float64 `json:"r"`
	Sampled float64 `json:"sampled"`
	Fine    float64 `json:"fine"`
	// Accuracy is the share of the validation videos that are right, if there are any.
	Accuracy *float64 `json:"accuracy,omitempty"`
}

func (p Point) String() string {
	text := fmt.Sprintf("epoch %6.1f  loss %.3f", p.Epoch, p.Loss)
	if p.Sampled < 1 {
		text += fmt.Sprintf("  R %.3f  sampled %2.0f%%  fine %2.0f%%", p.R, 100*p.Sampled, 100*p.Fine)
	}
	if p.Accuracy != nil {
		text += fmt.Sprintf("  validation %3.0f%%", 100**p.Accuracy)
	}
	return text
}

// progress is the curve so far, and the sums for its next point.
type progress struct {
	Curve []Point
	Clips int
	Loss  float64
	Kept  mgmvit.Kept
}

func (p *progress) add(loss float64, kept []mgmvit.Kept) {
	p.Clips, p.Loss = p.Clips+1, p.Loss+loss
	for _, k := range kept {
		p.Kept = mgmvit.Kept{Tokens: p.Kept.Tokens + k.Tokens, Sampled: p.Kept.Sampled + k.Sampled, Fine: p.Kept.Fine + k.Fine}
	}
}

// curvePath is not that of a CSV file, which in the videos' folder would be taken for their times.
func (j Job) curvePath() string { return j.Out + ".tsv" }

func (t *trainer) plot(ctx context.Context) error {
	p := Point{Epoch: float64(t.optimiser.Steps*t.Recipe.Batch) / float64(len(t.training)), Loss: t.Loss / float64(t.Clips), Sampled: 1, Fine: 1}
	if k := t.Kept; k.Tokens > 0 {
		p.Sampled, p.Fine = float64(k.Sampled)/float64(k.Tokens), float64(k.Fine)/float64(k.Tokens)
	}
	for _, r := range t.R {
		for _, v := range r.Values {
			p.R += float64(v) / float64(len(t.R)*len(r.Values))
		}
	}
	if len(t.validation) > 0 {
		accuracy, err := t.validate(ctx)
		if err != nil {
			return err
		}
		p.Accuracy = &accuracy
	}
	t.progress = progress{Curve: append(t.Curve, p)}
	t.Report(p)

	lines := []string{"epoch\tloss\tr\tsampled\tfine\taccuracy"}
	for _, p := range t.Curve {
		line := fmt.Sprintf("%.2f\t%.4f\t%.4f\t%.4f\t%.4f\t", p.Epoch, p.Loss, p.R, p.Sampled, p.Fine)
		if p.Accuracy != nil {
			line += strconv.FormatFloat(*p.Accuracy, 'f', 4, 64)
		}
		lines = append(lines, line)
	}
	return wholefile.Write(t.curvePath(), []byte(strings.Join(lines, "\n")+"\n"), 0o644)
}

// validate shows the model the whole picture, as tubelet run does.
func (t *trainer) validate(ctx context.Context) (float64, error) {
	var right atomic.Int64
	d := t.Design
	err := t.each(len(t.validation), func(i int, _ *nn.Parameters) error {
		v, sum := t.validation[i], make([]float32, len(d.Classes))
		for n := range validationClips {
			frames, err := v.clip(ctx, d, v.Spans[n%len(v.Spans)], float64(n)/(validationClips-1), 1)
			if err != nil {
				return err
			}
			p := t.CPU.Begin()
			o := t.Forward(p, mgmvit.Pixels(normalised(cut(frames, video.Whole, d.Side))), rand.New(rand.NewPCG(0, 0)), 0)
			for class, share := range kernel.Softmax(p.Read(o.Logits, 0)[:len(sum)]) {
				sum[class] += share
			}
			p.End()
		}
		if slices.Index(sum, slices.Max(sum)) == v.class {
			right.Add(1)
		}
		return nil
	})
	return float64(right.Load()) / float64(len(t.validation)), err
}

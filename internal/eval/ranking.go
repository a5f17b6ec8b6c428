package eval

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"tubelet/infer/action"
	"tubelet/infer/granularity"
	"tubelet/internal/batch"
	"tubelet/internal/classify"
	"tubelet/internal/dataset"
	"tubelet/watch"
)

// Ranking is a row of a paper's table.
type Ranking struct {
	Videos int     `json:"videos"`
	Top1   float64 `json:"top1"`
	Top5   float64 `json:"top5"`
	Views  string  `json:"views"`
	// MultiplyAdds is the mean for one view, which papers call FLOPs.
	MultiplyAdds int `json:"multiply_adds"`
}

func (r Ranking) String() string {
	return fmt.Sprintf("top-1 %.1f%%  top-5 %.1f%%  of %d videos, at %s views of %.3g G multiply-adds\n",
		100*r.Top1, 100*r.Top5, r.Videos, r.Views, float64(r.MultiplyAdds)/1e9)
}

// Rank gives each video one answer, the mean over its views, and counts how often its label is among the best.
func Rank(ctx context.Context, p *watch.Pipeline, views classify.Views, videos []dataset.Video, log io.Writer) (Ranking, error) {
	labels := p.Engine.Model.Labels()
	if !labels.Exclusive {
		return Ranking{}, errors.New("--views is the protocol of MgMViT; give --model, or use classify --exact")
	}
	classes := map[string]int{}
	for _, v := range videos {
		if _, known := classes[v.Action]; !known {
			classes[v.Action] = action.Find(labels.Names, v.Action)
			if classes[v.Action] < 0 {
				return Ranking{}, fmt.Errorf("the model has no class %q; rename or remove that folder", v.Action)
			}
		}
	}
	type outcome struct{ rank, multiplyAdds int }
	outcomes, err := batch.Gather(ctx, videos, "Watching", log, func(v dataset.Video) (outcome, error) {
		shares, multiplyAdds, err := views.Average(ctx, p, v.Path)
		return outcome{slices.Index(granularity.Ranked(shares), classes[v.Action]), multiplyAdds}, err
	})
	r := Ranking{Videos: len(outcomes), Views: views.String()}
	for _, o := range outcomes {
		r.MultiplyAdds += o.multiplyAdds / r.Videos
		if o.rank < 5 {
			r.Top5++
		}
		if o.rank == 0 {
			r.Top1++
		}
	}
	r.Top1, r.Top5 = r.Top1/float64(r.Videos), r.Top5/float64(r.Videos)
	return r, err
}

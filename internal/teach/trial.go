package teach

import (
	"math"
	"slices"
	"strings"

	"tubelet/infer/action"
	"tubelet/infer/temporal"
	"tubelet/internal/eval"
	"tubelet/score"
)

// scored is videos that were held out, and their variations.
type scored struct {
	plain, varied []eval.Video
	watchlist     *score.Watchlist // of any fold, as they differ only in their weights
}

// trial picks thresholds with the variations too, as they are more like other cameras.
func (t teacher) trial(a *temporal.Architecture, s scored) Trial {
	videos := s.plain
	slices.SortFunc(videos, func(a, b eval.Video) int { return strings.Compare(a.Name, b.Name) })
	setup := eval.Setup{Names: t.actions, Rules: slices.Clone(s.watchlist.Rules), Hop: t.Config.Clip.Hop}
	trial := Trial{Temporal: a.Name, Thresholds: map[string]float32{}}
	all, takes := slices.Concat(videos, s.varied), map[string][]eval.Video{}
	for _, v := range all {
		takes[v.Name] = append(takes[v.Name], v)
	}
	for i, name := range t.actions {
		setup.Rules[i].Threshold = safest(setup.Curve(i, all))
		trial.Thresholds[name] = setup.Rules[i].Threshold
	}
	trial.Report = setup.Measure(videos)
	for i, v := range videos {
		trial.faults, trial.losses = append(trial.faults, 0), append(trial.losses, 0)
		if trial.Videos[i].Faults() != "" {
			trial.faults[i], trial.Wrong = 1, trial.Wrong+1
		}
		for _, take := range takes[v.Name] {
			trial.losses[i] += setup.Loss(take) / float64(len(takes[v.Name]))
		}
		trial.Loss += trial.losses[i] / float64(len(videos))
		if named(s.watchlist, v) == v.Action {
			trial.Named++
		}
	}
	return trial
}

// named is the answer of tubelet classify.
func named(w *score.Watchlist, v eval.Video) string {
	names := append(w.Names(), action.None)
	return names[score.Top(w.Classify(v.Clips))[0]]
}

// safest takes the threshold with the fewest misses and false alarms at it and near it, so that it
// lies in the middle of a range that works. Of equals it takes the nearest to a half.
func safest(curve []eval.Point) (threshold float32) {
	least := math.Inf(1)
	for _, at := range curve {
		var cost, total float64
		for _, p := range curve {
			nearness := math.Exp(-math.Abs(float64(p.Threshold-at.Threshold)) / 0.06)
			cost, total = cost+nearness*float64(p.Occurrences-p.Found+p.False), total+nearness
		}
		if cost = cost/total + 0.1*math.Abs(float64(at.Threshold)-0.5); cost < least {
			least, threshold = cost, at.Threshold
		}
	}
	return threshold
}

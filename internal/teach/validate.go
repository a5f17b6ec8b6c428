package teach

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"tubelet/infer/action"
	"tubelet/infer/taught"
	"tubelet/infer/temporal"
	"tubelet/internal/dataset"
	"tubelet/internal/eval"
	"tubelet/internal/pipeline"
	"tubelet/internal/terminal"
	"tubelet/smooth"
)

const maxFolds = 5

// folds shares recordings out, keeping each group together and the labels even. Copies of a file
// are one group. It uses the users' groups unless all of some action is in one.
func (t teacher) folds(recordings []*recording) (folds [][]*recording, grouped bool) {
	groupOf := func(r *recording) string {
		if grouped && r.Group != "" {
			return r.Group
		}
		return string(r.content[:])
	}
	grouped = slices.ContainsFunc(recordings, func(r *recording) bool { return r.Group != "" })
	for _, name := range t.actions {
		own := slices.DeleteFunc(slices.Clone(recordings), func(r *recording) bool { return r.Action != name })
		if grouped && !slices.ContainsFunc(own, func(r *recording) bool { return groupOf(r) != groupOf(own[0]) }) {
			t.say(fmt.Sprintf("All of %q is in one group, so single videos are held out instead.", name))
			grouped = false
		}
	}
	var groups [][]*recording
	places := map[string]int{}
	for _, r := range recordings {
		if _, known := places[groupOf(r)]; !known {
			places[groupOf(r)], groups = len(groups), append(groups, nil)
		}
		groups[places[groupOf(r)]] = append(groups[places[groupOf(r)]], r)
	}
	slices.SortStableFunc(groups, func(a, b []*recording) int { return len(b) - len(a) })

	folds = make([][]*recording, min(len(groups), maxFolds))
	counts := map[string]*[maxFolds]int{}
	for _, group := range groups {
		crowding := make([]int, len(folds))
		for _, r := range group {
			if counts[r.Action] == nil {
				counts[r.Action] = new([maxFolds]int)
			}
			for f := range folds {
				crowding[f] += counts[r.Action][f]*len(recordings) + len(folds[f])
			}
		}
		f := slices.Index(crowding, slices.Min(crowding))
		for _, r := range group {
			folds[f] = append(folds[f], r)
			counts[r.Action][f]++
		}
	}
	return folds, grouped
}

// choose validates each candidate, and fits the one that it takes to all recordings.
func (t teacher) choose(ctx context.Context, recordings []*recording) (Result, *taught.Model, error) {
	folds, grouped := t.folds(recordings)
	if len(folds) < 2 {
		return Result{}, nil, fmt.Errorf("all %d videos are the same file", len(recordings))
	}
	candidates := t.candidates()
	bar := terminal.Progress(t.Log, "Learning", len(folds)*len(candidates)+1)
	defer bar.Finish() //nolint:errcheck // only progress
	heldOut := make([]scored, len(candidates))
	for fold, err := range pipeline.Each(ctx, folds, func(out []*recording) (fold []scored, _ error) {
		f := t.newFitter(slices.DeleteFunc(slices.Clone(recordings), func(r *recording) bool { return slices.Contains(out, r) }))
		for _, a := range candidates {
			m, err := f.fit(ctx, a)
			if err != nil {
				return nil, err
			}
			var s scored
			for _, r := range out {
				s.plain = append(s.plain, score(m, r.takes[0]))
				for _, take := range r.takes[1:] {
					s.varied = append(s.varied, score(m, take))
				}
			}
			fold = append(fold, s)
			_ = bar.Add(1)
		}
		return fold, nil
	}) {
		if err != nil {
			return Result{}, nil, err
		}
		for i, s := range fold {
			heldOut[i] = scored{append(heldOut[i].plain, s.plain...), append(heldOut[i].varied, s.varied...)}
		}
	}
	if ctx.Err() != nil {
		return Result{}, nil, context.Cause(ctx)
	}

	result := Result{File: t.Out, Folds: len(folds), Grouped: grouped}
	for i, a := range candidates {
		result.Trials = append(result.Trials, t.trial(a, heldOut[i]))
	}
	result.Trial = cheapestOfTheBest(result.Trials)
	m, err := t.newFitter(recordings).fit(ctx, temporal.Named(result.Temporal))
	for i := 0; err == nil && i < len(m.Actions); i++ {
		m.Actions[i].Threshold = result.Thresholds[m.Actions[i].Name]
	}
	return result, m, err
}

// scored is videos that were held out, and their variations.
type scored struct{ plain, varied []eval.Video }

// trial picks thresholds with the variations too, as they are more like other cameras.
func (t teacher) trial(a *temporal.Architecture, s scored) Trial {
	videos := s.plain
	slices.SortFunc(videos, func(a, b eval.Video) int { return strings.Compare(a.Name, b.Name) })
	setup := eval.Setup{Names: t.actions, Hop: t.Config.Clip.Hop}
	rule := pipeline.DefaultRule(action.Action{Taught: &taught.Model{Architecture: a, Actions: []taught.Action{{}}}})
	setup.Rules = slices.Repeat([]smooth.Rule{rule}, len(t.actions))
	trial := Trial{Temporal: a.Name, Thresholds: map[string]float32{}}
	for i, name := range t.actions {
		setup.Rules[i].Threshold = safest(setup.Curve(i, slices.Concat(videos, s.varied)))
		trial.Thresholds[name] = setup.Rules[i].Threshold
	}
	trial.Report = setup.Measure(videos)
	for i, v := range videos {
		if trial.Videos[i].Faults() != "" {
			trial.Wrong++
		}
		if t.named(v) == v.Action {
			trial.Named++
		}
	}
	return trial
}

// named is the answer of tubelet classify.
func (t teacher) named(v eval.Video) string {
	sums := make([]float32, len(t.actions)+1)
	for _, c := range v.Clips {
		var total float32
		for i, score := range c.Highest() {
			sums[i], total = sums[i]+score, total+score
		}
		sums[len(t.actions)] += max(1-total, 0)
	}
	return append(slices.Clone(t.actions), dataset.None)[slices.Index(sums, slices.Max(sums))]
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

// cheapestOfTheBest takes the first trial that is within one standard error of the best, paired by video.
func cheapestOfTheBest(trials []Trial) Trial {
	best := slices.MinFunc(trials, func(a, b Trial) int { return a.Wrong - b.Wrong })
	return trials[slices.IndexFunc(trials, func(t Trial) bool {
		differing := 0
		for i, v := range t.Videos {
			if (v.Faults() == "") != (best.Videos[i].Faults() == "") {
				differing++
			}
		}
		return float64(t.Wrong-best.Wrong) <= math.Sqrt(float64(differing))
	})]
}

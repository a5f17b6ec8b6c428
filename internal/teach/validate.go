package teach

import (
	"context"
	"fmt"
	"slices"

	"tubelet/infer/taught"
	"tubelet/infer/temporal"
	"tubelet/internal/batch"
	"tubelet/internal/terminal"
)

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
	for fold, err := range batch.Each(ctx, folds, func(out []*recording) (fold []scored, _ error) {
		f := t.newFitter(slices.DeleteFunc(slices.Clone(recordings), func(r *recording) bool { return slices.Contains(out, r) }))
		for _, a := range candidates {
			m, err := f.fit(ctx, a)
			if err != nil {
				return nil, err
			}
			var s scored
			s.watchlist, err = t.watchlist(m)
			if err != nil {
				return nil, err
			}
			for _, r := range out {
				s.plain = append(s.plain, r.takes[0].scores(s.watchlist))
				for _, take := range r.takes[1:] {
					s.varied = append(s.varied, take.scores(s.watchlist))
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
			heldOut[i] = scored{append(heldOut[i].plain, s.plain...), append(heldOut[i].varied, s.varied...), s.watchlist}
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

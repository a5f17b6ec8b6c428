package pipeline

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"tubelet/decode"
	"tubelet/infer"
	"tubelet/infer/action"
	"tubelet/infer/kernel"
	"tubelet/infer/taught"
	"tubelet/internal/batch"
	"tubelet/internal/dataset"
)

// Answer is what a video shows.
type Answer struct {
	File string  `json:"file"`
	Top  []Guess `json:"top"`
}

// Guess is an action and its score, from 0 to 1.
type Guess struct {
	Action string  `json:"action"`
	Score  float32 `json:"score"`
	// Logit is the published model's, and is given only by it.
	Logit float32 `json:"logit,omitzero"`
}

// Classify answers for each file in turn. An error stands for one file.
func (p Player) Classify(ctx context.Context, files []string, exact bool) iter.Seq2[Answer, error] {
	classify, w := p.average, p.Watchlist(p.cfg, p.camera)
	if exact && p.Classes != nil {
		classify = p.views
	} else if exact {
		classify = p.exact
	}
	return batch.Each(ctx, files, func(file string) (Answer, error) {
		guesses, err := classify(ctx, file, w)
		return Answer{file, best(guesses)}, err
	})
}

// best returns up to five guesses, best first.
func best(guesses []Guess) []Guess {
	slices.SortStableFunc(guesses, func(a, b Guess) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Logit, a.Logit)) })
	return guesses[:min(len(guesses), 5)]
}

// chosen is false of the default actions, which start with the Kinetics labels or are the model's classes.
func (p Player) chosen() bool {
	return len(p.cfg.Actions)+len(p.camera.Actions) > 0 || slices.Contains(p.Classes, dataset.None)
}

// guesses has one for each action, and then one for none if the user chose the actions.
func (p Player) guesses(w *Watchlist) (guesses []Guess) {
	for _, name := range w.Names {
		guesses = append(guesses, Guess{Action: name})
	}
	if p.chosen() {
		guesses = append(guesses, Guess{Action: dataset.None})
	}
	return guesses
}

// average is the mean over a video's overlapping clips, of the best of each clip's views.
func (p Player) average(ctx context.Context, file string, w *Watchlist) ([]Guess, error) {
	guesses, clips, scorer := p.guesses(w), float32(0), w.NewScorer()
	err := p.Play(ctx, FileDecoder(ctx, file), func(r infer.Result) {
		scores := scorer.Score(r).Highest()
		switch {
		case p.chosen():
			scores = append(scores, w.none(scores))
		case p.Classes != nil:
			scores = classShares(r.Readings)
		default:
			copy(scores, kineticsShares(r.Readings))
		}
		for i, score := range scores {
			guesses[i].Score += score
		}
		clips++
	})
	for i := range guesses {
		guesses[i].Score /= clips
	}
	return guesses, err
}

// none is the score of no action. Those taught or trained together exclude each other, so theirs add up.
func (w *Watchlist) none(scores []float32) float32 {
	sums, most := map[*taught.Model]float32{}, slices.Max(scores)
	for i, place := range w.places {
		if a := w.set.Actions[place]; a.Taught != nil || a.Own {
			sums[a.Taught] += scores[i]
			most = max(most, sums[a.Taught])
		}
	}
	return max(1-most, 0)
}

// classShares is the probability of each class, in the view that is surest of one.
func classShares(readings []infer.Reading) (best []float32) {
	for _, r := range readings {
		if shares := kernel.Softmax(r.Logits); best == nil || slices.Max(shares) > slices.Max(best) {
			best = shares
		}
	}
	return best
}

// kineticsShares is the probability of each Kinetics label, in the view that matches one best.
func kineticsShares(readings []infer.Reading) []float32 {
	var best []float32
	var labels []infer.Candidate
	for _, r := range readings {
		var logits []float32
		for _, c := range r.Shortlist {
			logits = append(logits, c.Logit)
		}
		if best == nil || slices.Max(logits) > slices.Max(best) {
			best, labels = logits, r.Shortlist
		}
	}
	shares := make([]float32, action.Classes)
	for i, share := range kernel.Softmax(best) {
		shares[labels[i].Label] = share
	}
	return shares
}

// views is MgMViT's published protocol.
func (p Player) views(ctx context.Context, file string, w *Watchlist) ([]Guess, error) {
	shares, _, err := p.Average(ctx, file, published)
	if err != nil {
		return nil, err
	}
	guesses, rest := p.guesses(w), float32(1)
	for i, place := range w.places {
		guesses[i].Score = shares[w.set.Actions[place].Class]
		rest -= guesses[i].Score
	}
	if p.chosen() {
		guesses[len(w.places)].Score = max(rest, 0)
	}
	return guesses, nil
}

// exact is X-CLIP's published protocol: one clip spread over the video, centre crop, one softmax. Every
// action must be one phrase.
func (p Player) exact(ctx context.Context, file string, w *Watchlist) ([]Guess, error) {
	in := p.Model.Input()
	frames, err := decode.Spread(ctx, file, in.Frames, decode.Options{Short: in.Short, HWAccel: p.cfg.HWAccel})
	if err != nil {
		return nil, err
	}
	job := infer.Job{View: p.Model.NewView()}
	for _, f := range frames {
		job.Frames = append(job.Frames, f.Square(in.Short, 0.5))
	}
	all := p.alone(job).Refined()

	guesses := p.guesses(w)
	logits := slices.Repeat([]float32{action.Quiet(all)}, len(guesses))
	for i, place := range w.places {
		logits[i] = all[p.Actions.Label(place)]
	}
	for i, share := range kernel.Softmax(logits) {
		guesses[i].Score, guesses[i].Logit = share, logits[i]
	}
	return guesses, nil
}

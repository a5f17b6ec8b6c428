package pipeline

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"tubelet/clipper"
	"tubelet/decode"
	"tubelet/infer"
	"tubelet/infer/action"
	"tubelet/internal/config"
)

// None is the answer that no watched action is seen.
const None = "none"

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

// Classify answers for each file in turn, while working on several. An error stands for one file.
func (r *Recogniser) Classify(ctx context.Context, cfg config.Config, files []string, exact bool) iter.Seq2[Answer, error] {
	return func(yield func(Answer, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		e := r.start(ctx, cfg)
		classify := e.average
		if exact {
			classify = e.exact
		}
		type outcome struct {
			guesses []Guess
			err     error
		}
		var started []chan outcome
		for i, file := range files {
			for len(started) < min(len(files), i+2*r.Threads) { // so that some decode while others are in the model
				next, done := files[len(started)], make(chan outcome, 1)
				started = append(started, done)
				go func() {
					guesses, err := classify(ctx, next)
					done <- outcome{guesses, err}
				}()
			}
			o := <-started[i]
			if ctx.Err() != nil || !yield(Answer{file, best(o.guesses)}, o.err) {
				return
			}
		}
	}
}

// best returns up to five guesses, best first.
func best(guesses []Guess) []Guess {
	slices.SortStableFunc(guesses, func(a, b Guess) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Logit, a.Logit)) })
	return guesses[:min(len(guesses), 5)]
}

// guesses has one for each default action, and then None if the user chose the actions.
func (e engine) guesses() (guesses []Guess) {
	for _, a := range defaults(e.cfg) {
		guesses = append(guesses, Guess{Action: a.Name})
	}
	if len(e.cfg.Actions) > 0 {
		guesses = append(guesses, Guess{Action: None})
	}
	return guesses
}

// average is the mean over a video's overlapping clips.
func (e engine) average(ctx context.Context, file string) ([]Guess, error) {
	var c chain
	guesses, clips := e.guesses(), float32(0)
	for r := range e.results(ctx, &c, config.Camera{}, false, fileDecoder(ctx, file)) {
		clips++
		if n := len(e.cfg.Actions); n > 0 {
			scores := e.Actions.Score(r.Reading)[:n]
			for i, score := range append(scores, 1-slices.Max(scores)) {
				guesses[i].Score += score
			}
			continue
		}
		logits := make([]float32, len(r.Shortlist))
		for i, candidate := range r.Shortlist {
			logits[i] = candidate.Logit
		}
		for i, p := range softmax(logits) {
			guesses[r.Shortlist[i].Label].Score += p
		}
	}
	for i := range guesses {
		guesses[i].Score /= clips
	}
	return guesses, c.wait()
}

// exact is the published protocol: one clip spread over the video, centre crop, one softmax.
func (e engine) exact(ctx context.Context, file string) ([]Guess, error) {
	in := e.Model.Input()
	frames, err := decode.Spread(ctx, file, in.Frames, decode.Options{Short: in.Short, HWAccel: e.cfg.HWAccel})
	if err != nil {
		return nil, err
	}
	job := infer.Job{View: e.Model.NewView()}
	for _, f := range frames {
		job.Frames = append(job.Frames, new(clipper.CentreSquare(f)))
	}
	all := e.Model.Run([]infer.Job{job})[0].Refined()

	guesses := e.guesses()
	logits := make([]float32, len(guesses))
	for i := range guesses {
		if i == len(e.cfg.Actions) && i > 0 {
			logits[i] = action.Quiet(all)
		} else {
			logits[i] = all[e.Actions.Label(i)]
		}
	}
	for i, p := range softmax(logits) {
		guesses[i].Score, guesses[i].Logit = p, logits[i]
	}
	return guesses, nil
}

func softmax(logits []float32) []float32 {
	shares, top, sum := make([]float32, len(logits)), slices.Max(logits), float32(0)
	for i, l := range logits {
		shares[i] = float32(math.Exp(float64(l - top)))
		sum += shares[i]
	}
	for i := range shares {
		shares[i] /= sum
	}
	return shares
}

// Package classify gives one answer for a whole video.
package classify

import (
	"context"
	"iter"
	"slices"

	"tubelet/infer"
	"tubelet/infer/action"
	"tubelet/infer/kernel"
	"tubelet/internal/batch"
	"tubelet/score"
	"tubelet/watch"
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

// Classifier answers with a pipeline's actions.
type Classifier struct {
	*watch.Pipeline
	// Chosen says that the user chose the actions, so that the answer may be none. Otherwise it is always a label.
	Chosen bool
	// Exact follows the model's published protocol.
	Exact bool
}

// method returns a score for each action and then one for none, and their logits if it has those.
type method func(ctx context.Context, file string) (scores, logits []float32, err error)

// Each answers for each file in turn. An error stands for one file.
func (c Classifier) Each(ctx context.Context, files []string) iter.Seq2[Answer, error] {
	names := c.Watchlist.Names()
	if c.Chosen || slices.Contains(c.Engine.Model.Labels().Names, action.None) {
		names = append(names, action.None)
	}
	classify := c.meanProbabilities
	switch {
	case c.Exact:
		classify = c.published()
	case len(names) > len(c.Watchlist.Entries):
		classify = c.meanScores
	}
	return batch.Each(ctx, files, func(file string) (Answer, error) {
		scores, logits, err := classify(ctx, file)
		if err != nil {
			return Answer{}, err
		}
		return answer(file, names, scores, logits), nil
	})
}

func answer(file string, names []string, scores, logits []float32) Answer {
	a := Answer{File: file}
	if logits == nil {
		for _, i := range score.Top(scores[:len(names)]) {
			a.Top = append(a.Top, Guess{Action: names[i], Score: scores[i]})
		}
		return a
	}
	probabilities := kernel.Softmax(logits[:len(names)])
	for _, i := range score.Top(logits[:len(names)]) {
		a.Top = append(a.Top, Guess{Action: names[i], Score: probabilities[i], Logit: logits[i]})
	}
	return a
}

func (c Classifier) meanScores(ctx context.Context, file string) (scores, logits []float32, err error) {
	clips, err := c.Scores(ctx, file)
	if err != nil {
		return nil, nil, err
	}
	return c.Watchlist.Classify(clips), nil, nil
}

// meanProbabilities is meanScores with each label's probability in the place of its score.
func (c Classifier) meanProbabilities(ctx context.Context, file string) (scores, logits []float32, err error) {
	scorer := c.Watchlist.NewScorer()
	var rows [][]float32
	err = c.Play(ctx, watch.FileDecoder(file), func(r infer.Result) {
		row := scorer.Score(r).Highest()
		probabilities := c.Engine.Model.Probabilities(r.Readings)
		for i, e := range c.Watchlist.Entries {
			if e.Kind == score.Label || e.Kind == score.Class {
				row[i] = probabilities[e.Label]
			}
		}
		rows = append(rows, row)
	})
	if err != nil {
		return nil, nil, err
	}
	return score.Mean(rows), nil, nil
}

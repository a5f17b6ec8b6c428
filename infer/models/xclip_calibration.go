package models

import (
	"math"
	"slices"

	"tubelet/infer"
	"tubelet/infer/action"
	"tubelet/infer/kernel"
	"tubelet/infer/temporal"
)

// These are in logits, which are 100 times a cosine. docs/accuracy.md says how they were chosen.
const (
	kineticsFloor = 26
	wordsFloor    = 21
	idleMargin    = 1
	// kineticsEdge makes a probability of 0.4 score 0.5, since like labels share a clip's probability.
	kineticsEdge = 0.4
	// wordsRank is the place among the Kinetics labels that words must beat. The model was trained
	// on those labels, so even the right words seldom come first.
	wordsRank = 5
	// changeFloor is how far the frame vector must move in the direction from some words to others.
	// Chance moves it about equally in every direction, so one floor serves all phrases.
	changeFloor = 7.5
)

func kineticsScorer(labels []int) Scorer {
	return func(r infer.Reading) []float32 {
		scores := make([]float32, len(labels))
		for i, label := range labels {
			scores[i] = kineticsScore(r, label)
		}
		return scores
	}
}

// kineticsScore is a label's share among the shortlist and nothing happening.
func kineticsScore(r infer.Reading, label int) float32 {
	at := slices.IndexFunc(r.Shortlist, func(c infer.Candidate) bool { return c.Label == label })
	if at < 0 {
		return 0
	}
	logit := r.Shortlist[at].Logit
	odds := exp(max(kineticsFloor, quiet(r.Logits)) - logit)
	for _, rival := range r.Shortlist {
		if rival.Label != label && rival.Label < action.Classes {
			odds += exp(rival.Logit - logit)
		}
	}
	return 1 / (1 + odds*exp(-kineticsEdge))
}

func (*textModel) Probabilities(views []infer.Reading) []float32 {
	var bestLogits []float32
	var bestLabels []infer.Candidate
	for _, r := range views {
		var logits []float32
		for _, c := range r.Shortlist {
			logits = append(logits, c.Logit)
		}
		if bestLogits == nil || slices.Max(logits) > slices.Max(bestLogits) {
			bestLogits, bestLabels = logits, r.Shortlist
		}
	}
	probabilities := make([]float32, action.Classes)
	for i, p := range kernel.Softmax(bestLogits) {
		probabilities[bestLabels[i].Label] = p
	}
	return probabilities
}

func (l *lexicon) WordScorer(descriptions []Description) (Scorer, error) {
	var phrases [][]*phrase // of each: its words, then its counter-examples
	for _, d := range descriptions {
		found, err := l.lookUp(append([]string{d.Words}, d.Unless...))
		if err != nil {
			return nil, err
		}
		phrases = append(phrases, found)
	}
	return func(r infer.Reading) []float32 {
		ranked := slices.Sorted(slices.Values(r.Logits[:action.Classes]))
		bar := max(wordsFloor, ranked[action.Classes-wordsRank])
		scores := make([]float32, len(phrases))
		for i, p := range phrases {
			scores[i] = wordsScore(r, p[0], p[1:], bar)
		}
		return scores
	}, nil
}

// wordsScore takes the logit that any words must beat.
func wordsScore(r infer.Reading, words *phrase, unless []*phrase, bar float32) float32 {
	for _, rival := range words.rivals {
		bar = max(bar, r.Logits[rival]+idleMargin)
	}
	for _, counter := range unless {
		bar = max(bar, counter.logit(r))
	}
	return sigmoid(words.logit(r) - bar)
}

func (l *lexicon) ChangeScorer(from, to, unless []string) (func(temporal.Observation) float32, error) {
	phrases, err := l.lookUp(slices.Concat(from, to, unless))
	if err != nil {
		return nil, err
	}
	vectors := units(phrases)
	before := kernel.Mean(vectors[:len(from)])
	after := kernel.Mean(vectors[len(from):][:len(to)])
	direction := kernel.Normalize(kernel.Difference(after, before))
	var contrasts [][]float32 // from each counter-example to the end state
	for _, counter := range vectors[len(from)+len(to):] {
		contrasts = append(contrasts, kernel.Difference(kernel.Normalize(after), counter))
	}
	return func(o temporal.Observation) float32 {
		dot := kernel.Active().Dot
		margin := 100*dot(o.Change(), direction) - changeFloor
		late := o.Late()
		for _, contrast := range contrasts {
			margin = min(margin, 100*dot(late, contrast))
		}
		return sigmoid(margin)
	}, nil
}

// quiet is the logit of nothing happening: that of the best idle scene, and never under a floor.
func quiet(logits []float32) float32 {
	return max(wordsFloor, slices.Max(logits[action.Classes:][:len(idle)])+idleMargin)
}

func sigmoid(x float32) float32 { return 1 / (1 + exp(-x)) }

func exp(x float32) float32 { return float32(math.Exp(float64(x))) }

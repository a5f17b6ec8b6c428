package action

import (
	"math"
	"slices"

	"tubelet/infer"
	"tubelet/infer/kernel"
	"tubelet/infer/temporal"
)

// Classes is the number of Kinetics labels, which are the first of the model's labels.
const Classes = 400

// What a model should be told about the Kinetics labels.
const (
	// Shortlist is how many deserve a better logit. The winner is nearly always among them.
	Shortlist = 8
	// ShortlistFloor is the logit under which none of them can come near to an event.
	ShortlistFloor = 23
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

// kineticsScore is a label's share among the shortlist and nothing happening.
func kineticsScore(r infer.Reading, label int) float32 {
	at := slices.IndexFunc(r.Shortlist, func(c infer.Candidate) bool { return c.Label == label })
	if at < 0 {
		return 0
	}
	odds := exp(max(kineticsFloor, Quiet(r.Logits)) - r.Shortlist[at].Logit)
	for _, rival := range r.Shortlist {
		if rival.Label != label && rival.Label < Classes {
			odds += exp(rival.Logit - r.Shortlist[at].Logit)
		}
	}
	return 1 / (1 + odds*exp(-kineticsEdge))
}

// wordsBar is the logit that any words must beat.
func wordsBar(logits []float32) float32 {
	return max(wordsFloor, slices.Sorted(slices.Values(logits[:Classes]))[Classes-wordsRank])
}

func (s *Set) wordsScore(action int, logits []float32, bar float32) float32 {
	for _, rival := range s.rivals[action] {
		bar = max(bar, logits[rival]+idleMargin)
	}
	for _, phrase := range s.Actions[action].Unless {
		bar = max(bar, logits[s.labels[phrase]])
	}
	return 1 / (1 + exp(bar-logits[s.Label(action)]))
}

func (s *Set) changeScore(a Action) func(temporal.Observation) []float32 {
	to, dot := s.mean(a.To), kernel.Active().Dot
	direction := kernel.Normalize(kernel.Difference(to, s.mean(a.From)))
	return func(c temporal.Observation) []float32 {
		margin, late := 100*dot(c.Change(), direction)-changeFloor, c.Late()
		for _, phrase := range a.Unless {
			margin = min(margin, 100*dot(late, kernel.Difference(kernel.Normalize(to), s.vectors[s.labels[phrase]])))
		}
		return []float32{1 / (1 + exp(-margin))}
	}
}

// Quiet is the logit of nothing happening: that of the best idle scene, and never under a floor.
func Quiet(logits []float32) float32 {
	return max(wordsFloor, slices.Max(logits[Classes:Classes+len(idle)])+idleMargin)
}

func exp(x float32) float32 { return float32(math.Exp(float64(x))) }

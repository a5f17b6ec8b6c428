package score

import (
	"tubelet/infer/models"
	"tubelet/infer/taught"
	"tubelet/infer/temporal"
)

// groupScorer scores actions of one kind. There is a type for each kind.
type groupScorer interface {
	// scores has one for each action, or is nil if all are 0.
	scores(s Sighting, past *history) []float32
	// exclusive reports whether the actions exclude each other, so that their scores add up.
	exclusive() bool
}

// labels are among many that the model knows.
type labels models.Scorer

func (l labels) scores(s Sighting, _ *history) []float32 { return l(s.Reading) }
func (labels) exclusive() bool                           { return false }

// words are descriptions.
type words models.Scorer

func (w words) scores(s Sighting, _ *history) []float32 { return w(s.Reading) }
func (words) exclusive() bool                           { return false }

// classes are those that the model was trained on.
type classes struct {
	score models.Scorer
	// needMotion says that the model has no class for a still picture, which therefore scores 0.
	needMotion bool
}

func (c classes) scores(s Sighting, _ *history) []float32 {
	if s.Covered || c.needMotion && s.Observation.Still() {
		return nil
	}
	return c.score(s.Reading)
}

func (classes) exclusive() bool { return true }

// change is one from some words to others.
type change struct {
	score func(temporal.Observation) float32
	words string
}

func (c change) scores(s Sighting, past *history) []float32 {
	if s.Covered {
		return nil
	}
	score := func(o temporal.Observation) []float32 { return []float32{c.score(o)} }
	return past.follow(changeKey{words: c.words}, s.Observation, score)
}

func (change) exclusive() bool { return false }

// taughtClasses are some of a taught file's.
type taughtClasses struct {
	model   *taught.Model
	classes []int
}

func (t *taughtClasses) scores(s Sighting, past *history) []float32 {
	if s.Covered {
		return nil
	}
	var all []float32
	if t.model.Lasting {
		all = past.follow(changeKey{model: t.model}, s.Observation, t.model.Score)
	} else {
		all = t.model.Score(s.Observation)
	}
	scores := make([]float32, len(t.classes))
	for i, class := range t.classes {
		scores[i] = all[class]
	}
	return scores
}

func (*taughtClasses) exclusive() bool { return true }

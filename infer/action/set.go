// Package action turns a model's logits into a score for each action.
//
// An action is judged against a fixed background: the Kinetics labels, phrases for scenes in which
// nothing happens, and a floor. No score depends on which other actions are watched, and in most
// clips all are near zero.
package action

import (
	"math"
	"slices"

	"tubelet/infer"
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

// These are in logits, which are 100 times a cosine. docs/actions.md says how they were chosen.
const (
	kineticsFloor = 26
	wordsFloor    = 21
	idleMargin    = 1
	// kineticsEdge makes a probability of 0.4 score 0.5, since like labels share a clip's probability.
	kineticsEdge = 0.4
	// wordsRank is the place among the Kinetics labels that words must beat. The model was trained
	// on those labels, so even the right words seldom come first.
	wordsRank = 5
)

var idle = []string{
	"a person", "a person standing", "a person walking", "a person sitting", "a person lying down",
	"a person sitting on a chair", "a person standing still in a room", "a person walking across a room",
	"people standing around", "people walking", "people talking", "cars driving on a road",
	"a room", "an empty room", "an empty street", "nothing is happening",
	"a photo", "a video", "a black screen", "security camera footage",
}

// Background returns the phrases that every set needs: the Kinetics labels, then the idle scenes.
func Background() []string { return append(Kinetics(), idle...) }

// Action is something to watch for.
type Action struct {
	Name string
	// Words describe it. Without them, Name is a Kinetics label.
	Words string
}

// Set scores some actions. The model's labels must be Background and then Words.
type Set struct {
	Actions []Action
	Words   []string
	labels  []int   // of each action
	rivals  [][]int // for each of Words, the labels of the idle scenes that it must beat
}

// NewSet returns a set of actions, whose Kinetics labels must exist.
func NewSet(actions []Action) *Set {
	s, kinetics := &Set{Actions: actions}, Kinetics()
	for _, a := range actions {
		if a.Words == "" {
			s.labels = append(s.labels, slices.Index(kinetics, a.Name))
			continue
		}
		s.labels = append(s.labels, Classes+len(idle)+len(s.Words))
		s.Words, s.rivals = append(s.Words, a.Words), append(s.rivals, rivals(a.Words))
	}
	return s
}

// Label is an action's place among the model's labels.
func (s *Set) Label(action int) int { return s.labels[action] }

// HasKinetics reports whether the set needs the model's shortlist.
func (s *Set) HasKinetics() bool { return len(s.Words) < len(s.Actions) }

// Score returns a score from 0 to 1 for each action. At 0.5 an action is level with its background.
func (s *Set) Score(r infer.Reading) []float32 {
	var kinetics [Classes]float32
	quiet := max(kineticsFloor, Quiet(r.Logits))
	for _, c := range r.Shortlist {
		if c.Label >= Classes {
			continue
		}
		odds := exp(quiet - c.Logit)
		for _, rival := range r.Shortlist {
			if rival.Label != c.Label && rival.Label < Classes {
				odds += exp(rival.Logit - c.Logit)
			}
		}
		kinetics[c.Label] = 1 / (1 + odds*exp(-kineticsEdge))
	}

	var ranked float32
	if len(s.Words) > 0 {
		ranked = slices.Sorted(slices.Values(r.Logits[:Classes]))[Classes-wordsRank]
	}
	scores := make([]float32, len(s.labels))
	for i, label := range s.labels {
		if label < Classes {
			scores[i] = kinetics[label]
			continue
		}
		background := max(wordsFloor, ranked)
		for _, rival := range s.rivals[label-Classes-len(idle)] {
			background = max(background, r.Logits[rival]+idleMargin)
		}
		scores[i] = 1 / (1 + exp(background-r.Logits[label]))
	}
	return scores
}

// Quiet is the logit of nothing happening: that of the best idle scene, and never under a floor.
func Quiet(logits []float32) float32 {
	return max(wordsFloor, slices.Max(logits[Classes:Classes+len(idle)])+idleMargin)
}

func exp(x float32) float32 { return float32(math.Exp(float64(x))) }

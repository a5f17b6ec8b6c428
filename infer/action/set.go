// Package action turns what a model saw into a score for each action.
//
// An action is judged against a fixed background: the Kinetics labels, phrases for scenes in which
// nothing happens, and a floor. No score depends on which other actions are watched, and in most
// clips all are near zero.
package action

import (
	"slices"
	"time"

	"tubelet/infer"
	"tubelet/infer/kernel"
	"tubelet/infer/taught"
)

// Action is something to watch for: words, a change From some words To others, or a Class that a
// model was Taught or that is the model's Own. With none of them, Name is a Kinetics label.
type Action struct {
	Name     string
	Words    string
	From, To []string
	// Unless lists what must match worse than Words, or than To.
	Unless []string
	Taught *taught.Model
	Own    bool
	Class  int
	// Moves says that an Own class scores 0 in a still picture, as the model has none for that.
	Moves bool
}

// Stays is how long the action's change must last for it to count. It is 0 if it leaves none.
func (a Action) Stays() time.Duration {
	if len(a.To) > 0 || a.Taught != nil && a.Taught.Lasting {
		return time.Second
	}
	return 0
}

// Set scores some actions. The model's labels must be Background, and may go on with Words.
type Set struct {
	Actions []Action
	Words   []string

	labels  map[string]int
	rivals  [][]int     // for each action in words, the labels of the idle scenes that it must beat
	vectors [][]float32 // of each label, at length one
}

// NewSet returns a set of actions, whose Kinetics labels must exist. Call Bind before judging.
func NewSet(actions []Action) *Set {
	s := &Set{Actions: actions, labels: map[string]int{}}
	background := Background()
	for label, phrase := range background {
		s.labels[phrase] = label
	}
	for _, a := range actions {
		for _, phrase := range slices.Concat([]string{a.Words}, a.From, a.To, a.Unless) {
			if _, known := s.labels[phrase]; !known && phrase != "" {
				s.labels[phrase], s.Words = len(background)+len(s.Words), append(s.Words, phrase)
			}
		}
		s.rivals = append(s.rivals, rivals(a.Words))
	}
	return s
}

// Bind gives the set the model's vector for each label.
func (s *Set) Bind(vectors [][]float32) {
	for _, v := range vectors {
		s.vectors = append(s.vectors, kernel.Normalize(v))
	}
}

// Label is the place among the model's labels of an action that is one phrase, or else -1.
func (s *Set) Label(action int) int {
	switch a := s.Actions[action]; {
	case a.Words != "":
		return s.labels[a.Words]
	case a.IsKinetics():
		return s.labels[a.Name]
	}
	return -1
}

// IsKinetics reports whether the action needs the model's shortlist.
func (a Action) IsKinetics() bool {
	return a.Words == "" && len(a.To) == 0 && a.Taught == nil && !a.Own
}

// logits adds those of the labels that the model was not given.
func (s *Set) logits(r infer.Reading) []float32 {
	logits := slices.Clip(r.Logits)
	for label := len(logits); label < len(s.vectors); label++ {
		logits = append(logits, 100*kernel.Active().Dot(r.Vector, s.vectors[label]))
	}
	return logits
}

func (s *Set) mean(phrases []string) []float32 {
	var vectors [][]float32
	for _, phrase := range phrases {
		vectors = append(vectors, s.vectors[s.labels[phrase]])
	}
	return kernel.Mean(vectors)
}

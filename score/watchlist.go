// Package score turns what a model saw into a score for each action. Running, evaluating and teaching
// all use its one Scorer.
package score

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"tubelet/infer/action"
	"tubelet/infer/models"
	"tubelet/infer/taught"
	"tubelet/infer/temporal"
	"tubelet/smooth"
)

// Watchlist is some actions, bound to a model. It does not change, and may be shared.
type Watchlist struct {
	// Entries and Rules have one for each action, in the order given.
	Entries []Entry
	Rules   []smooth.Rule

	groups []*group
	needs  *temporal.Needs // nil if no action is judged by observations
}

// Entry is what an action has turned out to be.
type Entry struct {
	Name string
	Kind Kind
	// Label is the place among the model's labels of a Label or a Class.
	Label int
}

// Kind is a way of scoring.
type Kind int

// The kinds of action.
const (
	Label   Kind = iota // one of many that the model knows, such as those of Kinetics
	Class               // one of those that the model was trained to tell apart
	Words               // a description
	Change              // from one description to another
	Taught              // a class of a taught file
	BuiltIn             // one that was taught, and ships with Tubelet
)

// group is actions that are scored together, and their places in the watchlist.
type group struct {
	scorer groupScorer
	places []int
}

// Encoder describes a model with clips of some length. Taught actions must fit it.
func Encoder(m models.Model, length time.Duration) taught.Encoder {
	in := m.Input()
	return taught.Encoder{Weights: m.Identity(), Frames: in.Frames, Length: cmp.Or(length, in.Length), Short: in.Short}
}

// NewWatchlist binds actions to a model, for clips of some length; 0 is the model's own. It refuses an
// action that could never be seen.
func NewWatchlist(m models.Model, length time.Duration, actions []action.Action) (*Watchlist, error) {
	b := &builder{model: m, labels: m.Labels(), encoder: Encoder(m, length), files: map[*taught.Model]*taughtGroup{}}
	b.text, _ = m.(models.TextModel)
	if b.text != nil {
		if err := b.text.Embed(phrasesOf(actions)); err != nil {
			return nil, err
		}
	}
	for _, a := range actions {
		if err := b.add(a); err != nil {
			return nil, fmt.Errorf("action %q: %w", a.Name, err)
		}
	}
	return b.finish()
}

func phrasesOf(actions []action.Action) (phrases []string) {
	for _, a := range actions {
		if a.Words != "" {
			phrases = append(phrases, a.Words)
		}
		phrases = append(phrases, slices.Concat(a.From, a.To, a.Unless)...)
	}
	return phrases
}

// Names lists the actions.
func (w *Watchlist) Names() []string {
	names := make([]string, len(w.Entries))
	for i, e := range w.Entries {
		names[i] = e.Name
	}
	return names
}

// NeedsFlow reports whether views must bring optical flow.
func (w *Watchlist) NeedsFlow() bool { return w.needs != nil && w.needs.Flow }

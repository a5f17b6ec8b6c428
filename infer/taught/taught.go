// Package taught holds actions that were learned from videos, and the file that they are kept in.
package taught

import (
	"fmt"
	"time"

	"tubelet/infer/temporal"
)

// Model is a temporal model that was taught some actions.
type Model struct {
	Encoder Encoder
	*temporal.Learner
	// Actions are the first classes. The last is that none of them happens.
	Actions []Action
	// Postures are the encoder's vectors for temporal.Postures.
	Postures [][]float32
}

// Action is one that was taught.
type Action struct {
	Name      string  `json:"name"`
	Threshold float32 `json:"threshold"`
	// Moves says that it was never seen in a still picture, which therefore scores 0.
	Moves bool `json:"moves"`
}

// Encoder is what a model's features depend on: the weights, and how clips are sampled for them.
type Encoder struct {
	Weights string        `json:"weights"`
	Frames  int           `json:"frames"`
	Length  time.Duration `json:"length_ns"`
	Short   int           `json:"short_side"`
}

// Fits says in one line why the model cannot run on an encoder, if so.
func (m *Model) Fits(e Encoder) error {
	own := m.Encoder
	if own.Length = e.Length; own != e {
		return fmt.Errorf("it was taught on other weights (%s, not %s); use that model, or teach it again", own.Weights, e.Weights)
	}
	if m.Encoder.Length != e.Length {
		return fmt.Errorf("it was taught on clips of %v, not %v; set clip.length to that, or teach it again", m.Encoder.Length, e.Length)
	}
	return nil
}

// Score returns each action's probability in a clip.
func (m *Model) Score(c temporal.Observation) []float32 {
	scores := m.Predict(m.Features(c, m.Postures))
	for i, a := range m.Actions {
		if a.Moves && c.Still() {
			scores[i] = 0
		}
	}
	return scores[:len(m.Actions)]
}

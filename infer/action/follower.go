package action

import (
	"slices"
	"time"

	"tubelet/infer/taught"
	"tubelet/infer/temporal"
)

const (
	// A clip that scored notable is remembered for recall.
	notable, recall = 0.25, 3 * time.Second
	// newPicture is the share of a view that changes at once only when the light or the scene does.
	newPicture = 0.85
)

// Follower gives one view's clips to a model. If its actions leave a change behind, an earlier clip
// goes on scoring for as long as it would with the newest frames as its end: someone who fell is still
// down, while someone who bent is up again.
type Follower struct {
	score   func(temporal.Observation) []float32
	lasting bool
	earlier []scoredClip
}

type scoredClip struct {
	temporal.Observation
	at     time.Duration
	scores []float32
}

// Follow returns a follower for a taught model.
func Follow(m *taught.Model) *Follower {
	return &Follower{score: m.Score, lasting: m.Lasting}
}

// Score takes the next clip, which ends at some time.
func (f *Follower) Score(at time.Duration, c temporal.Observation) []float32 {
	own := f.score(c)
	if !f.lasting {
		return own
	}
	if c.Moved() > newPicture {
		clear(own)
	}
	scores := slices.Clone(own)
	f.earlier = slices.DeleteFunc(f.earlier, func(e scoredClip) bool { return at-e.at > recall+time.Second/4 })
	for _, e := range f.earlier {
		for i, still := range f.score(e.EndingAs(c)) {
			scores[i] = max(scores[i], min(e.scores[i], still))
		}
	}
	if slices.Max(own) >= notable {
		f.earlier = append(f.earlier, scoredClip{c, at, own})
	}
	return scores
}

package score

import (
	"slices"
	"time"

	"tubelet/infer/taught"
	"tubelet/infer/temporal"
)

const (
	// notable is the score from which a clip is remembered.
	notable = 0.25
	// window is for how long. It allows for a frame that comes late.
	window = 3*time.Second + time.Second/4
	// newPicture is the share of a view that changes at once only when the light or the scene does.
	newPicture = 0.85
)

// history is one view's recent clips in which something changed.
type history struct {
	now   time.Duration
	clips []scoredClip
}

// changeKey tells what scored a clip. It is the same in every watchlist that has that action.
type changeKey struct {
	model *taught.Model
	words string
}

type scoredClip struct {
	key         changeKey
	at          time.Duration
	observation temporal.Observation
	scores      []float32
}

// advance moves on to a clip that ends at some time.
func (h *history) advance(now time.Duration) {
	h.now = now
	h.clips = slices.DeleteFunc(h.clips, func(c scoredClip) bool { return now-c.at > window })
}

// follow scores actions that leave a change behind. An earlier clip goes on scoring for as long as it would
// with the newest frames as its end: someone who fell is still down, while someone who bent is up again.
func (h *history) follow(key changeKey, o temporal.Observation, score func(temporal.Observation) []float32) []float32 {
	own := score(o)
	if o.Moved() > newPicture {
		clear(own)
	}
	scores := slices.Clone(own)
	for _, earlier := range h.clips {
		if earlier.key != key {
			continue
		}
		for i, still := range score(earlier.observation.EndingAs(o)) {
			scores[i] = max(scores[i], min(earlier.scores[i], still))
		}
	}
	if slices.Max(own) >= notable {
		h.clips = append(h.clips, scoredClip{key, h.now, o, own})
	}
	return scores
}

package eval

import (
	"math"
	"slices"
)

// decisive is how many of the highest scores stand for a stretch of video, as an event takes a few clips.
const decisive = 3

// Loss is a video's Brier score: the square of how far each occurrence falls short of 1, and of how far
// each action rises above 0 in the rest. Unlike a count of faults, it tells a near thing from a sure one.
func (s Setup) Loss(v Video) (loss float64) {
	highest := make([][]float32, len(v.Clips))
	for i, c := range v.Clips {
		highest[i] = c.Highest()
	}
	for action, name := range s.Names {
		var windows []window
		if name == v.Action {
			windows = windowsOf(v.Spans, v.length().Seconds())
		}
		inside := make([][]float32, len(windows))
		var outside []float32
		for n, c := range v.Clips {
			score, apart := highest[n][action], true
			for i, w := range windows {
				if w.holds(c.End.Seconds()) {
					inside[i], apart = append(inside[i], score), false
				}
			}
			if apart {
				outside = append(outside, score)
			}
		}
		loss += math.Pow(height(outside), 2)
		for _, scores := range inside {
			loss += math.Pow(1-height(scores), 2)
		}
	}
	return loss
}

func height(scores []float32) (mean float64) {
	slices.Sort(scores)
	highest := scores[max(len(scores)-decisive, 0):]
	for _, score := range highest {
		mean += float64(score) / float64(len(highest))
	}
	return mean
}

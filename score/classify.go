package score

import (
	"slices"

	"tubelet/smooth"
)

// Classify gives one answer for a whole recording: the mean over its clips of each action's best score in any
// view, and last that of no action.
func (w *Watchlist) Classify(clips []smooth.Clip) []float32 {
	var rows [][]float32
	for _, c := range clips {
		c.Rules = w.Rules
		scores := c.Highest()
		rows = append(rows, append(scores, w.none(scores)))
	}
	return Mean(rows)
}

// none is what the best action leaves. Those that exclude each other count together.
func (w *Watchlist) none(scores []float32) float32 {
	var most float32
	for _, g := range w.groups {
		var sum float32
		for _, place := range g.places {
			sum += scores[place]
			most = max(most, scores[place])
		}
		if g.scorer.exclusive() {
			most = max(most, sum)
		}
	}
	return max(1-most, 0)
}

// Mean averages rows of scores, of which there is at least one.
func Mean(rows [][]float32) []float32 {
	mean := make([]float32, len(rows[0]))
	for _, row := range rows {
		for i, score := range row {
			mean[i] += score
		}
	}
	for i := range mean {
		mean[i] /= float32(len(rows))
	}
	return mean
}

// Top returns the places of up to five of the highest scores, best first.
func Top(scores []float32) (places []int) {
	const most = 5
	for i, score := range scores {
		at := len(places)
		for at > 0 && scores[places[at-1]] < score {
			at--
		}
		if at < most {
			places = slices.Insert(places, at, i)
			places = places[:min(len(places), most)]
		}
	}
	return places
}

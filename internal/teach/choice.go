package teach

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tubelet/infer/temporal"
)

// cheapestOfTheBest takes one of some trials, which run from simple to costly. Change need only raise
// the right events, as the sureness that it lacks in the taught rooms is what carries it to others. The
// rest are told apart by their losses, which takes fewer videos.
func cheapestOfTheBest(trials []Trial) Trial {
	if trials[0].Temporal == temporal.Change.Name {
		if firstAsGood(trials, func(t Trial) []float64 { return t.faults }).Temporal == trials[0].Temporal {
			return trials[0]
		}
		trials = trials[1:]
	}
	return firstAsGood(trials, func(t Trial) []float64 { return t.losses })
}

// firstAsGood takes the first trial whose costs are within one standard error of the least, paired by video.
// It must also beat all before it, or an erratic model would get in by its wider error.
func firstAsGood(trials []Trial, costs func(Trial) []float64) Trial {
	total := func(t Trial) float64 { return floats.Sum(costs(t)) }
	best, least := slices.MinFunc(trials, func(a, b Trial) int { return cmp.Compare(total(a), total(b)) }), math.Inf(1)
	for _, t := range trials {
		if total(t) < least && total(t)-total(best) <= floats.Distance(costs(t), costs(best), 2) {
			return t
		}
		least = min(least, total(t))
	}
	return best
}

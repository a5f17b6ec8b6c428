package teach

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tubelet/infer/temporal"
)

// cheapestOfTheBest takes the first trial that neither its faults nor its losses tell from the best. Its
// loss must also beat all before it, or an erratic model would get in by its wider error. Change is
// judged by faults alone, as the sureness that it lacks in the taught rooms is what carries it to others.
func cheapestOfTheBest(trials []Trial) Trial {
	fewest := slices.MinFunc(trials, func(a, b Trial) int { return a.Wrong - b.Wrong })
	surest, least := slices.MinFunc(trials, func(a, b Trial) int { return cmp.Compare(a.Loss, b.Loss) }), math.Inf(1)
	for _, t := range trials {
		sure := t.Loss < least && asGood(t.losses, surest.losses)
		if asGood(t.faults, fewest.faults) && (sure || t.Temporal == temporal.Change.Name) {
			return t
		}
		least = min(least, t.Loss)
	}
	return fewest
}

// asGood reports whether some costs are within one standard error of the best, paired by video.
func asGood(costs, best []float64) bool {
	return floats.Sum(costs)-floats.Sum(best) <= floats.Distance(costs, best, 2)
}

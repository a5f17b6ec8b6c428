package temporal

import (
	"math"

	"tubelet/clipper"
	"tubelet/infer/kernel"
)

// Postures name the directions in which a change of the frame vector most likely means the same in
// every room. With few examples, they are what a model should lean on.
var Postures = []string{
	"a person standing", "a person walking", "a person running", "a person jumping", "a person raising their arms",
	"a person sitting on a chair", "a person sitting on the floor", "a person sitting on a bed",
	"a person bending over", "a person crouching", "a person kneeling",
	"a person lying on the floor", "a person who has fallen on the ground", "a person falling down", "a person lying on a bed",
	"an empty room", "people fighting", "two people hugging",
}

// Change is logistic regression on how a clip's end differs from its beginning. It is told nothing of
// how the room looks, so it carries over to others.
var Change = &Architecture{
	Name: "change", Lasting: true,
	Features: func(c Observation, postures [][]float32) Features {
		change := c.Change()
		return Features{{change}, {along(change, postures)}, {along(c.Late(), postures)}, {course(c.Motion)}}
	},
	Lengths: []float32{1, 1, 0.3, 1}, // the last posture is no difference, so some of the room stays in it
	Build:   regression,
	Recipe:  ridge(7e-3),
}

// along is how much more a vector points to each posture than to all on average.
func along(v []float32, postures [][]float32) []float32 {
	cosines, mean := make([]float32, kernel.Pad(len(Postures))), kernel.Active().Dot(v, kernel.Mean(postures))
	for i, p := range postures {
		cosines[i] = kernel.Active().Dot(v, p) - mean
	}
	return cosines
}

// course says how the moving part of a picture sinks, in units of its own size: its middle, its top, and
// its top at the fastest. Then come whether the motion dies down, and whether it leaves the picture.
func course(steps []clipper.Motion) []float32 {
	const slight = 0.004 // a share of the picture that may be a hand or a shadow
	var total, most float64
	for _, m := range steps {
		total, most = total+math.Sqrt(float64(m.Area)), max(most, float64(m.Area))
	}
	mean := func(of func(t float64, m clipper.Motion) float64) (sum float64) {
		for t, m := range steps {
			sum += math.Sqrt(float64(m.Area)) / (total + 1e-9) * of(float64(t), m)
		}
		return sum
	}
	top := func(m clipper.Motion) float64 { return float64(m.Level - 1.5*m.Spread) }
	when := mean(func(t float64, _ clipper.Motion) float64 { return t })
	level := mean(func(_ float64, m clipper.Motion) float64 { return float64(m.Level) })
	span := 1e-3 + math.Sqrt(mean(func(t float64, _ clipper.Motion) float64 { return (t - when) * (t - when) }))
	size := 0.02 + math.Sqrt(mean(func(_ float64, m clipper.Motion) float64 {
		return float64(m.Spread*m.Spread) + math.Pow(float64(m.Level)-level, 2)
	}))
	var fastest float64
	for t := 2; t < len(steps); t++ {
		if min(steps[t].Area, steps[t-2].Area) > slight {
			fastest = max(fastest, top(steps[t])-top(steps[t-2]))
		}
	}
	features := make([]float32, kernel.Block)
	for i, x := range []float64{
		2 * mean(func(t float64, m clipper.Motion) float64 { return (t - when) * float64(m.Level) }) / span / size,
		mean(func(t float64, m clipper.Motion) float64 { return (t - when) * top(m) }) / span / size,
		fastest / size / 2,
		when/float64(len(steps)-1)*2 - 1,
	} {
		features[i] = float32(math.Tanh(x))
	}
	features[4] = 2 * leaving(steps, float32(most))
	for i := range features {
		features[i] *= float32(min(most/(3*slight), 1))
	}
	return features
}

// leaving rises from 0 to 1 as the last of the motion nears a side of the picture. Someone who walks
// out shows a leg last, and leaves a view of the floor, which is much like a fall.
func leaving(steps []clipper.Motion, most float32) float32 {
	var passed, side, total float32
	for _, m := range steps {
		if m.Area > most/5 {
			size := float32(math.Sqrt(float64(m.Area)))
			passed += size
			weight := size * passed * passed * passed
			side, total = side+weight*m.Side, total+weight
		}
	}
	return min(max((side/(total+1e-20)-0.5)/0.3, 0), 1)
}

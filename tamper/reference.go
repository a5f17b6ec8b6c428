package tamper

import "time"

const (
	// settleTime is how long a view must last to be the reference. Until then, a different one replaces it.
	settleTime = 4 * time.Second
	// followTime is the time constant with which the reference follows daylight and furniture.
	followTime = 5 * time.Minute

	// minLandmarks is the fewest blocks that a comparison can rest on.
	minLandmarks = 2
	// Two views of a scene are at least so similar through noise, crowds and changes of light.
	// Views of different scenes score up to 0.2 at their best offset.
	sameScene = 0.3
	// clearMatch is a similarity that leaves no doubt of where the scene lies in the picture.
	clearMatch = 0.55
)

// reference is how a camera's picture usually looks. It learns only from pictures that are sound.
type reference struct {
	usual view
	// age is how much video it has learnt from. It is zero while there is no reference.
	age time.Duration
	// similarity is how well sound pictures usually match it. It is low for a scene with no fixed edges.
	similarity float32
	// offset is where the scene was last found. The reference itself stays put, so that nudges add up.
	offset offset
}

// check says what is wrong with a view, which stands for a span of time. It may shift the view.
func (r *reference) check(now *view, span time.Duration) Kind {
	if isBlank(now) {
		return Covered
	}
	if r.age == 0 {
		r.reset(now, span)
		return None
	}
	offset, score := r.locate(now)
	kind := r.classify(now, offset, score)
	if kind == None {
		r.learn(now, score, span)
		return None
	}
	if r.age < settleTime {
		r.reset(now, span)
		return None
	}
	return kind
}

// locate returns where the usual view lies in the picture, and how similar it is there.
func (r *reference) locate(now *view) (offset, float32) {
	score := similarity(&r.usual, now, r.offset)
	if score >= clearMatch {
		return r.offset, score
	}
	best, bestScore := bestOffset(&r.usual, now)
	if bestScore < sameScene || bestScore < 1.3*score {
		return r.offset, score
	}
	return best, bestScore
}

// classify judges a view in which the scene was found at an offset, with a similarity.
func (r *reference) classify(now *view, o offset, score float32) Kind {
	found := score >= sameScene*r.similarity && !o.isFar()
	if found {
		r.offset = o
		now.shiftBack(o)
	}
	c := compare(&r.usual, now)
	switch {
	case c.landmarks < minLandmarks || r.similarity < clearMatch:
		return None
	case c.lost >= 0.68 && c.wiped >= 0.55:
		return Covered
	case !found && c.isSoft() && c.contrast < 0.25:
		return Covered
	case c.isSoft():
		return Blurred
	case !found:
		return Moved
	}
	return None
}

func (c comparison) isSoft() bool { return c.sharpness < 0.3 }

// reset makes a view the usual one.
func (r *reference) reset(now *view, span time.Duration) {
	*r = reference{usual: *now, age: span, similarity: 1}
}

// learn keeps the mean of the views so far, and once those span followTime, an exponential mean.
func (r *reference) learn(now *view, score float32, span time.Duration) {
	r.age = min(r.age+span, followTime)
	share := float32(span) / float32(r.age)
	r.usual.blend(now, share)
	r.usual.top, r.usual.bottom = now.top, now.bottom
	r.similarity += share * (score - r.similarity)
}

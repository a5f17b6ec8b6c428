package tamper

import "time"

const (
	// settleTime is how long a view must last to be the reference. Until then, a different one replaces it.
	settleTime = 4 * time.Second
	// followTime is the time constant with which the reference follows daylight and furniture.
	followTime = 5 * time.Minute

	// minLandmarks is the fewest blocks that a comparison can rest on.
	minLandmarks = 3
)

// Limits on similarity.
const (
	// sameScene is the share of its usual similarity that a scene keeps through noise, crowds and changes of light.
	// A different scene scores under 0.2.
	sameScene = 0.3
	// foundElsewhere is what a new offset must score. A different scene scores up to 0.3 at its best of all offsets.
	foundElsewhere = 0.45
	// clearMatch leaves no doubt of where the scene lies in the picture.
	clearMatch = 0.55
)

// Limits on a comparison.
const (
	// A cover on three quarters of the lens wipes out fewer landmarks than that, as its border is an edge.
	coveredLost  = 0.68
	coveredWiped = 0.55
	// blurredSharpness lies between a Gaussian blur of a hundredth of the width (0.15) and infrared (0.5).
	blurredSharpness = 0.27
	// smoothSharpness is less than one scene usually has of another. It takes a blur, or something against the lens.
	smoothSharpness = 0.12
	// coveredContrast tells those two apart, as a blur keeps the scene's large shapes.
	coveredContrast = 0.25
	// uncoveredSharpness is far more than a cluttered scene has of a plain one (10).
	uncoveredSharpness = 25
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

// check says what is wrong with a view that stands for a span of time, and learns from a sound one.
// It shifts the view back if the camera has been nudged.
func (r *reference) check(now *view, span time.Duration) Kind {
	if r.age == 0 {
		r.reset(now, span)
		return None
	}
	at, score := r.locate(now)
	found := score >= sameScene*r.similarity && !at.isFar()
	if found {
		r.offset = at
		now.shiftBack(at)
	}
	c := compare(&r.usual, now)
	kind := classify(c, found)

	// A reference far smoother than the picture was made while something was against the lens.
	wasCovered := kind == Moved && c.overallSharpness > uncoveredSharpness
	switch {
	case kind == None:
		r.learn(now, score, span)
	case wasCovered || r.age < settleTime:
		r.reset(now, span)
	default:
		return kind
	}
	return None
}

// locate returns where the usual view lies in the picture, and how similar it is there.
func (r *reference) locate(now *view) (offset, float32) {
	score := similarity(&r.usual, now, r.offset)
	if score >= clearMatch {
		return r.offset, score
	}
	best, bestScore := bestOffset(&r.usual, now)
	// A scene of long lines or repeated shapes matches itself almost as well at other offsets.
	if bestScore < foundElsewhere || bestScore < 1.5*score {
		return r.offset, score
	}
	return best, bestScore
}

// classify names the trouble that a comparison shows. found says that the usual scene is in the picture.
func classify(c comparison, found bool) Kind {
	switch {
	case c.landmarks < minLandmarks:
		return None
	case c.lost >= coveredLost && c.wiped >= coveredWiped:
		return Covered
	case found && c.sharpness < blurredSharpness:
		return Blurred
	case found:
		return None
	case c.overallSharpness >= smoothSharpness:
		return Moved
	case c.overallContrast < coveredContrast:
		return Covered
	default:
		return Blurred
	}
}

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

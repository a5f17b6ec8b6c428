package score

import (
	"time"

	"tubelet/infer"
	"tubelet/infer/temporal"
	"tubelet/video"
)

// Moment is all that is needed of a clip to score it. It holds no pixels.
type Moment struct {
	// Start and End are the stream's times of its first and last frames.
	Start, End time.Duration
	Arrived    time.Time
	// Cut says that it does not continue the one before it.
	Cut       bool
	Sightings []Sighting
}

// Sighting is a moment through one view.
type Sighting struct {
	Crop video.Crop
	// Covered says that closer views hold all that moves. What was learned close up is then not guessed from afar.
	Covered bool
	Reading infer.Reading
	// Observation has only the motion, unless more was asked for and the view is not covered.
	Observation temporal.Observation
}

// Observer makes the moments of one source, in order.
type Observer struct {
	// Needs, if set, asks for observations with these parts.
	Needs *temporal.Needs
	views video.PerView[*temporal.Observer]
}

// Observe takes the next result.
func (o *Observer) Observe(r infer.Result) Moment {
	last := r.Clip.Last()
	m := Moment{Start: r.Clip.Frames[0].Time, End: last.Time, Arrived: last.Arrived, Cut: r.Clip.Cut}
	o.views.NextClip(m.Cut)
	for i, v := range r.Clip.Views {
		s := Sighting{Crop: *v.Crop, Covered: v.Covered, Reading: r.Readings[i]}
		s.Observation.Motion = v.Motion
		if o.Needs != nil && !v.Covered {
			observer := o.views.Get(s.Crop, func() *temporal.Observer { return &temporal.Observer{Needs: *o.Needs} })
			s.Observation = observer.Observe(v, s.Reading)
		}
		m.Sightings = append(m.Sightings, s)
	}
	return m
}

package infer

import (
	"slices"

	"tubelet/clipper"
	"tubelet/video"
)

// viewStates keeps a model's state for each view of one source.
type viewStates struct {
	model  Model
	states video.PerView[*viewState]
	work   Work // of all so far

	// These describe the jobs under way.
	used     []*viewState
	readings [][]Reading // by clip and view
}

type viewState struct {
	View
	counted Work
	frames  [][]*video.Frame // of each of its jobs under way
	places  []*Reading       // where their readings go
}

// jobs lists the work of some clips, view by view as a model wants it.
func (v *viewStates) jobs(clips []clipper.Clip) (jobs []Job) {
	v.used = nil
	v.readings = make([][]Reading, len(clips))
	for i, c := range clips {
		v.readings[i] = make([]Reading, len(c.Views))
		v.states.NextClip(c.Cut)
		for j, view := range c.Views {
			state := v.states.Get(*view.Crop, func() *viewState { return &viewState{View: v.model.NewView()} })
			state.frames = append(state.frames, view.Frames)
			state.places = append(state.places, &v.readings[i][j])
			if !slices.Contains(v.used, state) {
				v.used = append(v.used, state)
			}
		}
	}
	for _, state := range v.used {
		for _, frames := range state.frames {
			jobs = append(jobs, Job{state.View, frames})
		}
	}
	return jobs
}

// byClip takes the readings of the last jobs, and returns them by clip and view.
func (v *viewStates) byClip(readings []Reading) [][]Reading {
	for _, state := range v.used {
		for i, place := range state.places {
			*place = readings[i]
		}
		readings = readings[len(state.places):]
		state.frames, state.places = nil, nil

		total := state.Work()
		v.work = v.work.Plus(total.Minus(state.counted))
		state.counted = total
	}
	return v.readings
}

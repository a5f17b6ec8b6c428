package infer

import (
	"slices"

	"tubelet/clipper"
	"tubelet/video"
)

// views keeps a model's state for each crop of one source, while clips use it.
type views struct {
	model Model
	open  []*openView
	work  Work // of all so far

	readings [][]Reading // by clip and view, for the jobs under way
	places   []*Reading  // in those, of each job
}

type openView struct {
	View
	crop    *video.Crop
	counted Work
}

// jobs lists the work of some clips, view by view as a model wants it.
func (v *views) jobs(clips []clipper.Clip) (jobs []Job) {
	v.readings, v.places = make([][]Reading, len(clips)), nil
	for i, c := range clips {
		v.readings[i] = make([]Reading, len(c.Views))
		for _, view := range c.Views {
			if !slices.ContainsFunc(v.open, func(o *openView) bool { return o.crop == view.Crop }) {
				v.open = append(v.open, &openView{View: v.model.NewView(), crop: view.Crop})
			}
		}
	}
	v.open = slices.DeleteFunc(v.open, func(o *openView) bool {
		before := len(jobs)
		for i, c := range clips {
			if at := slices.IndexFunc(c.Views, func(view clipper.View) bool { return view.Crop == o.crop }); at >= 0 {
				jobs, v.places = append(jobs, Job{o.View, c.Views[at].Frames}), append(v.places, &v.readings[i][at])
			}
		}
		return len(jobs) == before
	})
	return jobs
}

// sort takes the readings of the last jobs, and returns them by clip and view.
func (v *views) sort(readings []Reading) [][]Reading {
	for i, r := range readings {
		*v.places[i] = r
	}
	for _, o := range v.open {
		v.work.add(o.counted, -1)
		o.counted = o.Work()
		v.work.add(o.counted, 1)
	}
	return v.readings
}

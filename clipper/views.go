package clipper

import (
	"math"
	"slices"

	"tubelet/clipper/flow"
	"tubelet/video"
)

// Zone is a named part of the picture.
type Zone struct {
	Name string
	Area video.Box
}

// View is a clip as seen through one crop.
type View struct {
	// Crop is not to be changed. Views are told apart by its ID, and not by its address.
	*video.Crop
	// Frames has one for each of the clip's.
	Frames []*video.Frame
	// Motion has an entry from each frame to the next.
	Motion []Motion
	// Covered says that closer views hold all that moves in this one.
	Covered bool
	// Flow, if asked for, has FlowSteps fields from each frame to the next, in cells a second.
	Flow []*flow.Field
}

// lens makes a crop's views, and keeps what the next overlapping clip can use again.
type lens struct {
	crop          *video.Crop
	width, height int
	frames        recent[*video.Frame]
	pictures      recent[*flow.Picture]
	changes       recent[change]      // by the frame that each leads to
	fields        recent[*flow.Field] // likewise
}

// recent remembers what was made of the frames of this clip and the last.
type recent[T any] struct{ now, before map[*video.Frame]T }

func (r *recent[T]) turn() { r.now, r.before = map[*video.Frame]T{}, r.now }

func (r *recent[T]) get(f *video.Frame, make func() T) T {
	v, ok := r.now[f]
	if !ok {
		v, ok = r.before[f]
	}
	if !ok {
		v = make()
	}
	r.now[f] = v
	return v
}

func (s Size) newLens(c video.Crop, f *video.Frame) *lens {
	l := &lens{crop: &c}
	l.width, l.height = s.Fit(c.Box, f)
	return l
}

// Fit is the size of the view of a box of a frame.
func (s Size) Fit(b video.Box, f *video.Frame) (width, height int) {
	if s.Short == 0 {
		return f.Width, f.Height
	}
	shape := b.Width() * float64(f.Width) / (b.Height() * float64(f.Height))
	long := func(ratio float64) int {
		return min(max(int(math.Round(ratio*float64(s.Short)/float64(s.Multiple)))*s.Multiple, s.Short), s.MaxLong)
	}
	return long(shape), long(1 / shape)
}

func (l *lens) resized(f *video.Frame) *video.Frame {
	if l.crop.Box == video.Whole && f.Width == l.width && f.Height == l.height {
		return f
	}
	return l.frames.get(f, func() *video.Frame { return l.crop.Box.Resize(f, l.width, l.height) })
}

func (l *lens) view(frames []*video.Frame) View {
	l.frames.turn()
	l.changes.turn()
	v := View{Crop: l.crop, Motion: make([]Motion, len(frames)-1)}
	for i, f := range frames {
		v.Frames = append(v.Frames, l.resized(f))
		if i > 0 && f != frames[i-1] {
			v.Motion[i-1] = l.changes.get(f, func() change { return compare(v.Frames[i-1], v.Frames[i]) }).Motion
		}
	}
	return v
}

// flow spreads n fields evenly over the steps between some frames, however many the source gave.
func (l *lens) flow(frames []*video.Frame, n int) []*flow.Field {
	l.pictures.turn()
	l.fields.turn()
	picture := func(f *video.Frame) *flow.Picture {
		return l.pictures.get(f, func() *flow.Picture { return flow.NewPicture(l.resized(f)) })
	}
	fields := make([]*flow.Field, n)
	for i := range fields {
		step := i * (len(frames) - 1) / n
		from, to := frames[step], frames[min(step+1, len(frames)-1)]
		fields[i] = l.fields.get(to, func() *flow.Field {
			field, seconds := flow.Between(picture(from), picture(to)), float32(max((to.Time-from.Time).Seconds(), 1e-3))
			for i := range field.X {
				field.X[i], field.Y[i] = field.X[i]/seconds, field.Y[i]/seconds
			}
			return field
		})
	}
	return fields
}

// viewer keeps the lenses of a run of frames.
type viewer struct {
	Options
	fixed []*lens // the whole picture, then the zones
	zoom  zoom
}

// views cuts a clip's frames. All are those and the ones between them.
func (v *viewer) views(frames, all []*video.Frame) (views []View) {
	if v.fixed == nil {
		for id, z := range append([]Zone{{Area: video.Whole}}, v.Zones...) {
			v.fixed = append(v.fixed, v.newLens(video.Crop{ID: id, Zone: z.Name, Box: z.Area}, frames[0]))
		}
	}
	lenses := v.fixed
	if v.ZonesOnly {
		lenses = lenses[1:]
	}
	for _, l := range lenses {
		views = append(views, l.view(frames))
	}
	if v.Zoom {
		if v.ZonesOnly {
			v.fixed[0].view(frames)
		}
		regions := v.fixed[0].regions()
		zooms := v.zoom.follow(v.Options, slices.Clone(regions), frames[len(frames)-1])
		views[0].Covered = !v.ZonesOnly && len(zooms) > 0 && !slices.ContainsFunc(regions, func(r video.Box) bool {
			return !slices.ContainsFunc(zooms, func(l *lens) bool { return l.crop.Box.Contains(r) })
		})
		for _, l := range zooms {
			lenses = append(slices.Clip(lenses), l)
			views = append(views, l.view(frames))
		}
	}
	if v.Flow {
		for i, l := range lenses {
			views[i].Flow = l.flow(all, FlowSteps*(v.Frames-1))
		}
	}
	return views
}

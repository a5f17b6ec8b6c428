package temporal

import (
	"math"
	"slices"

	"tubelet/clipper"
	"tubelet/infer"
	"tubelet/infer/kernel"
)

// The token grid is pooled to side by side cells, whatever the picture's shape.
const side, cells = 4, 16

// Needs says which of the costlier parts of an Observation are wanted.
type Needs struct{ Actor, Grid, Flow bool }

// With returns what either needs.
func (n Needs) With(o Needs) Needs {
	return Needs{n.Actor || o.Actor, n.Grid || o.Grid, n.Flow || o.Flow}
}

// Observation is all that a temporal model may know of a clip.
type Observation struct {
	Frames []*Frame
	Motion []clipper.Motion
	// Actor is the mean of the patch tokens that change most.
	Actor []float32
	Flow
}

// Frame is a frame's vector, at length one, and its grid.
type Frame struct {
	Vector []float32
	Cells  [][]float32
}

// Observer makes the Observations of one view, in order. Those that overlap share their Frames.
type Observer struct {
	Needs
	encodings []*infer.Encoding
	frames    []*Frame
}

// Observe takes a view and what the model read in it.
func (o *Observer) Observe(v clipper.View, r infer.Reading) Observation {
	c := Observation{Motion: v.Motion}
	for i, e := range r.Frames {
		if at := slices.Index(o.encodings, e); at >= 0 {
			c.Frames = append(c.Frames, o.frames[at])
		} else if i > 0 && e == r.Frames[i-1] {
			c.Frames = append(c.Frames, c.Frames[i-1])
		} else {
			c.Frames = append(c.Frames, o.newFrame(e))
		}
	}
	o.encodings, o.frames = r.Frames, c.Frames
	if o.Actor {
		c.Actor = actor(r.Frames)
	}
	if o.Flow {
		c.Flow = observeFlow(v.Flow, r.Frames)
	}
	return c
}

func (o *Observer) newFrame(e *infer.Encoding) *Frame {
	f := &Frame{Vector: kernel.Normalize(e.Vector)}
	if o.Grid {
		f.Cells = pool(e)
	}
	return f
}

func pool(e *infer.Encoding) (grid [][]float32) {
	rows := len(e.Patches) / e.Columns
	for cell := range cells {
		var members [][]float32
		x, y := cell%side, cell/side
		for row := y * rows / side; row*side < (y+1)*rows; row++ {
			members = append(members, e.Patches[row*e.Columns:][x*e.Columns/side:((x+1)*e.Columns+side-1)/side]...)
		}
		grid = append(grid, kernel.Mean(members))
	}
	return grid
}

// actor weighs each patch by the square of its variance over the clip.
func actor(frames []*infer.Encoding) []float32 {
	level, total := kernel.Active(), float32(0)
	sum, mean := make([]float32, len(frames[0].Patches[0])), make([]float32, len(frames[0].Patches[0]))
	for patch := range frames[0].Patches {
		clear(mean)
		for _, f := range frames {
			level.AddScaled(mean, f.Patches[patch], 1/(kernel.Length(f.Patches[patch])*float32(len(frames))))
		}
		variance := 1 - level.Dot(mean, mean)
		weight := variance*variance + 1e-9
		level.AddScaled(sum, mean, weight)
		total += weight
	}
	for i := range sum {
		sum[i] /= total
	}
	return sum
}

func (c Observation) vectors() (rows [][]float32) {
	for _, f := range c.Frames {
		rows = append(rows, f.Vector)
	}
	return rows
}

// edge is how many frames make the beginning of a clip, and its end.
func (c Observation) edge() int { return max(3*len(c.Frames)/8, 1) }

// Late is the mean vector of the last frames.
func (c Observation) Late() []float32 { return kernel.Mean(c.vectors()[len(c.Frames)-c.edge():]) }

// Change is that less the mean vector of the first frames.
func (c Observation) Change() []float32 {
	return kernel.Difference(c.Late(), kernel.Mean(c.vectors()[:c.edge()]))
}

// EndingAs returns the clip with the last frames of a later one, to see if its change has lasted.
func (c Observation) EndingAs(later Observation) Observation {
	n := len(c.Frames) - c.edge()
	c.Frames = slices.Concat(c.Frames[:n], later.Frames[n:])
	return c
}

// Spread is how far the frames stray from their mean.
func (c Observation) Spread() float32 {
	return float32(math.Sqrt(max(1-math.Pow(float64(kernel.Length(kernel.Mean(c.vectors()))), 2), 0)))
}

// Moved is the largest share of the picture that changed from one frame to the next.
func (c Observation) Moved() (most float32) {
	for _, m := range c.Motion {
		most = max(most, m.Area)
	}
	return most
}

// Still reports whether nothing larger than a hand moved.
func (c Observation) Still() bool { return c.Moved() < 0.001 }

// Blank returns a clip of zeros with every part, for an encoder whose vectors have some width.
func Blank(frames, width int) Observation {
	zeros := make([]float32, width)
	frame := &Frame{zeros, slices.Repeat([][]float32{zeros}, cells)}
	return Observation{slices.Repeat([]*Frame{frame}, frames), make([]clipper.Motion, frames-1), zeros, Flow{zeros, still, still}}
}

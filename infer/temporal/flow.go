package temporal

import (
	"math"
	"slices"

	"tubelet/clipper/flow"
	"tubelet/infer"
	"tubelet/infer/kernel"
)

const (
	// A site is a stack of fields, averaged in pairs, of window by window cells.
	siteCount, stack, window = 512, 4, 4
	siteSize                 = stack * window * window // two axes of each pair
	momentCount              = siteSize * (siteSize + 1) / 2
)

// Flow is what a clip's optical flow shows.
type Flow struct {
	// Mover is the mean of the patch tokens that move most.
	Mover []float32
	// Fine and Coarse are the moments of sites whose cells lie one and three apart, or zeros if nothing moves.
	Fine, Coarse []float32
}

// movement is a clip's flow, the camera's own motion in each field, and the cells that move besides.
type movement struct {
	fields []*flow.Field
	drift  [][2]float32
	moving []cell
}

// cell has a speed that leaves out what may be noise, and is capped.
type cell struct {
	t, y, x int
	speed   float32
}

func observeFlow(fields []*flow.Field, frames []*infer.Encoding) Flow {
	m := movement{fields: fields}
	for t, f := range fields {
		driftX, driftY := median(f.X), median(f.Y)
		m.drift = append(m.drift, [2]float32{driftX, driftY})
		for i := range f.X {
			if x, y := f.X[i]-driftX, f.Y[i]-driftY; x*x+y*y > 1 {
				m.moving = append(m.moving, cell{t, i / f.Width, i % f.Width, min(sqrt(x*x+y*y)-1, 10)})
			}
		}
	}
	centres := m.centres()
	if centres == nil {
		return Flow{m.mover(frames), still, still}
	}
	return Flow{m.mover(frames), moments(m.sites(centres, 1)), moments(m.sites(centres, 3))}
}

var still = make([]float32, momentCount)

// mover weighs each patch by the square of the speed in it.
func (m movement) mover(frames []*infer.Encoding) []float32 {
	patches, columns := len(frames[0].Patches), frames[0].Columns
	speeds := slices.Repeat([]float32{1e-4}, len(frames)*patches)
	for _, c := range m.moving {
		frame := (2*c.t*(len(frames)-1)/(len(m.fields)-1) + 1) / 2
		speeds[frame*patches+c.y*(patches/columns)/m.fields[0].Height*columns+c.x*columns/m.fields[0].Width] += c.speed
	}
	var total float32
	for _, speed := range speeds {
		total += speed * speed
	}
	mean := make([]float32, len(frames[0].Patches[0]))
	for i, speed := range speeds {
		token := frames[i/patches].Patches[i%patches]
		kernel.Active().AddScaled(mean, token, speed*speed/total/kernel.Length(token))
	}
	return mean
}

// centres samples the cells that have a whole stack around them, evenly by speed.
func (m movement) centres() (centres []cell) {
	cells := slices.DeleteFunc(slices.Clone(m.moving), func(c cell) bool { return c.t < stack/2 || c.t+stack/2 > len(m.fields) })
	var total, sum float64
	for _, c := range cells {
		total += float64(c.speed)
	}
	for _, c := range cells {
		for sum += float64(c.speed); sum*siteCount > total*(float64(len(centres))+0.5); {
			centres = append(centres, c)
		}
	}
	return centres
}

// sites has a column for each site, whose cells lie some spacing apart. It is mirrored so that its centre
// moves to the right, and scaled so that its shape counts for more than its speed.
func (m movement) sites(centres []cell, spacing int) [][]float32 {
	rows := slices.Collect(slices.Chunk(make([]float32, siteSize*(siteCount+siteSize)), siteCount+siteSize))
	w, h, reach := m.fields[0].Width, m.fields[0].Height, ((window-1)*spacing+1)/2
	compress := func(speed float32) float32 { return speed / sqrt(max(speed, -speed)+2) }
	site := make([]float32, siteSize)
	for column, c := range centres {
		facing := 1
		if site = site[:0]; m.fields[c.t].X[c.y*w+c.x] < m.drift[c.t][0] {
			facing = -1
		}
		for t := c.t - stack/2; t < c.t+stack/2; t += 2 {
			a, b, driftX, driftY := m.fields[t], m.fields[t+1], m.drift[t][0]+m.drift[t+1][0], m.drift[t][1]+m.drift[t+1][1]
			for i := range window * window {
				at := min(max(c.y+i/window*spacing-reach, 0), h-1)*w + min(max(c.x+facing*(i%window*spacing-reach), 0), w-1)
				site = append(site, float32(facing)*compress(a.X[at]+b.X[at]-driftX), compress(a.Y[at]+b.Y[at]-driftY))
			}
		}
		scale := 1 / (kernel.Length(site) + 3)
		for i, v := range site {
			rows[i][column] = scale * v
		}
	}
	return rows
}

// moments returns the Cholesky factor of the rows' products, at length one. As their root, it keeps the
// commonest motion from drowning the rest. It overwrites the rows, whose spare columns take a ridge.
func moments(rows [][]float32) []float32 {
	level, factor := kernel.Active(), make([]float32, 0, momentCount)
	for i, row := range rows {
		row[siteCount+i] = 0.06
		for _, earlier := range rows[:i] {
			along := level.Dot(row, earlier)
			level.AddScaled(row, earlier, -along)
			factor = append(factor, along)
		}
		factor, rows[i] = append(factor, kernel.Length(row)), kernel.Normalize(row)
	}
	return kernel.Normalize(factor)
}

// median is that of a sample.
func median(values []float32) float32 {
	sample := make([]float32, 0, len(values)/11+1)
	for i := 0; i < len(values); i += 11 {
		sample = append(sample, values[i])
	}
	slices.Sort(sample)
	return sample[len(sample)/2]
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

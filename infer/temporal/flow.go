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
	// Fine and Coarse sum up the sites of neighbouring cells, and those of every third.
	Fine, Coarse []float32
}

// movement is a clip's flow less the camera's own motion. Each slice runs by field, row and column.
type movement struct {
	fields, width, height int
	x, y                  []float32
	// speed leaves out what may be noise, and is capped.
	speed []float32
}

func observeFlow(fields []*flow.Field, frames []*infer.Encoding) Flow {
	n := len(fields) * len(fields[0].X)
	m := movement{len(fields), fields[0].Width, fields[0].Height, make([]float32, 0, n), make([]float32, 0, n), make([]float32, 0, n)}
	for _, f := range fields {
		driftX, driftY := median(f.X), median(f.Y)
		for i := range f.X {
			x, y := f.X[i]-driftX, f.Y[i]-driftY
			m.x, m.y, m.speed = append(m.x, x), append(m.y, y), append(m.speed, min(max(sqrt(x*x+y*y)-1, 1e-6), 10))
		}
	}
	centres := m.centres()
	return Flow{m.mover(frames), moments(m.sites(centres, 1)), moments(m.sites(centres, 3))}
}

// mover weighs each patch by the square of the speed in it.
func (m movement) mover(frames []*infer.Encoding) []float32 {
	patches, columns := len(frames[0].Patches), frames[0].Columns
	speeds := make([]float32, len(frames)*patches)
	for row := range m.fields * m.height {
		frame := (2*(row/m.height)*(len(frames)-1)/(m.fields-1) + 1) / 2
		to := speeds[frame*patches+row%m.height*(patches/columns)/m.height*columns:]
		for x, speed := range m.speed[row*m.width:][:m.width] {
			to[x*columns/m.width] += speed
		}
	}
	var total float32
	for _, speed := range speeds {
		total += speed * speed
	}
	mean := make([]float32, len(frames[0].Patches[0]))
	for i, speed := range speeds {
		token := frames[i/patches].Patches[i%patches]
		kernel.Best().AddScaled(mean, token, speed*speed/total/kernel.Length(token))
	}
	return mean
}

// centres samples the cells evenly by speed, as most of a picture is still.
func (m movement) centres() (cells []int) {
	first := stack / 2 * m.width * m.height
	speeds := m.speed[first : len(m.speed)-(stack/2-1)*m.width*m.height]
	var total, sum float64
	for _, speed := range speeds {
		total += float64(speed)
	}
	for i, speed := range speeds {
		for sum += float64(speed); sum*siteCount > total*(float64(len(cells))+0.5); {
			cells = append(cells, first+i)
		}
	}
	return cells
}

// sites has a column for each site, whose cells lie some spacing apart. It is mirrored so that its centre
// moves to the right, and scaled so that its shape counts for more than its speed.
func (m movement) sites(centres []int, spacing int) [][]float32 {
	area, rows := m.width*m.height, slices.Collect(slices.Chunk(make([]float32, siteSize*(siteCount+siteSize)), siteCount+siteSize))
	compress := func(speed float32) float32 { return speed / sqrt(max(speed, -speed)+2) }
	var site [siteSize]float32
	for column, centre := range centres {
		t, y, x, facing := centre/area, centre%area/m.width, centre%m.width, 1
		if m.x[centre] < 0 {
			facing = -1
		}
		for i := range siteSize / 2 {
			reach := ((window-1)*spacing + 1) / 2
			dt, dy, dx := 2*(i/(window*window))-stack/2, i/window%window*spacing-reach, i%window*spacing-reach
			cell := (t+dt)*area + min(max(y+dy, 0), m.height-1)*m.width + min(max(x+facing*dx, 0), m.width-1)
			site[2*i], site[2*i+1] = float32(facing)*compress(m.x[cell]+m.x[cell+area]), compress(m.y[cell]+m.y[cell+area])
		}
		scale := 1 / (kernel.Length(site[:]) + 3)
		for i, v := range site {
			rows[i][column] = scale * v
		}
	}
	return rows
}

// moments returns the Cholesky factor of the rows' products, at length one. As their root, it keeps the
// commonest motion from drowning the rest. The rows' spare columns take a ridge, and the rows are spent.
func moments(rows [][]float32) []float32 {
	level, factor := kernel.Best(), make([]float32, 0, momentCount)
	for i, row := range rows {
		row[siteCount+i] = 0.06
		for _, earlier := range rows[:i] {
			along := level.Dot(row, earlier)
			level.AddScaled(row, earlier, -along)
			factor = append(factor, along)
		}
		factor, rows[i] = append(factor, kernel.Length(row)), kernel.Unit(row)
	}
	return kernel.Unit(factor)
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

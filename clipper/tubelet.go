package clipper

import "tubelet/video"

// Cutter cuts frames into tubelets that are one frame deep, square and side by side.
type Cutter struct {
	side   int
	levels [3][256]float32
}

// NewCutter returns a cutter that normalises each colour, from 0..1, by a mean and a deviation.
func NewCutter(side int, mean, deviation [3]float32) *Cutter {
	c := &Cutter{side: side}
	for colour := range c.levels {
		for v := range c.levels[colour] {
			c.levels[colour][v] = (float32(v)/255 - mean[colour]) / deviation[colour]
		}
	}
	return c
}

// Cut writes one tubelet, counted in reading order, to dst: by colour, row and column, as the
// weights of a convolution are stored.
func (c *Cutter) Cut(f *video.Frame, index int, dst []float32) {
	n, across := c.side, f.Width/c.side
	for y := range n {
		from := f.Pix[3*((index/across*n+y)*f.Width+index%across*n):][:3*n]
		r, g, b := dst[y*n:][:n], dst[(n+y)*n:][:n], dst[(2*n+y)*n:][:n]
		for x := range r {
			pixel := from[3*x:][:3]
			r[x], g[x], b[x] = c.levels[0][pixel[0]], c.levels[1][pixel[1]], c.levels[2][pixel[2]]
		}
	}
}

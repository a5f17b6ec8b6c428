package detr

import (
	"math"
	"sync"

	"tubelet/infer/nn"
)

// grid is the size of a map of features.
type grid struct{ width, height int }

// strided is the size that a padded convolution leaves.
func (g grid) strided(stride int) grid {
	return grid{(g.width + stride - 1) / stride, (g.height + stride - 1) / stride}
}

// windows are those of a convolution with a square of some odd side, padded by half of that.
func (g grid) windows(side, stride int) *nn.Windows {
	w := new(nn.Windows)
	rows := make([]int, side*side)
	for y := 0; y < g.height; y += stride {
		for x := 0; x < g.width; x += stride {
			for tap := range rows {
				rows[tap] = g.place(x+tap%side-side/2, y+tap/side-side/2)
			}
			w.Add(rows...)
		}
	}
	return w
}

// place is negative outside the grid.
func (g grid) place(x, y int) int {
	if x < 0 || y < 0 || x >= g.width || y >= g.height {
		return -1
	}
	return y*g.width + x
}

// position writes the encoding of a place: sines and cosines of its row, and then of its column.
func (g grid) position(place int, dst []float32) {
	const temperature, half = 10000, width / 2
	shares := [2]float64{float64(place/g.width+1) / float64(g.height), float64(place%g.width+1) / float64(g.width)}
	for axis, share := range shares {
		for i := 0; i < half; i += 2 {
			sin, cos := math.Sincos(2 * math.Pi * share / math.Pow(temperature, float64(i)/half))
			dst[axis*half+i] = float32(sin)
			dst[axis*half+i+1] = float32(cos)
		}
	}
}

// windowCache keeps the windows of the last few sizes of picture.
type windowCache struct {
	mu    sync.Mutex
	known map[windowShape]*nn.Windows
}

type windowShape struct {
	grid
	side, stride int
}

// mostShapes is enough for eight sizes.
const mostShapes = 96

func (c *windowCache) get(g grid, side, stride int) *nn.Windows {
	c.mu.Lock()
	defer c.mu.Unlock()
	shape := windowShape{g, side, stride}
	if c.known[shape] == nil {
		if c.known == nil || len(c.known) >= mostShapes {
			c.known = map[windowShape]*nn.Windows{}
		}
		c.known[shape] = g.windows(side, stride)
	}
	return c.known[shape]
}

package mgmvit

import (
	"slices"

	"tubelet/infer/kernel"
	"tubelet/infer/nn"
)

// Tubelets overlap, as they are larger than their stride.
var tubeletSize, tubeletStride = grid{3, 7, 7}, grid{2, 4, 4}

var tubeletWidth = kernel.Pad(3 * tubeletSize.size())

// Clip is pixels by frame, row, column and colour, normalised by Append.
type Clip []float32

var levels = func() (levels [256]float32) {
	const mean, deviation = 0.45, 0.225
	for v := range levels {
		levels[v] = (float32(v)/255 - mean) / deviation
	}
	return levels
}()

// Append adds 8-bit values to a clip.
func (c Clip) Append(pix []byte) Clip {
	c = slices.Grow(c, len(pix))[:len(c)+len(pix)]
	to := c[len(c)-len(pix):][:len(pix)]
	for i, v := range pix {
		to[i] = levels[v]
	}
	return c
}

// tubelets lays each out as a row, in the clip's own order, with zeros beyond its edges.
func (d Design) tubelets(p nn.Pass, clip Clip) nn.Tensor {
	g, side := d.grid(), tubeletSize[2]
	return p.Input(g.size(), tubeletWidth, func(place int, dst []float32) {
		clear(dst)
		corner := g.at(place)
		for i := range corner {
			corner[i] = corner[i]*tubeletStride[i] - tubeletSize[i]/2
		}
		left, right := max(corner[2], 0), min(corner[2]+side, d.Side)
		for t := max(corner[0], 0); t < min(corner[0]+tubeletSize[0], d.Frames); t++ {
			for y := max(corner[1], 0); y < min(corner[1]+side, d.Side); y++ {
				line := (t*d.Side + y) * d.Side
				copy(dst[3*(((t-corner[0])*side+y-corner[1])*side+left-corner[2]):], clip[3*(line+left):3*(line+right)])
			}
		}
	})
}

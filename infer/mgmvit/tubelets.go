package mgmvit

import (
	"tubelet/infer/kernel"
	"tubelet/infer/nn"
)

// Tubelets overlap, as they are larger than their stride.
var tubeletSize, tubeletStride = grid{3, 7, 7}, grid{2, 4, 4}

var tubeletWidth = kernel.Pad(3 * tubeletSize.size())

// Clip writes a line of normalised RGB pixels. Lines are counted through all frames, and calls may overlap.
type Clip func(line int, dst []float32)

// Pixels is the clip of some values, line after line.
func Pixels(values []float32) Clip {
	return func(line int, dst []float32) { copy(dst, values[line*len(dst):]) }
}

var levels = func() (levels [256]float32) {
	const mean, deviation = 0.45, 0.225
	for v := range levels {
		levels[v] = (float32(v)/255 - mean) / deviation
	}
	return levels
}()

// Normalise writes 8-bit values to dst as a clip has them.
func Normalise(dst []float32, pix []byte) {
	for i, v := range pix {
		dst[i] = levels[v]
	}
}

// tubelets lays each out as a row, in the clip's own order, with zeros beyond its edges.
func (d Design) tubelets(p nn.Pass, clip Clip) nn.Tensor {
	g, side, lines := d.grid(), tubeletSize[2], p.Input(d.Frames*d.Side, 3*d.Side, clip)
	return p.Input(g.size(), tubeletWidth, func(place int, dst []float32) {
		clear(dst)
		corner := g.at(place)
		for i := range corner {
			corner[i] = corner[i]*tubeletStride[i] - tubeletSize[i]/2
		}
		left, right := max(corner[2], 0), min(corner[2]+side, d.Side)
		for t := max(corner[0], 0); t < min(corner[0]+tubeletSize[0], d.Frames); t++ {
			for y := max(corner[1], 0); y < min(corner[1]+side, d.Side); y++ {
				copy(dst[3*(((t-corner[0])*side+y-corner[1])*side+left-corner[2]):], p.Read(lines, t*d.Side+y)[3*left:3*right])
			}
		}
	})
}

package clipper

import (
	"cmp"
	"math"
	"slices"

	"tubelet/video"
)

const (
	// A cell of motionCell pixels has moved if they changed by motionLevel grey levels on average.
	motionCell, motionLevel = 4, 10
	// Cells up to motionGap apart are one region, which counts from leastMotion cells over a clip.
	motionGap, leastMotion = 3, 12
)

// Motion sums up what changed from one frame to the next.
type Motion struct {
	// Area is the share of the view that moved. Level is the middle of that from the top, and Spread its
	// standard deviation, in the view's heights.
	Area, Level, Spread float32
	// Side is how far that middle is towards the left or right edge, from 0 to 1.
	Side float32
}

// change is the cells that moved from one frame to the next.
type change struct {
	Motion
	moved []bool
}

// compare looks at green alone, which carries most of the brightness.
func compare(a, b *video.Frame) change {
	width, height := a.Width/motionCell, a.Height/motionCell
	c := change{moved: make([]bool, width*height)}
	var count, sum, squares, across float64
	for cell := range c.moved {
		difference, y := 0, cell/width
		for row := range motionCell {
			at := 3 * ((y*motionCell+row)*a.Width + cell%width*motionCell)
			was, is := (*[3 * motionCell]byte)(a.Pix[at:]), (*[3 * motionCell]byte)(b.Pix[at:])
			for i := 1; i < len(was); i += 3 {
				d := int(was[i]) - int(is[i])
				difference += max(d, -d)
			}
		}
		if level := (float64(y) + 0.5) / float64(height); difference >= motionCell*motionCell*motionLevel {
			c.moved[cell], count, sum, squares = true, count+1, sum+level, squares+level*level
			across += (float64(cell%width) + 0.5) / float64(width)
		}
	}
	if count > 0 {
		level := sum / count
		spread := math.Sqrt(max(squares/count-level*level, 0))
		c.Motion = Motion{float32(count) / float32(len(c.moved)), float32(level), float32(spread), float32(math.Abs(2*across/count - 1))}
	}
	return c
}

// regions returns the box of each part of the view that moved in the last clip, the busiest first.
func (l *lens) regions() []video.Box {
	width, height := l.width/motionCell, l.height/motionCell
	counts := make([]int, width*height)
	for _, c := range l.changes.now {
		for cell, moved := range c.moved {
			if moved {
				counts[cell]++
			}
		}
	}

	type region struct {
		box   video.Box
		cells int
	}
	var regions []region
	for seed := range counts {
		if counts[seed] == 0 {
			continue
		}
		r, open := region{video.Box{1, 1, 0, 0}, counts[seed]}, []int{seed}
		for counts[seed] = 0; len(open) > 0; open = open[1:] {
			x, y, w, h := open[0]%width, open[0]/width, float64(width), float64(height)
			r.box = video.Box{min(r.box[0], float64(x)/w), min(r.box[1], float64(y)/h), max(r.box[2], float64(x+1)/w), max(r.box[3], float64(y+1)/h)}
			for row := max(y-motionGap, 0); row <= min(y+motionGap, height-1); row++ {
				for near := row*width + max(x-motionGap, 0); near <= row*width+min(x+motionGap, width-1); near++ {
					if counts[near] > 0 {
						r.cells, counts[near], open = r.cells+counts[near], 0, append(open, near)
					}
				}
			}
		}
		if r.cells >= leastMotion {
			regions = append(regions, r)
		}
	}
	slices.SortStableFunc(regions, func(a, b region) int { return cmp.Compare(b.cells, a.cells) })
	boxes := make([]Box, len(regions))
	for i, r := range regions {
		boxes[i] = r.box
	}
	return boxes
}

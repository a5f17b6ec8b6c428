package video

import "math"

// Box is a part of a picture: left, top, right and bottom, from 0 to 1.
type Box [4]float64

// Whole is all of a picture.
var Whole = Box{0, 0, 1, 1}

// Width is a share of the picture's.
func (b Box) Width() float64 { return b[2] - b[0] }

// Height is a share of the picture's.
func (b Box) Height() float64 { return b[3] - b[1] }

// Area is a share of the picture's.
func (b Box) Area() float64 { return b.Width() * b.Height() }

// Contains reports whether all of another box lies in this one.
func (b Box) Contains(o Box) bool {
	return b[0] <= o[0] && b[1] <= o[1] && b[2] >= o[2] && b[3] >= o[3]
}

// Overlaps reports whether two boxes share a quarter of the smaller.
func (b Box) Overlaps(o Box) bool {
	width := min(b[2], o[2]) - max(b[0], o[0])
	height := min(b[3], o[3]) - max(b[1], o[1])
	return width >= 0 && height >= 0 && 4*width*height >= min(b.Area(), o.Area())
}

// Centre is the box's middle, as a box of no size.
func (b Box) Centre() Box {
	x, y := (b[0]+b[2])/2, (b[1]+b[3])/2
	return Box{x, y, x, y}
}

// Paint covers every pixel that the box touches.
func (b Box) Paint(f *Frame) {
	w, h := float64(f.Width), float64(f.Height)
	left, right := int(b[0]*w), int(math.Ceil(b[2]*w))
	for y := int(b[1] * h); y < int(math.Ceil(b[3]*h)); y++ {
		row := f.Pix[3*(y*f.Width+left) : 3*(y*f.Width+right)]
		for i := range row {
			row[i] = 0x74 // near the mean of natural pictures
		}
	}
}

package clipper

import (
	"math"

	"tubelet/decode"
)

// Box is a part of a picture: left, top, right and bottom, from 0 to 1.
type Box [4]float64

// paint covers every pixel that the box touches.
func (b Box) paint(f *decode.Frame) {
	w, h := float64(f.Width), float64(f.Height)
	left, right := int(b[0]*w), int(math.Ceil(b[2]*w))
	for y := int(b[1] * h); y < int(math.Ceil(b[3]*h)); y++ {
		row := f.Pix[3*(y*f.Width+left) : 3*(y*f.Width+right)]
		for i := range row {
			row[i] = 0x74 // near the mean of natural pictures
		}
	}
}

// CentreSquare returns the largest square in the middle of a frame.
func CentreSquare(f decode.Frame) decode.Frame {
	side, whole := min(f.Width, f.Height), f
	f.Width, f.Height, f.Pix = side, side, make([]byte, 0, 3*side*side)
	for y := range side {
		first := (y+(whole.Height-side)/2)*whole.Width + (whole.Width-side)/2
		f.Pix = append(f.Pix, whole.Pix[3*first:3*(first+side)]...)
	}
	return f
}

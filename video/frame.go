// Package video holds what every stage speaks of: frames, and parts of them.
package video

import (
	"bytes"
	"image"
	"image/jpeg"
	"time"
)

// Frame is one upright picture with square pixels.
type Frame struct {
	// Width and Height are in pixels.
	Width, Height int
	// Pix holds 8-bit RGB triples, row after row, without padding. The receiver owns it.
	Pix []byte
	// Time is the stream's own clock, counted from its first frame. It always rises.
	Time time.Duration
	// Arrived is when this host received the frame's packet. It is zero for a file.
	Arrived time.Time
	// Cut says that the frame does not continue the one before it: the timestamps jumped.
	Cut bool
}

// Image returns a copy that the standard library can encode.
func (f *Frame) Image() *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, f.Width, f.Height))
	for i := range f.Width * f.Height {
		from := f.Pix[3*i:][:3]
		*(*[4]byte)(picture.Pix[4*i:]) = [4]byte{from[0], from[1], from[2], 0xff}
	}
	return picture
}

// JPEG returns the frame at a quality from 1 to 100.
func (f *Frame) JPEG(quality int) []byte {
	var data bytes.Buffer
	_ = jpeg.Encode(&data, f.Image(), &jpeg.Options{Quality: quality}) // a buffer takes any write
	return data.Bytes()
}

// Square returns a square of the frame. It lies some share of the way along the long side, and in the
// middle of the short one.
func (f *Frame) Square(side int, along float64) *Frame {
	left := int(along * float64(f.Width-side))
	top := (f.Height - side) / 2
	if f.Height > f.Width {
		left = (f.Width - side) / 2
		top = int(along * float64(f.Height-side))
	}
	square := *f
	square.Width, square.Height = side, side
	square.Pix = make([]byte, 0, 3*side*side)
	for y := range side {
		first := (top+y)*f.Width + left
		square.Pix = append(square.Pix, f.Pix[3*first:3*(first+side)]...)
	}
	return &square
}

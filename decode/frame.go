package decode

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

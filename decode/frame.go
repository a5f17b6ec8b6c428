package decode

import "time"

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

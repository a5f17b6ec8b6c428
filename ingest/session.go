package ingest

import (
	"fmt"
	"sync/atomic"
	"time"

	"tubelet/ingest/mkv"
)

// Codec is a kind of compressed video. Its value is Matroska's name for it.
type Codec string

// The codecs of a Session. A remuxed source in any other is converted to MJPEG.
const (
	H264  Codec = mkv.H264
	H265  Codec = mkv.H265
	MJPEG Codec = mkv.MJPEG
)

func (c Codec) String() string {
	return map[Codec]string{H264: "H.264", H265: "H.265", MJPEG: "MJPEG"}[c]
}

// Track describes a session's video as it was at the first packet.
type Track struct {
	Codec Codec
	// Params holds the parameter sets: SPS and PPS, after the VPS for H.265.
	Params [][]byte
	// Width and Height are in stored pixels, or 0 if they could not be read.
	Width, Height int
	// Aspect is the container's display shape, width over height before Rotate, or 0 if it has none.
	Aspect float64
	// Rotate is the clockwise turn, in degrees, that the container asks for.
	Rotate int
}

func (t Track) String() string { return fmt.Sprintf("%v, %dx%d", t.Codec, t.Width, t.Height) }

// Packet is one compressed picture. Packets come in decoding order.
type Packet struct {
	// Units holds NAL units without start codes, or one JPEG. Do not change them.
	Units [][]byte
	// Time is when to show the picture, on the source's clock, counted from the first packet. It
	// goes back for B-frames, and jumps if the source's clock does.
	Time time.Duration
	// Arrived is when this host received it.
	Arrived time.Time
	// Key says that decoding can start here. Such a packet begins with the parameter sets.
	Key bool
	// Cut says that more than a second of video was lost just before it.
	Cut bool
}

// Session is one connection to a source.
type Session struct {
	Track Track
	// Packets starts at a keyframe, and is closed when the connection ends. After a loss, or if the
	// receiver stays behind for 2 s or by 256 packets, it goes on from the next keyframe.
	Packets <-chan Packet
	// Damaged counts the pictures that were withheld because of a loss. The decoder adds its own.
	Damaged atomic.Int64
}

// Package mkv reads and writes the little of Matroska that carries one video track to and from FFmpeg.
package mkv

import "time"

// Matroska's names for the codecs that this package knows.
const (
	H264  = "V_MPEG4/ISO/AVC"
	H265  = "V_MPEGH/ISO/HEVC"
	MJPEG = "V_MJPEG"
)

// Track describes the video.
type Track struct {
	// Codec is Matroska's name for it.
	Codec string
	// Params holds the parameter sets of H.264 or H.265.
	Params [][]byte
	// Width and Height are in stored pixels.
	Width, Height int
	// Aspect is the displayed width over height, or 0 if the container gives none.
	Aspect float64
}

// Block is one compressed picture.
type Block struct {
	// Time is when it is shown.
	Time time.Duration
	// Key says that decoding can start here.
	Key bool
	// Units holds NAL units, or one JPEG.
	Units [][]byte
}

// Element ids, from RFC 9559.
const (
	idEBML          = 0x1A45DFA3
	idDocType       = 0x4282
	idSegment       = 0x18538067
	idInfo          = 0x1549A966
	idTimeScale     = 0x2AD7B1
	idTracks        = 0x1654AE6B
	idTrackEntry    = 0xAE
	idTrackNumber   = 0xD7
	idTrackType     = 0x83
	idCodec         = 0x86
	idCodecPrivate  = 0x63A2
	idVideo         = 0xE0
	idPixelWidth    = 0xB0
	idPixelHeight   = 0xBA
	idDisplayWidth  = 0x54B0
	idDisplayHeight = 0x54BA
	idDisplayUnit   = 0x54B2
	idCluster       = 0x1F43B675
	idTimestamp     = 0xE7
	idSimpleBlock   = 0xA3
	idBlockGroup    = 0xA0
	idBlock         = 0xA1
)

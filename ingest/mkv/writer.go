package mkv

import (
	"encoding/binary"
	"io"
	"math/bits"
	"slices"
)

// Writer sends a live stream, one cluster to a picture so that the reader holds nothing back.
// NAL units go out with start codes, and parameter sets must travel with the keyframes.
type Writer struct {
	w      io.Writer
	prefix []byte
	buf    []byte
}

// NewWriter returns a Writer whose header goes out with the first block.
func NewWriter(w io.Writer, t Track) *Writer {
	const (
		unknownSize = 0xFF
		unknownUnit = 4 // leaves the shape of a pixel to the codec
	)
	header := slices.Concat(
		element(idEBML, element(idDocType, []byte("matroska"))),
		append(appendID(nil, idSegment), unknownSize),
		element(idInfo, number(idTimeScale, 1e6)),
		element(idTracks, element(idTrackEntry,
			number(idTrackNumber, 1), number(idTrackType, 1), element(idCodec, []byte(t.Codec)),
			// FFmpeg insists on a size here, and then takes the true one from the pictures.
			element(idVideo, number(idPixelWidth, max(t.Width, 16)), number(idPixelHeight, max(t.Height, 16)),
				number(idDisplayUnit, unknownUnit)))))
	if t.Codec == MJPEG {
		return &Writer{w: w, buf: header}
	}
	return &Writer{w: w, buf: header, prefix: []byte{0, 0, 0, 1}}
}

// Write sends a block in a single write. Its time is cut to milliseconds and must not be negative.
func (w *Writer) Write(b Block) error {
	size := 4 // track, relative time, flags
	for _, u := range b.Units {
		size += len(w.prefix) + len(u)
	}
	var flags byte
	if b.Key {
		flags = 0x80
	}
	const timestampAndBlockHead = 1 + 8 + 8 + 1 + 8
	buf := appendHead(w.buf, idCluster, timestampAndBlockHead+size)
	buf = binary.BigEndian.AppendUint64(appendHead(buf, idTimestamp, 8), uint64(b.Time.Milliseconds()))
	buf = append(appendHead(buf, idSimpleBlock, size), 0x81, 0, 0, flags)
	for _, u := range b.Units {
		buf = append(append(buf, w.prefix...), u...)
	}
	w.buf = buf[:0]
	_, err := w.w.Write(buf)
	return err
}

func appendID(b []byte, id uint32) []byte {
	for shift := (bits.Len32(id) - 1) &^ 7; shift >= 0; shift -= 8 {
		b = append(b, byte(id>>shift))
	}
	return b
}

func appendHead(b []byte, id uint32, size int) []byte {
	return binary.BigEndian.AppendUint64(appendID(b, id), 1<<56|uint64(size))
}

func element(id uint32, parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	return append(appendHead(nil, id, len(body)), body...)
}

func number(id uint32, n int) []byte {
	return element(id, binary.BigEndian.AppendUint64(nil, uint64(n)))
}

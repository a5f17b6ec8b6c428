package mkv

import (
	"bufio"
	"errors"
	"io"
	"math/bits"
	"time"

	"golang.org/x/crypto/cryptobyte"
)

const maxElement = 32 << 20

var errMalformed = errors.New("malformed Matroska")

// Reader reads what FFmpeg writes for a single video track: times in milliseconds, and no lacing.
type Reader struct {
	// Track is complete once Read has returned a block.
	Track Track

	r            *bufio.Reader
	lengthSize   int // bytes before each NAL unit; 0 for a codec without them
	displayWidth uint64
	cluster      time.Duration
}

// NewReader returns a Reader of r.
func NewReader(r io.Reader) *Reader { return &Reader{r: bufio.NewReaderSize(r, 32<<10)} }

// Read returns the next block, or io.EOF after the last.
func (r *Reader) Read() (Block, error) {
	for {
		id, _, err := r.varint()
		if err != nil {
			return Block{}, err
		}
		size, marker, err := r.varint()
		if err != nil {
			return Block{}, err
		}
		switch id {
		case idSegment, idTracks, idTrackEntry, idVideo, idCluster, idBlockGroup:
			continue // their children follow
		}
		if size -= marker; size > maxElement {
			return Block{}, errMalformed
		}
		body := make([]byte, size)
		if _, err := io.ReadFull(r.r, body); err != nil {
			return Block{}, err
		}
		switch id {
		case idSimpleBlock, idBlock:
			return r.block(body)
		case idTimestamp:
			r.cluster = time.Duration(unsigned(body)) * time.Millisecond
		case idCodec:
			r.Track.Codec = string(body)
		case idCodecPrivate:
			r.configure(body)
		case idPixelWidth:
			r.Track.Width = int(unsigned(body))
		case idPixelHeight:
			r.Track.Height = int(unsigned(body))
		case idDisplayWidth:
			r.displayWidth = unsigned(body)
		case idDisplayHeight:
			r.Track.Aspect = float64(r.displayWidth) / float64(max(unsigned(body), 1))
		}
	}
}

// varint returns a number with its length marker still set, as ids are written, and that marker.
func (r *Reader) varint() (n, marker uint64, err error) {
	b, err := r.r.ReadByte()
	if err != nil {
		return 0, 0, err
	}
	more := bits.LeadingZeros8(b)
	if more == 8 {
		return 0, 0, errMalformed
	}
	n = uint64(b)
	for range more {
		if b, err = r.r.ReadByte(); err != nil {
			return 0, 0, err
		}
		n = n<<8 | uint64(b)
	}
	return n, 1 << (7 * (more + 1)), nil
}

func unsigned(b []byte) (n uint64) {
	for _, c := range b {
		n = n<<8 | uint64(c)
	}
	return n
}

func (r *Reader) block(body []byte) (Block, error) {
	if len(body) <= 4 {
		return Block{}, errMalformed
	}
	b := Block{Time: r.cluster + time.Duration(int16(unsigned(body[1:3])))*time.Millisecond, Key: body[3]&0x80 != 0}
	data := cryptobyte.String(body[4:])
	if r.lengthSize == 0 {
		b.Units = [][]byte{data}
		return b, nil
	}
	// A unit that overruns its block is left out; the decoder reports the damage.
	var length, unit []byte
	for data.ReadBytes(&length, r.lengthSize) && data.ReadBytes(&unit, int(unsigned(length))) {
		if len(unit) > 0 {
			b.Units = append(b.Units, unit)
		}
	}
	return b, nil
}

// configure reads an avcC or hvcC record (ISO/IEC 14496-15).
func (r *Reader) configure(record cryptobyte.String) {
	sets := func(count int) {
		var set cryptobyte.String
		for ; count > 0 && record.ReadUint16LengthPrefixed(&set); count-- {
			r.Track.Params = append(r.Track.Params, set)
		}
	}
	var length, count uint8
	switch {
	case r.Track.Codec == H264 && record.Skip(4) && record.ReadUint8(&length) && record.ReadUint8(&count):
		sets(int(count & 31))
		if record.ReadUint8(&count) {
			sets(int(count))
		}
	case r.Track.Codec == H265 && record.Skip(21) && record.ReadUint8(&length) && record.ReadUint8(&count):
		for n := uint16(0); count > 0 && record.Skip(1) && record.ReadUint16(&n); count-- {
			sets(int(n))
		}
	default:
		return
	}
	r.lengthSize = int(length&3) + 1
}

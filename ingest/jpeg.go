package ingest

import (
	"bufio"
	"errors"
	"io"
	"slices"
)

const maxJPEG = 32 << 20

// nextJPEG returns the next picture in r as soon as its last byte arrives. It goes by JPEG's own
// markers, because cameras get multipart boundaries and lengths wrong. size is a guess at its length.
func nextJPEG(r *bufio.Reader, size int) ([]byte, error) {
	const startOfImage, endOfImage, firstRestart = 0xD8, 0xD9, 0xD0
	image, inside := make([]byte, 0, size), false
	for len(image) <= maxJPEG {
		data, err := r.ReadSlice(0xFF)
		if inside {
			image = append(image, data...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err != nil {
			return nil, err
		}
		marker, err := r.ReadByte()
		switch {
		case err != nil:
			return nil, err
		case marker == 0xFF: // padding before a marker
			_ = r.UnreadByte()
		case marker == startOfImage: // also abandons a picture that was cut short
			image, inside = append(image[:0], 0xFF, marker), true
		case !inside:
		case marker == endOfImage:
			return append(image, marker), nil
		case marker < 0xC0 || marker&^7 == firstRestart:
			image = append(image, marker)
		default: // a segment, which may hold a thumbnail with markers of its own
			length, err := r.Peek(2)
			if err != nil {
				return nil, err
			}
			n := int(length[0])<<8 | int(length[1])
			image = slices.Grow(append(image, marker), n)
			if _, err := io.ReadFull(r, image[len(image):len(image)+n]); err != nil {
				return nil, err
			}
			image = image[:len(image)+n]
		}
	}
	return nil, fault{Unsupported, "a picture is larger than 32 MB; lower the camera's resolution"}
}

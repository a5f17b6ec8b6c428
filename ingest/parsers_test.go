package ingest

import (
	"bufio"
	"bytes"
	"strings"
	"testing"
)

func TestNextJPEG(t *testing.T) {
	const (
		plain     = "\xff\xd8\xff\xda\x00\x02a\xff\x00b\xff\xd0c\xff\xd9"
		thumbnail = "\xff\xd8\xff\xe1\x00\x06\xff\xd8\xff\xd9\xff\xda\x00\x02d\xff\xd9"
	)
	r := bufio.NewReader(strings.NewReader("--a\r\n\r\n" + plain + "junk\xff\xd9" + plain[:8] + thumbnail))
	for _, want := range []string{plain, thumbnail} {
		if got, err := nextJPEG(r, 0); err != nil || string(got) != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func FuzzNextJPEG(f *testing.F) {
	f.Add([]byte("\xff\xd8\xff\xe1\x00\x04\xff\xd9\xff\xff\xd9"))
	f.Fuzz(func(t *testing.T, data []byte) {
		image, err := nextJPEG(bufio.NewReaderSize(bytes.NewReader(data), 16), 0)
		if err == nil && (!bytes.HasPrefix(image, []byte("\xff\xd8")) || !bytes.HasSuffix(image, []byte("\xff\xd9"))) {
			t.Errorf("got %q", image)
		}
	})
}

func FuzzBitstream(f *testing.F) {
	f.Add(false, []byte("\x67\x42\xc0\x0b\xda\x0a\x36\x84"), []byte("\x68\xce"), []byte("\x65\x88\x84"))
	f.Add(false, []byte("\x06\x05\x01a\x06\x01b"), []byte{}, []byte("\x41\x9a"))
	f.Add(true, []byte("\x42\x01\x01"), []byte("\x44\x01\xc1"), []byte("\x26\x01\xaf"))
	f.Fuzz(func(t *testing.T, h265 bool, a, b, c []byte) {
		stream := bitstream{codec: H264}
		if h265 {
			stream.codec = H265
		}
		if units, kind := stream.inspect([][]byte{a, b, c}); kind == keyPicture {
			stream.size(units)
			if stream.role(units[0]) > roleSPS {
				t.Errorf("a keyframe starts with %x", units[0])
			}
		}
	})
}

package mkv

import (
	"bytes"
	"reflect"
	"testing"
	"time"
)

func TestRoundTrip(t *testing.T) {
	var stream bytes.Buffer
	track := Track{Codec: MJPEG, Width: 640, Height: 360}
	w, r := NewWriter(&stream, track), NewReader(&stream)
	for _, want := range []Block{{Time: 9000 * time.Hour, Key: true, Units: [][]byte{[]byte("one")}}, {Units: [][]byte{[]byte("two")}}} {
		if err := w.Write(want); err != nil {
			t.Fatal(err)
		}
		if got, err := r.Read(); err != nil || !reflect.DeepEqual(got, want) || !reflect.DeepEqual(r.Track, track) {
			t.Errorf("got %v of %v, %v; want %v", got, r.Track, err, want)
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add(bytes.Join([][]byte{
		element(idCodec, []byte(H264)), element(idCodecPrivate, []byte("\x01\x42\x00\x0b\xff\xe1\x00\x01s\x01\x00\x01p")),
		element(idSimpleBlock, []byte("\x81\x00\x00\x80\x00\x00\x00\x01u")),
	}, nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		r := NewReader(bytes.NewReader(data))
		for b, err := r.Read(); err == nil; b, err = r.Read() {
			for _, u := range b.Units {
				if len(u) == 0 || !bytes.Contains(data, u) {
					t.Errorf("got the unit %q", u)
				}
			}
		}
	})
}

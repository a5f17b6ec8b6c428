package ffmpeg

import "testing"

func FuzzLog(f *testing.F) {
	f.Add([]byte("Input #0, mov,mp4, from 'a':\n  Stream #0:0(und): Video: h264\n      displaymatrix: rotation of -90.00 degrees\nStream mapping:\nx\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		whole, pieces := log{opened: make(chan struct{})}, log{opened: make(chan struct{})}
		_, _ = whole.Write(text)
		for i := range text {
			_, _ = pieces.Write(text[i : i+1])
		}
		if whole.input != pieces.input || whole.open != pieces.open || whole.input.Rotate%90 != 0 {
			t.Errorf("read %+v at once and %+v in pieces", whole.input, pieces.input)
		}
	})
}

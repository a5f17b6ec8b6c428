package flow

import (
	"math/rand/v2"
	"testing"

	"tubelet/decode"
)

func TestAPictureIsTheMeanGreyOfFourPixels(t *testing.T) {
	f, r := &decode.Frame{Width: 131, Height: 128, Pix: make([]byte, 3*131*128)}, rand.New(rand.NewPCG(1, 2))
	for i := range f.Pix {
		f.Pix[i] = byte(min(r.IntN(400), 255))
	}
	half := NewPicture(f)[0]
	for i, got := range half.pix {
		var want float32
		for corner := range 4 {
			p := f.Pix[3*((2*(i/half.width)+corner/2)*f.Width+2*(i%half.width)+corner%2):]
			want += (float32(p[0]) + 2*float32(p[1]) + float32(p[2])) / 16
		}
		if got != want {
			t.Fatalf("pixel %d is %v, want %v", i, got, want)
		}
	}
}

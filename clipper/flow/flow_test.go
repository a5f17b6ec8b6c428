package flow

import (
	"math"
	"math/rand/v2"
	"testing"

	"tubelet/video"
)

func TestAPictureIsTheMeanGreyOfFourPixels(t *testing.T) {
	f, r := &video.Frame{Width: 131, Height: 128, Pix: make([]byte, 3*131*128)}, rand.New(rand.NewPCG(1, 2))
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

func TestEveryPatchIsFollowedWithoutAGuess(t *testing.T) {
	waves := func(shift float64) plane {
		p := plane{64, 64, make([]float32, 64*64)}
		for i := range p.pix {
			p.pix[i] = float32(128 + 60*math.Sin((float64(i%64)-shift)/2) + 60*math.Sin(float64(i/64)/2))
		}
		return p
	}
	from, to := waves(0), waves(0.7)
	for at := 4; at < 50; at++ {
		if x, y := follow(from, to, at, 53-at, 0, 0); math.Hypot(float64(x)-0.7, float64(y)) > 0.1 {
			t.Errorf("the patch at %d moved by %v, %v", at, x, y)
		}
	}
}

package teach

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"tubelet/decode"
	"tubelet/video"
)

// variation is another way that a video might have been filmed.
type variation struct {
	box         video.Box // may be mirrored, and reach beyond the picture
	speed       float64
	gamma, gain float64
	grey        bool
}

// framing says how a variation may move the picture.
type framing int

const (
	fixed framing = iota // not at all, so that zones still fit
	wider                // so that the action stays in it
	// anywhere is for ordinary footage. People walk out of a narrow crop, which is the commonest thing to
	// be mistaken for a change in them.
	anywhere
)

// vary returns a video's n-th variation, counted from 1. Odd ones are mirrored, and the first
// keeps its size and light.
func vary(seed uint64, n int, moved framing) variation {
	r := rand.New(rand.NewPCG(seed, uint64(n)))
	between := func(low, high float64) float64 { return low * math.Pow(high/low, r.Float64()) }
	height := between(0.9, 1.8)
	width := height * between(0.8, 1.1)
	if moved == anywhere && n%4 >= 2 {
		width, height = between(0.45, 0.7), between(0.6, 1)
	}
	left, top := (1-width)*r.Float64(), (1-height)*r.Float64()
	v := variation{video.Box{left, top, left + width, top + height}, between(0.85, 1.25), between(0.7, 1.4), between(0.7, 1.15), r.IntN(5) == 0}
	if n == 1 {
		v = variation{box: video.Whole, speed: v.speed, gamma: 1, gain: 1}
	}
	if moved == fixed {
		v.box = video.Whole
	} else if n%2 == 1 {
		v.box[0], v.box[2] = v.box[2], v.box[0]
	}
	return v
}

func (v variation) time(t time.Duration) time.Duration { return time.Duration(float64(t) / v.speed) }

// decode is decode.File through the variation.
func (v variation) decode(ctx context.Context, path string, o decode.Options, out chan<- video.Frame) (err error) {
	var levels [256]byte
	for i := range levels {
		levels[i] = byte(min(255*v.gain*math.Pow(float64(i)/255, v.gamma), 255))
	}
	o.Rate /= v.speed
	frames := make(chan video.Frame, 2)
	go func() {
		defer close(frames)
		err = decode.File(ctx, path, o, frames)
	}()
	for plain := range frames {
		f := v.box.Resize(&plain, plain.Width, plain.Height)
		f.Time = v.time(f.Time)
		for i := range f.Pix {
			if f.Pix[i] = levels[f.Pix[i]]; v.grey && i%3 == 2 {
				f.Pix[i-2], f.Pix[i] = f.Pix[i-1], f.Pix[i-1]
			}
		}
		select {
		case out <- *f:
		case <-ctx.Done():
		}
	}
	return err
}

package tamper_test

import (
	"math"
	"math/rand/v2"
	"slices"

	"tubelet/video"
)

const width, height = 256, 144

// picture is grey levels, row after row. Its methods return changed copies.
type picture []float64

// room draws furniture of many sizes and slants on a wall.
func room(seed uint64) picture {
	random := rand.New(rand.NewPCG(seed, 0))
	p := flat(130)
	for range 90 {
		centreX := random.Float64() * width
		centreY := random.Float64() * height
		halfLong := 4 + 26*random.Float64()
		halfShort := 2 + 12*random.Float64()
		sin, cos := math.Sincos(float64(random.IntN(4)) * math.Pi / 4)
		grey := 30 + 190*random.Float64()
		for i := range p {
			x, y := float64(i%width)-centreX, float64(i/width)-centreY
			if math.Abs(x*cos+y*sin) < halfLong && math.Abs(y*cos-x*sin) < halfShort {
				p[i] = grey
			}
		}
	}
	return p
}

func flat(grey float64) picture {
	return slices.Repeat(picture{grey}, width*height)
}

// with replaces each pixel. x and y run from 0 to 1.
func (p picture) with(pixel func(x, y, grey float64) float64) picture {
	out := make(picture, len(p))
	for i, grey := range p {
		out[i] = pixel(float64(i%width)/width, float64(i/width)/height, grey)
	}
	return out
}

func (p picture) dimmed(gain float64) picture {
	return p.with(func(_, _, grey float64) float64 { return grey * gain })
}

// behind puts a box of another picture in front.
func (p picture) behind(front picture, box video.Box) picture {
	out := slices.Clone(p)
	for y := int(box[1] * height); y < int(box[3]*height); y++ {
		left := y*width + int(box[0]*width)
		right := y*width + int(box[2]*width)
		copy(out[left:right], front[left:right])
	}
	return out
}

// turned moves the view by some pixels. What comes into it is taken from another picture.
func (p picture) turned(dx, dy int, beyond picture) picture {
	out := slices.Clone(beyond)
	for i := range out {
		x, y := i%width+dx, i/width+dy
		if x >= 0 && x < width && y >= 0 && y < height {
			out[i] = p[y*width+x]
		}
	}
	return out
}

// blurred is a box blur of some radius, twice over.
func (p picture) blurred(radius int) picture {
	return p.smeared(radius, 1, 0).smeared(radius, 0, 1).smeared(radius, 1, 0).smeared(radius, 0, 1)
}

func (p picture) smeared(radius, stepX, stepY int) picture {
	out := make(picture, len(p))
	for i := range out {
		for k := -radius; k <= radius; k++ {
			x := min(max(i%width+k*stepX, 0), width-1)
			y := min(max(i/width+k*stepY, 0), height-1)
			out[i] += p[y*width+x] / float64(2*radius+1)
		}
	}
	return out
}

// noiseTable is drawn once, as drawing for every pixel of every frame would take most of the tests' time.
var noiseTable = func() []float64 {
	random := rand.New(rand.NewPCG(1, 1))
	table := make([]float64, 2*width*height)
	for i := range table {
		table[i] = random.NormFloat64()
	}
	return table
}()

// frame adds noise of some deviation. Equal seeds give equal noise.
func (p picture) frame(noise float64, seed int) *video.Frame {
	f := &video.Frame{Width: width, Height: height, Pix: make([]byte, 3*len(p))}
	noises := noiseTable[seed*7919%len(p):]
	for i, grey := range p {
		level := byte(min(max(int(grey+noise*noises[i]+0.5), 0), 255))
		f.Pix[3*i], f.Pix[3*i+1], f.Pix[3*i+2] = level, level, level
	}
	return f
}

// stamp draws a clock, whose last strokes change with the second, and a name.
func stamp(f *video.Frame, second int) {
	strokes := func(left, top int, bits uint32) {
		for y := top; y < top+10; y++ {
			for x := range 96 {
				level := byte(255 * (bits >> (x / 3) & 1))
				copy(f.Pix[3*(y*f.Width+left+x):], []byte{level, level, level})
			}
		}
	}
	strokes(4, 5, 0x5a6d35|uint32(second*37)<<24)
	strokes(width-100, height-16, 0xb5596ad5)
}

package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"tubelet/infer/mgmvit"
	"tubelet/video"
)

// Augmentation says how clips are varied. All frames of a clip get the same.
type Augmentation struct {
	// MinCrop is the smallest share of the picture in a random resized crop.
	MinCrop float32
	Flip    bool
	// RandAugment is its magnitude, up to 10; 0 is none.
	RandAugment float32
	// Mix is the chance of mixup or cutmix, and Erase that of random erasing.
	Mix, Erase float32
}

// example is a clip and the probability of each class.
type example struct {
	clip []float32
	want []float32
}

func logUniform(r *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, r.Float64())
}

// somewhere places a box of some area and shape, both measured against the whole picture.
func somewhere(r *rand.Rand, area, shape float64) video.Box {
	width, height := min(math.Sqrt(area*shape), 1), min(math.Sqrt(area/shape), 1)
	left, top := (1-width)*r.Float64(), (1-height)*r.Float64()
	return video.Box{left, top, left + width, top + height}
}

// crop is Inception's, with shapes that reach from the square of the paper's test to the whole picture
// that tubelet run squeezes.
func (a Augmentation) crop(r *rand.Rand, f *video.Frame) video.Box {
	square, area := float64(f.Height)/float64(f.Width), float64(a.MinCrop+(1-a.MinCrop)*r.Float32())
	box := somewhere(r, area, logUniform(r, min(square, 1)*3/4, max(square, 1)*4/3))
	if a.Flip && r.IntN(2) == 0 {
		box[0], box[2] = box[2], box[0]
	}
	return box
}

func cut(frames []*video.Frame, box video.Box, side int) (pix []byte) {
	pix = make([]byte, 0, 3*len(frames)*side*side)
	for _, f := range frames {
		pix = append(pix, box.Resize(f, side, side).Pix...)
	}
	return pix
}

func normalised(pix []byte) []float32 {
	values := make([]float32, len(pix))
	mgmvit.Normalise(values, pix)
	return values
}

func (a Augmentation) vary(r *rand.Rand, frames []*video.Frame, side int) []float32 {
	pix := cut(frames, a.crop(r, frames[0]), side)
	if a.RandAugment > 0 {
		pix = randAugment(r, pix, side, float64(a.RandAugment))
	}
	clip := normalised(pix)
	if r.Float32() < a.Erase {
		noise := make([]float32, 3*side*side)
		for i := range noise {
			noise[i] = float32(r.NormFloat64())
		}
		paste(clip, noise, somewhere(r, 0.02+0.31*r.Float64(), logUniform(r, 0.3, 3.3)), side)
	}
	return clip
}

// paste copies a box of some frames, repeated if they are fewer, into a clip. It returns the box's area.
func paste(clip, from []float32, box video.Box, side int) float32 {
	var edges [4]int
	for i, edge := range box {
		edges[i] = int(math.Round(edge * float64(side)))
	}
	for line := range len(clip) / (3 * side) {
		if y := line % side; y >= edges[1] && y < edges[3] {
			first := 3 * (line*side + edges[0])
			copy(clip[first:][:3*(edges[2]-edges[0])], from[first%len(from):])
		}
	}
	return float32((edges[2]-edges[0])*(edges[3]-edges[1])) / float32(side*side)
}

// mix returns an example with some of another in it: all over (mixup), or in a box (cutmix).
func (a Augmentation) mix(r *rand.Rand, e, other example, side int) example {
	if r.Float32() >= a.Mix {
		return e
	}
	blend := func(to, from []float32, share float32) {
		for i, v := range from {
			to[i] += share * (v - to[i])
		}
	}
	e = example{slices.Clone(e.clip), slices.Clone(e.want)}
	var share float32
	if r.IntN(2) == 0 {
		share = float32(mathext.InvRegIncBeta(0.8, 0.8, r.Float64()))
		blend(e.clip, other.clip, share)
	} else {
		share = paste(e.clip, other.clip, somewhere(r, r.Float64(), 1), side)
	}
	blend(e.want, other.want, share)
	return e
}

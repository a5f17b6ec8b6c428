package temporal

import (
	"math"
	"slices"

	"tubelet/clipper/flow"
	"tubelet/infer/nn"
)

const (
	// A site is a stack of fields, of window by window cells that lie spacing apart.
	siteCount, stack, window, spacing = 64, 6, 5, 2
	siteSize                          = 320 // 2 * stack * window * window, padded
	// siteUnit is the steps of an int8 in one unit of the logarithm of a speed.
	siteUnit = 32
)

// flowStream is the second of the two streams (Simonyan and Zisserman 2014): a convolution over
// stacked optical flow, and pooling. It is evaluated only at sites, as most of a picture is still.
var flowStream = &Stream{
	Features: func(c Clip, _ [][]float32) Features {
		values := make([]float32, len(c.Sites))
		for i, v := range c.Sites {
			values[i] = float32(v) / siteUnit
		}
		return Features{slices.Collect(slices.Chunk(values, siteSize))}
	},
	Lengths: []float32{8},
	Recipe:  Recipe{Steps: 400, Batch: 16, Rate: 5e-3, Decay: 0.1, Epsilon: 1e-8, Smoothing: 0.1},
	Build: func(s *nn.Parameters, in []Shape, outputs int) Network {
		first, second := s.Linear("conv.0", siteSize, width, 1), s.Linear("conv.1", width, width, 1)
		third, head := s.Linear("conv.2", width, width, 1), s.Linear("head", width, outputs, 0.1)
		return func(p nn.Pass, parts []nn.Tensor) nn.Tensor {
			x := p.Linear(p.Linear(parts[0], first, nn.Fused{}), second, nn.Fused{Activation: nn.QuickGELU})
			return p.Linear(mean(p, p.Linear(x, third, nn.Fused{Activation: nn.QuickGELU}), in[0].Rows), head, nn.Fused{})
		}
	},
}

// sites samples a clip's flow evenly by speed. The camera's own motion is taken off, and each site is
// mirrored so that its centre moves to the right.
func sites(fields []*flow.Field) []int8 {
	w, h := fields[0].Width, fields[0].Height
	drift := make([][2]float32, len(fields))
	var cumulative []float64
	var total float64
	for t, f := range fields {
		if drift[t] = [2]float32{median(f.X), median(f.Y)}; t < stack/2 || t > len(fields)-stack/2 {
			continue
		}
		for i := range f.X {
			x, y := f.X[i]-drift[t][0], f.Y[i]-drift[t][1]
			total += min(max(math.Sqrt(float64(x*x+y*y))-1, 1e-6), 10)
			cumulative = append(cumulative, total)
		}
	}
	values := make([]int8, 0, siteCount*siteSize)
	for site := range siteCount {
		at, _ := slices.BinarySearch(cumulative, total*(float64(site)+0.5)/siteCount)
		first, centre, facing := at/(w*h), at%(w*h), 1
		if fields[first+stack/2].X[centre] < drift[first+stack/2][0] {
			facing = -1
		}
		for i := range stack * window * window {
			t, dy, dx := first+i/(window*window), i/window%window-window/2, i%window-window/2
			cell := min(max(centre/w+spacing*dy, 0), h-1)*w + min(max(centre%w+facing*spacing*dx, 0), w-1)
			values = append(values, compress(float32(facing)*(fields[t].X[cell]-drift[t][0])), compress(fields[t].Y[cell]-drift[t][1]))
		}
		values = values[:(site+1)*siteSize]
	}
	return values
}

func compress(speed float32) int8 {
	return int8(math.Copysign(min(siteUnit*math.Log1p(math.Abs(float64(speed))/2)+0.5, 127), float64(speed)))
}

// median is that of a sample.
func median(values []float32) float32 {
	sample := make([]float32, 0, len(values)/11+1)
	for i := 0; i < len(values); i += 11 {
		sample = append(sample, values[i])
	}
	slices.Sort(sample)
	return sample[len(sample)/2]
}

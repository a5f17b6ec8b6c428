package detr

import (
	"fmt"
	"math"

	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/video"
)

const (
	stemSide     = 7
	stemChannels = 64
	// features is the width of the backbone's result.
	features = 2048
)

// The mean and deviation of each colour in ImageNet.
var mean, deviation = [3]float32{0.485, 0.456, 0.406}, [3]float32{0.229, 0.224, 0.225}

// backbone is ResNet-50. A map of features is a tensor with a row for each place, in reading order.
type backbone struct {
	stem    nn.Linear
	blocks  []bottleneck
	windows windowCache
}

type bottleneck struct {
	reduce, spatial, expand nn.Linear
	shortcut                nn.Linear // nil where the input is added as it is
	stride                  int
}

func loadBackbone(w nn.Weights) *backbone {
	b := &backbone{stem: loadConvolution(w, "conv1", "bn1", 3, stemChannels, stemSide)}
	in := stemChannels
	for stage, depth := range []int{3, 4, 6, 3} {
		narrow := stemChannels << stage
		for i := range depth {
			w := w.At(fmt.Sprintf("layer%d.%d", stage+1, i))
			block := bottleneck{stride: 1}
			if i == 0 {
				block.shortcut = loadConvolution(w, "downsample.0", "downsample.1", in, 4*narrow, 1)
				block.stride = min(stage+1, 2)
			}
			block.reduce = loadConvolution(w, "conv1", "bn1", in, narrow, 1)
			block.spatial = loadConvolution(w, "conv2", "bn2", narrow, narrow, 3)
			block.expand = loadConvolution(w, "conv3", "bn3", narrow, 4*narrow, 1)
			b.blocks = append(b.blocks, block)
			in = 4 * narrow
		}
	}
	return b
}

// loadConvolution folds a batch norm into the convolution before it, and orders the weights by tap and then channel.
func loadConvolution(w nn.Weights, name, norm string, in, out, side int) nn.Linear {
	const epsilon = 1e-5
	stored := w.Values(name+".weight", out, in, side, side)
	gains := w.Values(norm+".weight", out)
	bias := w.Values(norm+".bias", out)
	means := w.Values(norm+".running_mean", out)
	variances := w.Values(norm+".running_var", out)

	taps := side * side
	weights := make([]float32, len(stored))
	for o := range out {
		gain := gains[o] / float32(math.Sqrt(float64(variances[o]+epsilon)))
		bias[o] -= gain * means[o]
		for channel := range in {
			for tap := range taps {
				weights[(o*taps+tap)*in+channel] = gain * stored[(o*in+channel)*taps+tap]
			}
		}
	}
	return w.Dense(weights, bias)
}

func (b *backbone) forward(p nn.Pass, f *video.Frame) (nn.Tensor, grid) {
	g := grid{f.Width, f.Height}.strided(2)
	x := p.Convolve(stemWindows(p, f, g), nn.Convolution{Weights: b.stem, ReLU: true})
	x = p.Pool(x, nn.Pooling{Windows: b.windows.get(g, 3, 2)})
	g = g.strided(2)
	for _, block := range b.blocks {
		p.Release(x)
		shortcut := x
		if block.shortcut != nil {
			shortcut = p.Convolve(x, nn.Convolution{Windows: b.windows.get(g, 1, block.stride), Weights: block.shortcut})
		}
		x = p.Convolve(x, nn.Convolution{Weights: block.reduce, ReLU: true})
		x = p.Convolve(x, nn.Convolution{Windows: b.windows.get(g, 3, block.stride), Weights: block.spatial, ReLU: true})
		x = p.Convolve(x, nn.Convolution{Weights: block.expand, Add: shortcut, ReLU: true})
		g = g.strided(block.stride)
	}
	return x, g
}

// stemWindows has the normalised pixels under the first convolution at each of its places. Three colours are too
// narrow to be rows of their own.
func stemWindows(p nn.Pass, f *video.Frame, g grid) nn.Tensor {
	const border, span = stemSide / 2, 3 * stemSide
	var levels [3][256]float32
	for colour := range levels {
		for v := range levels[colour] {
			levels[colour][v] = (float32(v)/255 - mean[colour]) / deviation[colour]
		}
	}
	stride := 3 * (f.Width + 2*border)
	padded := make([]float32, stride*(f.Height+2*border))
	for y := range f.Height {
		from := f.Pix[3*y*f.Width:][:3*f.Width]
		to := padded[(y+border)*stride+3*border:]
		for i := 0; i < len(from); i += 3 {
			to[i], to[i+1], to[i+2] = levels[0][from[i]], levels[1][from[i+1]], levels[2][from[i+2]]
		}
	}
	return p.Input(g.width*g.height, kernel.Pad(stemSide*span), func(place int, dst []float32) {
		corner := padded[2*(place/g.width)*stride+2*3*(place%g.width):]
		for row := range stemSide {
			copy(dst[row*span:][:span], corner[row*stride:])
		}
		clear(dst[stemSide*span:])
	})
}

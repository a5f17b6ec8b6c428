package xclip

import "tubelet/infer/nn"

// temporalEncoder is X-CLIP's multi-frame integration transformer: one block over a clip's frames.
type temporalEncoder struct {
	positions nn.Tensor
	block     nn.Block
}

func loadTemporal(w nn.Weights) temporalEncoder {
	return temporalEncoder{
		w.Backend.NewConstant(clipFrames, width, w.Values("position_embedding", 1, clipFrames, width)),
		blocks.LoadBlock(w.At("encoder.layers.0"), width),
	}
}

// forward returns a vector for each clip.
func (t temporalEncoder) forward(p nn.Pass, clips []*clip) nn.Tensor {
	rows := len(clips) * clipFrames
	frames := p.Input(rows, width, func(row int, dst []float32) {
		copy(dst, clips[row/clipFrames].frames[row%clipFrames].Vector)
	})
	var place, mean nn.Mix
	for row := range rows {
		place.Sum(row, rows+row%clipFrames)
		mean.Term(row, 1.0/clipFrames)
		mean.Term(rows+row, 1.0/clipFrames)
		if row%clipFrames == clipFrames-1 {
			mean.Close()
		}
	}
	x := t.block.Forward(p, p.Mix(&place, frames, t.positions), clipSpans(frames), false)
	return p.Mix(&mean, x, frames)
}

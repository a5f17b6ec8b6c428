package infer

import (
	"fmt"
	"slices"

	"tubelet/video"

	"gorgonia.org/tensor"
)

// Logits runs a model on one clip: uint8 RGB of shape (frames, height, width, 3), sized as the
// model's Input says. It returns a float32 vector with a logit for each label.
func Logits(m Model, clip *tensor.Dense) (*tensor.Dense, error) {
	in, shape := m.Input(), clip.Shape()
	if clip.Dtype() != tensor.Uint8 || len(shape) != 4 || shape[0] != in.Frames || shape[3] != 3 {
		return nil, fmt.Errorf("a clip is uint8 of shape (%d, height, width, 3), not %v of shape %v", in.Frames, clip.Dtype(), shape)
	}
	height, width := shape[1], shape[2]
	if long := max(height, width); min(height, width) != in.Short || long%in.Multiple != 0 || long > in.MaxLong {
		return nil, fmt.Errorf("a frame has a short side of %d and a long one that is a multiple of %d up to %d, not %dx%d",
			in.Short, in.Multiple, in.MaxLong, width, height)
	}
	job := Job{View: m.NewView()}
	for pix := range slices.Chunk(clip.Materialize().(*tensor.Dense).Uint8s(), 3*width*height) {
		job.Frames = append(job.Frames, &video.Frame{Width: width, Height: height, Pix: pix})
	}
	logits := m.Run([]Job{job})[0].Refined()
	return tensor.New(tensor.WithShape(len(logits)), tensor.WithBacking(logits)), nil
}

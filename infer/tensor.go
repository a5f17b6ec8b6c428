package infer

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"tubelet/video"
)

// Dense is met by *tensor.Dense of gorgonia.org/tensor. It is described and not imported, so that only
// programs which use those tensors have that library built in. Callers name none of its parameters.
type Dense[T any, Shape ~[]int, Flat interface{ Data() any }] interface {
	*T
	Shape() Shape
	Materialize() Flat
	ReadNpy(io.Reader) error
}

// Logits runs a model on one clip: uint8 RGB of shape (frames, height, width, 3), sized as the
// model's Input says. It returns a float32 vector with a logit for each label.
func Logits[D Dense[T, Shape, Flat], T any, Shape ~[]int, Flat interface{ Data() any }](m Model, clip D) (D, error) {
	in := m.Input()
	shape := clip.Shape()
	data := clip.Materialize().Data()
	pixels, isBytes := data.([]uint8)
	if !isBytes || len(shape) != 4 || shape[0] != in.Frames || shape[3] != 3 {
		return nil, fmt.Errorf("a clip is uint8 of shape (%d, height, width, 3), not %T of shape %v", in.Frames, data, shape)
	}
	height, width := shape[1], shape[2]
	long := max(height, width)
	if min(height, width) != in.Short || long%in.Multiple != 0 || long > in.MaxLong {
		return nil, fmt.Errorf("a frame has a short side of %d and a long one that is a multiple of %d up to %d, not %dx%d",
			in.Short, in.Multiple, in.MaxLong, width, height)
	}
	job := Job{View: m.NewView()}
	for pix := range slices.Chunk(pixels, 3*width*height) {
		job.Frames = append(job.Frames, &video.Frame{Width: width, Height: height, Pix: pix})
	}
	reading := m.Run([]Job{job})[0]
	logits := D(new(T))
	return logits, logits.ReadNpy(bytes.NewReader(npy(reading.Refined())))
}

// npy is a vector in version 1.0 of NumPy's format.
func npy(vector []float32) []byte {
	header := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d,)}\n", len(vector))
	file := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header)))
	file = append(file, header...)
	file, _ = binary.Append(file, binary.LittleEndian, vector) // floats have a fixed size
	return file
}

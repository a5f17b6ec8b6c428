package nn

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"github.com/nlpodyssey/safetensors"
	"golang.org/x/sync/errgroup"

	"tubelet/infer/kernel"
)

// maxHeader bounds a safetensors header; X-CLIP's has 70 kB.
const maxHeader = 16 << 20

// checkpoint is an open safetensors file. Tensors are read piece by piece rather than mapped,
// so that the float32 weights never count as the process's memory.
type checkpoint struct {
	file    *os.File
	start   int64
	tensors map[string]*safetensors.TensorInfo
	reads   errgroup.Group // also keeps the first error
}

// Weights makes layers from the tensors whose names have a common prefix.
type Weights struct {
	Backend   Backend
	Precision Precision
	prefix    string
	from      *checkpoint
}

// Load opens a safetensors file for build, which makes layers from it. They are filled on all
// cores, and are ready when Load returns without error.
func Load(path string, b Backend, build func(Weights)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	c := &checkpoint{file: file}
	if err := c.readHeader(); err != nil {
		return fmt.Errorf("%s is not a safetensors file: %w", path, err)
	}
	c.reads.SetLimit(runtime.GOMAXPROCS(0))
	build(Weights{Backend: b, from: c})
	if err := c.reads.Wait(); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (c *checkpoint) readHeader() error {
	var size uint64
	if err := binary.Read(c.file, binary.LittleEndian, &size); err != nil {
		return err
	}
	if size > maxHeader {
		return errors.New("it has no valid header")
	}
	var header safetensors.Metadata
	if err := json.NewDecoder(io.LimitReader(c.file, int64(size))).Decode(&header); err != nil {
		return err
	}
	c.start, c.tensors = 8+int64(size), header.Tensors()
	return nil
}

// read fills dst from a tensor, starting at an element.
func (c *checkpoint) read(name string, shape []int, first int, dst []float32) error {
	t := c.tensors[name]
	if t == nil {
		return fmt.Errorf("it has no tensor %s", name)
	}
	if t.DType != safetensors.F32 || !slices.EqualFunc(t.Shape, shape, func(a uint64, b int) bool { return a == uint64(b) }) {
		return fmt.Errorf("tensor %s is %s %v, not F32 %v", name, t.DType, t.Shape, shape)
	}
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&dst[0])), 4*len(dst))
	if _, err := c.file.ReadAt(bytes, c.start+int64(t.DataOffsets[0])+4*int64(first)); err != nil {
		return fmt.Errorf("it is cut short in tensor %s: %w", name, err)
	}
	return nil
}

// At returns the weights under a further prefix.
func (w Weights) At(name string) Weights {
	w.prefix += name + "."
	return w
}

// In returns the same weights, making linear layers of another precision.
func (w Weights) In(p Precision) Weights {
	w.Precision = p
	return w
}

// Part reads n elements of a tensor of the given shape. After an error they are zero.
func (w Weights) Part(name string, first, n int, shape ...int) []float32 {
	values := make([]float32, n)
	if err := w.from.read(w.prefix+name, shape, first, values); err != nil {
		w.from.reads.Go(func() error { return err })
	}
	return values
}

// Values reads a whole tensor.
func (w Weights) Values(name string, shape ...int) []float32 {
	return w.Part(name, 0, elements(shape), shape...)
}

func elements(shape []int) int {
	n := 1
	for _, d := range shape {
		n *= d
	}
	return n
}

// Norm reads a layer norm.
func (w Weights) Norm(name string, width int, epsilon float32) *Norm {
	row := func(part string) Tensor { return w.Backend.NewConstant(1, width, w.Values(name+part, width)) }
	return &Norm{row(".weight"), row(".bias"), epsilon}
}

// Linear reads linear layers or convolutions of one shape, outputs first, and joins them into one
// layer with their outputs side by side. A layer that has no bias in the file gets none.
func (w Weights) Linear(shape []int, names ...string) Linear {
	out, in := shape[0], elements(shape[1:])
	l := w.Backend.NewLinear(in, out*len(names), w.Precision)
	for i, name := range names {
		bias := make([]float32, out)
		if w.from.tensors[w.prefix+name+".bias"] != nil {
			bias = w.Values(name+".bias", out)
		}
		w.from.reads.Go(func() error {
			panel := make([]float32, kernel.Block*in)
			for first := 0; first < out; first += kernel.Block {
				if err := w.from.read(w.prefix+name+".weight", shape, first*in, panel); err != nil {
					return err
				}
				for o := range kernel.Block {
					l.Set(i*out+first+o, panel[o*in:], bias[first+o])
				}
			}
			return nil
		})
	}
	return l
}

// Dense makes a layer of values that the caller has rearranged: a row of weights for each bias. Inputs and outputs
// are padded with zeros to whole blocks.
func (w Weights) Dense(weights, bias []float32) Linear {
	in := len(weights) / len(bias)
	l := w.Backend.NewLinear(kernel.Pad(in), kernel.Pad(len(bias)), w.Precision)
	row := make([]float32, kernel.Pad(in))
	for o := range bias {
		copy(row, weights[o*in:][:in])
		l.Set(o, row, bias[o])
	}
	return l
}

// Projection reads a bare matrix that is stored inputs first.
func (w Weights) Projection(name string, in, out int) Linear {
	l, values, column := w.Backend.NewLinear(in, out, w.Precision), w.Values(name, in, out), make([]float32, in)
	for o := range out {
		for i := range column {
			column[i] = values[i*out+o]
		}
		l.Set(o, column, 0)
	}
	return l
}

// Package pth reads the float32 tensors of a state_dict that torch.save wrote. A pickle is a program,
// so this runs only the few instructions and constructors that such a file needs.
package pth

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

// maxPickle bounds the description of the tensors; MViTv2-S has 70 kB.
const maxPickle = 1 << 20

// Tensor has its values in row-major order.
type Tensor struct {
	Shape  []int
	Values []float32
}

// Read returns the tensors by name. It refuses a file that would take more than limit values to read.
func Read(file string, limit int) (map[string]Tensor, error) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return nil, fmt.Errorf("it is not a whole file that torch.save wrote, since PyTorch 1.6: %w", err)
	}
	defer archive.Close() //nolint:errcheck // only read
	records := records{}
	for _, f := range archive.File {
		_, name, _ := strings.Cut(f.Name, "/")
		records[name] = f
	}
	program, err := records.read("data.pkl", maxPickle)
	if err != nil {
		return nil, err
	}
	layouts, err := Layouts(program)
	if err != nil {
		return nil, err
	}
	tensors := map[string]Tensor{}
	for name, l := range layouts {
		data, err := records.read(path.Join("data", l.Storage), 4*limit)
		if err != nil {
			return nil, err
		}
		stored := make([]float32, len(data)/4)
		_, _ = binary.Decode(data, binary.LittleEndian, stored)
		if tensors[name], err = l.view(stored); err != nil {
			return nil, fmt.Errorf("tensor %q: %w", name, err)
		}
		limit -= len(stored)
	}
	return tensors, nil
}

type records map[string]*zip.File

func (r records) read(name string, limit int) ([]byte, error) {
	switch f := r[name]; {
	case f == nil:
		return nil, fmt.Errorf("it has no record %q", name)
	case f.UncompressedSize64 > uint64(limit):
		return nil, errors.New("it is larger than a model of this kind can be")
	}
	content, err := r[name].Open()
	if err != nil {
		return nil, err
	}
	defer content.Close() //nolint:errcheck // only read
	return io.ReadAll(content)
}

// view copies a tensor out of its storage.
func (l Layout) view(stored []float32) (Tensor, error) {
	count, last := 1, l.offset
	for i, n := range l.Shape {
		if n < 1 || n > len(stored)/count || l.strides[i] < 0 || l.strides[i] > len(stored) {
			return Tensor{}, errors.New("its shape does not fit its storage")
		}
		count, last = count*n, last+(n-1)*l.strides[i]
	}
	if l.offset < 0 || l.offset >= len(stored) || last >= len(stored) {
		return Tensor{}, errors.New("it is cut short")
	}
	values := make([]float32, 0, count)
	var walk func(axis, at int)
	walk = func(axis, at int) {
		if axis == len(l.Shape) {
			values = append(values, stored[at])
			return
		}
		for i := range l.Shape[axis] {
			walk(axis+1, at+i*l.strides[axis])
		}
	}
	walk(0, l.offset)
	return Tensor{l.Shape, values}, nil
}

package nn

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/nlpodyssey/safetensors"
)

func (p *Parameter) bytes() []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, p.Values)
	return data
}

// Checksum is the CRC-32 of the values, in order.
func Checksum(all []*Parameter) string {
	var sum uint32
	for _, p := range all {
		sum = crc32.Update(sum, crc32.IEEETable, p.bytes())
	}
	return fmt.Sprintf("%08x", sum)
}

// Encode returns a safetensors file of the values.
func Encode(all []*Parameter, metadata map[string]string) ([]byte, error) {
	views := map[string]safetensors.TensorView{}
	for _, p := range all {
		view, err := safetensors.NewTensorView(safetensors.F32, []uint64{uint64(p.Rows), uint64(p.Cols)}, p.bytes())
		if err != nil {
			return nil, err
		}
		views[p.Name] = view
	}
	return safetensors.Serialize(views, metadata)
}

// Stored is parameters by their names.
type Stored map[string]*Parameter

// Decode is the inverse of Encode. It leaves out tensors that are not float32 matrices.
func Decode(data []byte) (Stored, map[string]string, error) {
	size, file, err := safetensors.ReadMetadata(data)
	if err != nil {
		return nil, nil, err
	}
	stored := Stored{}
	for name, t := range file.Tensors() {
		if t.DType != safetensors.F32 || len(t.Shape) != 2 {
			continue
		}
		p := &Parameter{Name: name, Rows: int(t.Shape[0]), Cols: int(t.Shape[1]), Values: make([]float32, (t.DataOffsets[1]-t.DataOffsets[0])/4)}
		if _, err := binary.Decode(data[8+size+t.DataOffsets[0]:], binary.LittleEndian, p.Values); err != nil {
			return nil, nil, err
		}
		stored[name] = p
	}
	return stored, file.Metadata(), nil
}

// Values returns those of a parameter of some shape.
func (s Stored) Values(name string, rows, cols int) ([]float32, error) {
	switch p := s[name]; {
	case p == nil:
		return nil, errors.New("it has no tensor " + name)
	case p.Rows != rows || p.Cols != cols:
		return nil, fmt.Errorf("its tensor %s is %d by %d, not %d by %d", name, p.Rows, p.Cols, rows, cols)
	default:
		return p.Values, nil
	}
}

// Fill copies the stored values to the parameters of the same names.
func (s Stored) Fill(all []*Parameter) error {
	for _, p := range all {
		values, err := s.Values(p.Name, p.Rows, p.Cols)
		if err != nil {
			return err
		}
		copy(p.Values, values)
	}
	return nil
}

package taught

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/nlpodyssey/safetensors"

	"tubelet/infer/kernel"
	"tubelet/infer/temporal"
)

const (
	// version rises when older programs could misread a file. Every earlier version stays readable.
	version = 1
	// metadataKey holds a header, as JSON, in the metadata of a safetensors file.
	metadataKey = "tubelet.taught"

	// MaxActions is the most in one file.
	MaxActions = 1000
	maxBytes   = 64 << 20
)

type header struct {
	Version      int      `json:"version"`
	Encoder      Encoder  `json:"encoder"`
	Architecture string   `json:"temporal"`
	Actions      []Action `json:"actions"`
	Checksum     string   `json:"crc32"`
}

type tensor struct {
	name       string
	rows, cols int
	values     []float32
}

func (m *Model) tensors() (all []tensor) {
	for i, p := range m.Postures {
		all = append(all, tensor{"posture." + strconv.Itoa(i), 1, len(p), p})
	}
	for i, l := range m.Learners {
		for _, p := range l.Parameters.All {
			all = append(all, tensor{fmt.Sprint("stream", i, ".", p.Name), p.Rows, p.Cols, p.Values})
		}
	}
	return all
}

// Encode returns the model's file.
func (m *Model) Encode() ([]byte, error) {
	views := map[string]safetensors.TensorView{}
	for _, t := range m.tensors() {
		data, _ := binary.Append(nil, binary.LittleEndian, t.values)
		view, err := safetensors.NewTensorView(safetensors.F32, []uint64{uint64(t.rows), uint64(t.cols)}, data)
		if err != nil {
			return nil, err
		}
		views[t.name] = view
	}
	h, err := json.Marshal(header{version, m.Encoder, m.Architecture.Name, m.Actions, m.checksum()})
	if err != nil {
		return nil, err
	}
	return safetensors.Serialize(views, map[string]string{metadataKey: string(h)})
}

func (m *Model) checksum() string {
	hash := crc32.NewIEEE()
	for _, t := range m.tensors() {
		_ = binary.Write(hash, binary.LittleEndian, t.values)
	}
	return fmt.Sprintf("%08x", hash.Sum32())
}

// Load reads a model's file. Its errors name it.
func Load(path string) (*Model, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; give a file made by tubelet teach", err)
	}
	defer f.Close() //nolint:errcheck // only read
	data, err := io.ReadAll(io.LimitReader(f, maxBytes))
	if err != nil {
		return nil, err
	}
	m, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

var errForeign = errors.New("this is not a whole file made by tubelet teach; copy it or teach it again")

// Decode is the inverse of Encode.
func Decode(data []byte) (*Model, error) {
	var h header
	size, file, err := safetensors.ReadMetadata(data)
	if err != nil || json.Unmarshal([]byte(file.Metadata()[metadataKey]), &h) != nil {
		return nil, errForeign
	}
	m := &Model{Encoder: h.Encoder, Architecture: temporal.Named(h.Architecture), Actions: h.Actions}
	if h.Version > version {
		return nil, fmt.Errorf("it has format %d, and this program reads up to %d; upgrade Tubelet", h.Version, version)
	}
	stored := file.Tensors()
	first := stored["posture.0"]
	if m.Architecture == nil || !sound(h) || first == nil || len(first.Shape) != 2 || !m.allocate(int(first.Shape[1])) {
		return nil, errForeign
	}
	for _, t := range m.tensors() {
		s := stored[t.name]
		if s == nil || s.DType != safetensors.F32 || !slices.Equal(s.Shape, []uint64{uint64(t.rows), uint64(t.cols)}) {
			return nil, errForeign
		}
		if _, err := binary.Decode(data[8+size+s.DataOffsets[0]:], binary.LittleEndian, t.values); err != nil {
			return nil, errForeign
		}
	}
	if m.checksum() != h.Checksum {
		return nil, errForeign
	}
	for _, l := range m.Learners {
		l.Parameters.Sync()
	}
	return m, nil
}

func sound(h header) bool {
	return len(h.Actions) > 0 && len(h.Actions) <= MaxActions && h.Encoder.Frames >= 2 && h.Encoder.Frames <= 64 &&
		!slices.ContainsFunc(h.Actions, func(a Action) bool { return a.Name == "" || a.Threshold <= 0 || a.Threshold > 1 })
}

// allocate makes the parameters, for an encoder whose vectors have some width.
func (m *Model) allocate(width int) bool {
	if width <= 0 || width > 4096 || width%kernel.Block != 0 {
		return false
	}
	for range temporal.Postures {
		m.Postures = append(m.Postures, make([]float32, width))
	}
	for _, s := range m.Architecture.Streams {
		m.Learners = append(m.Learners, temporal.NewLearner(s, s.Features(temporal.Blank(m.Encoder.Frames, width), m.Postures), len(m.Actions)+1))
	}
	return true
}

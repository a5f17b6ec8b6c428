package taught

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"tubelet/infer/kernel"
	"tubelet/infer/nn"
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

func (m *Model) tensors() (all []*nn.Parameter) {
	for i, p := range m.Postures {
		all = append(all, &nn.Parameter{Name: "posture." + strconv.Itoa(i), Rows: 1, Cols: len(p), Values: p})
	}
	return append(all, m.Parameters.All...)
}

// Encode returns the model's file.
func (m *Model) Encode() ([]byte, error) {
	h, err := json.Marshal(header{version, m.Encoder, m.Name, m.Actions, nn.Checksum(m.tensors())})
	if err != nil {
		return nil, err
	}
	return nn.Encode(m.tensors(), map[string]string{metadataKey: string(h)})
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
	stored, metadata, err := nn.Decode(data)
	if err != nil || json.Unmarshal([]byte(metadata[metadataKey]), &h) != nil {
		return nil, errForeign
	}
	m, a := &Model{Encoder: h.Encoder, Actions: h.Actions}, temporal.Named(h.Architecture)
	if h.Version > version {
		return nil, fmt.Errorf("it has format %d, and this program reads up to %d; upgrade Tubelet", h.Version, version)
	}
	first := stored["posture.0"]
	if a == nil || !sound(h) || first == nil || !m.allocate(a, first.Cols) ||
		stored.Fill(m.tensors()) != nil || nn.Checksum(m.tensors()) != h.Checksum {
		return nil, errForeign
	}
	m.Parameters.Sync()
	return m, nil
}

func sound(h header) bool {
	return len(h.Actions) > 0 && len(h.Actions) <= MaxActions && h.Encoder.Frames >= 2 && h.Encoder.Frames <= 64 &&
		!slices.ContainsFunc(h.Actions, func(a Action) bool { return a.Name == "" || a.Threshold <= 0 || a.Threshold > 1 })
}

// allocate makes the parameters, for an encoder whose vectors have some width.
func (m *Model) allocate(a *temporal.Architecture, width int) bool {
	if width <= 0 || width > 4096 || width%kernel.Block != 0 {
		return false
	}
	for range temporal.Postures {
		m.Postures = append(m.Postures, make([]float32, width))
	}
	m.Learner = temporal.NewLearner(a, a.Features(temporal.Blank(m.Encoder.Frames, width), m.Postures), len(m.Actions)+1)
	return true
}

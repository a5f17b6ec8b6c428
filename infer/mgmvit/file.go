package mgmvit

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tubelet/infer/nn"
)

const (
	// version rises when older programs could misread a file. Every earlier version stays readable.
	version = 1
	// metadataKey holds a header, as JSON, in the metadata of a safetensors file.
	metadataKey = "tubelet.mgmvit"
	maxBytes    = 2 << 30
)

// Weights is a design and its values.
type Weights struct {
	Design
	nn.Stored
}

type header struct {
	Version int `json:"version"`
	Design
	Checksum string `json:"crc32"`
}

func (w Weights) sorted() []*nn.Parameter {
	return slices.SortedFunc(maps.Values(w.Stored), func(a, b *nn.Parameter) int { return strings.Compare(a.Name, b.Name) })
}

// Encode returns the model's file.
func (w Weights) Encode() ([]byte, error) {
	h, err := json.Marshal(header{version, w.Design, w.Checksum()})
	if err != nil {
		return nil, err
	}
	return nn.Encode(w.sorted(), map[string]string{metadataKey: string(h)})
}

// Read takes a file that Encode wrote, or a .pth file of torchvision's mvit_v2_s. Its errors name the file.
func Read(path string) (w Weights, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return w, err
	case info.Size() > maxBytes || !info.Mode().IsRegular():
		err = errors.New("a model is a file of at most 2 GiB")
	case IsPyTorch(path):
		w, err = readTorchvision(path)
	default:
		w, err = readOwn(path)
	}
	if err != nil {
		return w, fmt.Errorf("%s: %w", path, err)
	}
	return w, nil
}

// IsPyTorch goes by a file's name.
func IsPyTorch(path string) bool {
	return slices.Contains([]string{".pth", ".pt"}, strings.ToLower(filepath.Ext(path)))
}

// Checksum tells one model's values from another's.
func (w Weights) Checksum() string { return nn.Checksum(w.sorted()) }

func readOwn(path string) (Weights, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Weights{}, errors.Unwrap(err)
	}
	var h header
	stored, metadata, err := nn.Decode(data)
	if err != nil || json.Unmarshal([]byte(metadata[metadataKey]), &h) != nil {
		return Weights{}, errors.New("this is not a whole file made by tubelet train")
	}
	w := Weights{h.Design, stored}
	switch {
	case h.Version > version:
		return w, fmt.Errorf("it has format %d, and this program reads up to %d; upgrade Tubelet", h.Version, version)
	case h.Checksum != w.Checksum():
		return w, errors.New("it is damaged; copy it again")
	}
	return w, w.Check()
}

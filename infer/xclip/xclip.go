// Package xclip is the default model: the weights of X-CLIP (Ni et al. 2022), run as a streaming
// multi-granularity transformer. Each frame is encoded once, whatever clips it is in.
package xclip

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"sync/atomic"
	"time"

	"tubelet/clipper"
	"tubelet/infer"
	"tubelet/infer/granularity"
	"tubelet/infer/hub"
	"tubelet/infer/nn"
	"tubelet/infer/vit"
)

// Repo is where the weights are published, under the MIT licence.
var Repo = hub.Repo{
	Name:     "microsoft/xclip-base-patch32",
	Revision: "a2e27a78a2b5d802e894b8a1ef14f3a8ce490963",
	Files: []hub.File{
		{Name: mergesFile, Size: 524657, SHA256: "f526393189112391ce6f9795d4695f704121ce452c3aad1f5335cc41337eba85"},
		{Name: weightsFile, Size: 786414772, SHA256: "abf286e8cdd0612761c3e42d3a55eca998382dfa67a04a0f3fdcdfa4f150cdbb"},
	},
}

const (
	weightsFile = "model.safetensors"
	mergesFile  = "merges.txt"

	clipFrames  = 8
	patchSide   = 32
	gridSide    = 7 // of the published position table
	layers      = 12
	visionWidth = 768
	width       = 512 // of the space that clips and text share
	epsilon     = 1e-5
)

var blocks = vit.Style{Epsilon: epsilon, Activation: nn.QuickGELU}

// Settings says how the model computes. The zero value is int8 with no token saving.
type Settings struct {
	Precision nn.Precision
	// Stock lets the frames of a clip exchange messages, as published. A frame is then encoded
	// again for each clip, and no token is held.
	Stock bool
	// Hold is the mean change, in grey levels, under which a patch keeps its tokens; 0 holds none.
	Hold float32
	// Crowd is the number of changed patches beyond which Hold rises; see granularity.Holder.
	Crowd int
	// Fine is, for each layer, the most tokens that stay fine after its attention; 0 is all.
	Fine   [layers]int
	Hybrid granularity.Hybrid
}

// MultiGranular is the default: held, fine and coarse tokens in int8.
func MultiGranular() Settings {
	return Settings{Hold: 2.9, Crowd: 10, Fine: [layers]int{5: 48, 8: 28}, Hybrid: granularity.Hybrid{Units: 8}}
}

// Exact is the published model.
func Exact() Settings { return Settings{Precision: nn.Float32, Stock: true} }

// Shortlist is how many Kinetics labels deserve a better logit. The winner is nearly always among them.
const Shortlist = 8

// Labels is the text that clips are compared with.
type Labels struct {
	// Vectors come from Embed.
	Vectors [][]float32
	// Of the first Classes vectors, the Shortlist that match a clip best are adjusted to it by the
	// prompt generator, unless none has a logit of Floor.
	Classes, Shortlist int
	Floor              float32
}

// Model implements infer.Model.
type Model struct {
	identity string
	backend  nn.Backend
	encoder  frameEncoder
	temporal temporalEncoder
	scorer   atomic.Pointer[scorer]
}

// Load reads the model from a folder that holds the files of Repo.
func Load(dir string, b nn.Backend, s Settings, labels Labels) (*Model, error) {
	m := &Model{backend: b}
	err := nn.Load(filepath.Join(dir, weightsFile), b, func(w nn.Weights) {
		w = w.In(s.Precision)
		m.identity = identify(w)
		m.encoder.load(w, s)
		m.temporal = loadTemporal(w.At("mit"))
		m.scorer.Store(new(loadScorer(w)))
		m.Relabel(labels)
	})
	return m, err
}

// identify hashes a little of each layer of the frame encoder, as all of it would slow the start.
func identify(w nn.Weights) string {
	values := w.Part("visual_projection.weight", 0, visionWidth, width, visionWidth)
	for i := range layers {
		name := fmt.Sprint("vision_model.encoder.layers.", i, ".mlp.fc1.weight")
		values = append(values, w.Part(name, 0, visionWidth, 4*visionWidth, visionWidth)...)
	}
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return fmt.Sprintf("xclip-%.8x", sha256.Sum256(data))
}

// Identity implements infer.Model.
func (m *Model) Identity() string { return m.identity }

// Input implements infer.Model.
func (*Model) Input() infer.Input {
	size := clipper.Size{Short: gridSide * patchSide, Multiple: patchSide, MaxLong: 16 * patchSide}
	return infer.Input{Frames: clipFrames, Length: 2 * time.Second, Size: size}
}

// NewView implements infer.Model.
func (m *Model) NewView() infer.View { return &view{encoder: &m.encoder} }

// Run implements infer.Model.
func (m *Model) Run(jobs []infer.Job) []infer.Reading {
	var frames []*frame
	var fresh []*clip
	clips := make([]*clip, len(jobs))
	for i, job := range jobs {
		v := job.View.(*view)
		before := v.clip
		frames = v.advance(job.Frames, frames)
		if clips[i] = v.clip; v.clip != before {
			fresh = append(fresh, v.clip)
		}
	}

	if len(fresh) > 0 {
		p := m.backend.Begin()
		defer p.End()
		if len(frames) > 0 {
			m.encoder.forward(p, frames)
		}
		m.scorer.Load().forward(p, m.temporal.forward(p, fresh), fresh)
	}
	readings := make([]infer.Reading, len(jobs))
	for i, c := range clips {
		readings[i] = c.reading
	}
	return readings
}

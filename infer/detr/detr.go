// Package detr finds people in a picture: the weights of DETR with ResNet-50 (Carion et al. 2020).
package detr

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"

	"tubelet/infer/hub"
	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/video"
)

// Repo is where the weights are published, under the Apache licence.
var Repo = hub.Repo{
	Name:     "facebook/detr-resnet-50",
	Revision: "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
	Files:    []hub.File{{Name: weightsFile, Size: 166587896, SHA256: "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81"}},
}

const (
	weightsFile = "model.safetensors"

	queries = 100
	// classes are those of COCO by their IDs, and last no object.
	classes = 92
	person  = 1
)

// Model is safe for concurrent use.
type Model struct {
	backend     nn.Backend
	backbone    *backbone
	transformer transformer
	class       nn.Linear
	box         [3]nn.Linear
}

// Detection is a person.
type Detection struct {
	Box video.Box
	// Score is a probability.
	Score float32
}

// Load reads the model from a folder that holds the files of Repo.
func Load(dir string, b nn.Backend, precision nn.Precision) (*Model, error) {
	m := &Model{backend: b}
	err := nn.Load(filepath.Join(dir, weightsFile), b, func(root nn.Weights) {
		w := root.In(precision).At("model")
		m.backbone = loadBackbone(w.At("backbone.conv_encoder.model"))
		m.transformer = loadTransformer(w)

		heads := root.In(nn.Float32) // they cost little, and place the boxes
		dense := func(name string, outputs int) nn.Linear {
			return heads.Dense(heads.Values(name+".weight", outputs, width), heads.Values(name+".bias", outputs))
		}
		m.class = dense("class_labels_classifier", classes)
		m.box = [3]nn.Linear{dense("bbox_predictor.layers.0", width), dense("bbox_predictor.layers.1", width), dense("bbox_predictor.layers.2", 4)}
	})
	return m, err
}

// Detect returns the people whose score is at least some threshold, best first. It takes the frame at its own size,
// and costs about 19 G multiply-adds at 512x384.
func (m *Model) Detect(f *video.Frame, threshold float32) []Detection {
	found := slices.DeleteFunc(m.predict(f), func(d Detection) bool { return d.Score < threshold })
	slices.SortStableFunc(found, func(a, b Detection) int { return cmp.Compare(b.Score, a.Score) })
	for i := range found {
		for side, edge := range found[i].Box {
			found[i].Box[side] = min(max(edge, 0), 1)
		}
	}
	return found
}

// predict has each query's answer, whose box may reach beyond the picture.
func (m *Model) predict(f *video.Frame) []Detection {
	p := m.backend.Begin()
	defer p.End()
	features, grid := m.backbone.forward(p, f)
	objects := m.transformer.forward(p, features, grid)

	logits := p.Linear(objects, m.class, nn.Fused{})
	boxes := p.Convolve(objects, nn.Convolution{Weights: m.box[0], ReLU: true})
	boxes = p.Convolve(boxes, nn.Convolution{Weights: m.box[1], ReLU: true})
	boxes = p.Linear(boxes, m.box[2], nn.Fused{})
	all := make([]Detection, queries)
	for q := range all {
		b := p.Read(boxes, q)
		x, y, w, h := sigmoid(b[0]), sigmoid(b[1]), sigmoid(b[2]), sigmoid(b[3])
		all[q].Box = video.Box{x - w/2, y - h/2, x + w/2, y + h/2}
		all[q].Score = kernel.Softmax(p.Read(logits, q)[:classes])[person]
	}
	return all
}

func sigmoid(x float32) float64 { return 1 / (1 + math.Exp(-float64(x))) }

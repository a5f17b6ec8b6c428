package siglip

import (
	"math"
	"path/filepath"

	"tubelet/clipper"
	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/infer/vit"
	"tubelet/video"
)

const (
	// Side is that of the square to which a picture is squeezed.
	Side = 224

	patchSide = 16
	patches   = (Side / patchSide) * (Side / patchSide)
)

var cutter = clipper.NewCutter(patchSide, [3]float32{0.5, 0.5, 0.5}, [3]float32{0.5, 0.5, 0.5})

// Model is the tower for pictures. It is safe for concurrent use.
type Model struct {
	backend     nn.Backend
	patch       nn.Linear
	positions   nn.Tensor
	encoder     encoder
	norm        *nn.Norm
	pool        attentionPool
	scale, bias float32
}

// Load reads the tower from a folder that holds the files of Repo.
func Load(dir string, b nn.Backend, precision nn.Precision) (*Model, error) {
	m := &Model{backend: b}
	err := nn.Load(filepath.Join(dir, weightsFile), b, func(root nn.Weights) {
		w := root.In(precision).At("vision_model")
		m.patch = w.Linear([]int{width, 3, patchSide, patchSide}, "embeddings.patch_embedding")
		m.positions = b.NewConstant(patches, width, w.Values("embeddings.position_embedding.weight", patches, width))
		m.encoder = loadEncoder(w)
		m.norm = w.Norm("post_layernorm", width, epsilon)
		m.pool = loadPool(w.At("head"))
		m.scale = float32(math.Exp(float64(root.Values("logit_scale", 1)[0])))
		m.bias = root.Values("logit_bias", 1)[0]
	})
	return m, err
}

// Embed returns the vector of a part of a frame, at length one.
func (m *Model) Embed(f *video.Frame, part video.Box) []float32 {
	picture := part.Resize(f, Side, Side)
	p := m.backend.Begin()
	defer p.End()
	x := p.Input(patches, 3*patchSide*patchSide, func(patch int, dst []float32) { cutter.Cut(picture, patch, dst) })
	x = p.Linear(x, m.patch, nn.Fused{Add: m.positions})
	x = m.encoder.forward(p, x, patches)
	x = m.pool.forward(p, x, m.norm)
	return kernel.Normalize(p.Read(x, 0))
}

// Logit is the log of the odds that a phrase describes a picture, given their vectors.
func (m *Model) Logit(picture, phrase []float32) float32 {
	return m.scale*kernel.Active().Dot(picture, phrase) + m.bias
}

// attentionPool makes one token of many, by the attention of a learned probe.
type attentionPool struct {
	probe                 nn.Tensor
	query, keyValues, out nn.Linear
	mlp                   nn.MLP
}

func loadPool(w nn.Weights) attentionPool {
	weights := w.Values("attention.in_proj_weight", 3*width, width)
	bias := w.Values("attention.in_proj_bias", 3*width)
	return attentionPool{
		probe:     w.Backend.NewConstant(1, width, w.Values("probe", 1, 1, width)),
		query:     w.Dense(weights[:width*width], bias[:width]),
		keyValues: w.Dense(weights[width*width:], bias[width:]),
		out:       w.Linear([]int{width, width}, "attention.out_proj"),
		mlp:       blocks.LoadMLP(w, width, "layernorm", "mlp.fc1", "mlp.fc2"),
	}
}

// forward pools norm(x).
func (a attentionPool) forward(p nn.Pass, x nn.Tensor, norm *nn.Norm) nn.Tensor {
	query := p.Linear(a.probe, a.query, nn.Fused{})
	both := p.Linear(x, a.keyValues, nn.Fused{Norm: norm})
	span := nn.Sequence(0, patches)
	span.Rows = 1
	pooled := p.Attend(query, p.Columns(both, 0, width), p.Columns(both, width, width), nn.Attention{Heads: width / vit.HeadDepth, Spans: []nn.Span{span}})
	return a.mlp.Forward(p, p.Linear(pooled, a.out, nn.Fused{}))
}

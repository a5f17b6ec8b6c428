package detr

import (
	"fmt"

	"tubelet/infer/nn"
)

const (
	layers  = 6
	width   = 256
	hidden  = 2048
	heads   = 8
	epsilon = 1e-5
)

// transformer turns the backbone's features into a token for each query. Its norms come after the sums.
type transformer struct {
	projection nn.Linear
	encoder    [layers]encoderLayer
	decoder    [layers]decoderLayer
	queries    nn.Tensor // their positions
	norm       *nn.Norm
}

type encoderLayer struct {
	self attention
	feedForward
}

type decoderLayer struct {
	self, cross attention
	feedForward
}

func loadTransformer(w nn.Weights) (t transformer) {
	t.projection = w.Linear([]int{width, features, 1, 1}, "input_projection")
	for i := range t.encoder {
		w := w.At(fmt.Sprint("encoder.layers.", i))
		t.encoder[i] = encoderLayer{loadAttention(w, "self_attn"), loadFeedForward(w)}
	}
	for i := range t.decoder {
		w := w.At(fmt.Sprint("decoder.layers.", i))
		t.decoder[i] = decoderLayer{loadAttention(w, "self_attn"), loadAttention(w, "encoder_attn"), loadFeedForward(w)}
	}
	t.queries = w.Backend.NewConstant(queries, width, w.Values("query_position_embeddings.weight", queries, width))
	t.norm = w.Norm("decoder.layernorm", width, epsilon)
	return t
}

func (t *transformer) forward(p nn.Pass, features nn.Tensor, g grid) nn.Tensor {
	positions := p.Input(g.width*g.height, width, g.position)
	memory := p.Linear(features, t.projection, nn.Fused{})
	for _, l := range t.encoder {
		placed := add(p, memory, positions)
		memory = l.forward(p, l.self.forward(p, memory, placed, placed, memory))
		p.Release(memory, positions)
	}

	keys := add(p, memory, positions)
	x := p.Input(queries, width, func(_ int, dst []float32) { clear(dst) })
	for _, l := range t.decoder {
		placed := add(p, x, t.queries)
		x = l.self.forward(p, x, placed, placed, x)
		x = l.cross.forward(p, x, add(p, x, t.queries), keys, memory)
		x = l.forward(p, x)
		p.Release(x, keys, memory)
	}
	return p.Norm(x, t.norm)
}

func add(p nn.Pass, a, b nn.Tensor) nn.Tensor {
	var sums nn.Mix
	rows, _ := a.Shape()
	for row := range rows {
		sums.Sum(row, rows+row)
	}
	return p.Mix(&sums, a, b)
}

type attention struct {
	query, key, value, out nn.Linear
	norm                   *nn.Norm
}

func loadAttention(w nn.Weights, name string) attention {
	projection := func(part string) nn.Linear { return w.At(name).Linear([]int{width, width}, part+"_proj") }
	return attention{projection("q"), projection("k"), projection("v"), projection("out"), w.Norm(name+"_layer_norm", width, epsilon)}
}

// forward returns norm(x + attention(q, k, v)).
func (a attention) forward(p nn.Pass, x, q, k, v nn.Tensor) nn.Tensor {
	keys, _ := k.Shape()
	span := nn.Sequence(0, keys)
	span.Rows, _ = q.Shape()
	q = p.Linear(q, a.query, nn.Fused{})
	k = p.Linear(k, a.key, nn.Fused{})
	v = p.Linear(v, a.value, nn.Fused{})
	attended := p.Attend(q, k, v, nn.Attention{Heads: heads, Spans: []nn.Span{span}})
	return p.Norm(p.Linear(attended, a.out, nn.Fused{Add: x}), a.norm)
}

type feedForward struct {
	up, down nn.Linear
	norm     *nn.Norm
}

func loadFeedForward(w nn.Weights) feedForward {
	return feedForward{w.Linear([]int{hidden, width}, "fc1"), w.Linear([]int{width, hidden}, "fc2"), w.Norm("final_layer_norm", width, epsilon)}
}

// forward returns norm(x + mlp(x)).
func (f feedForward) forward(p nn.Pass, x nn.Tensor) nn.Tensor {
	inner := p.Convolve(x, nn.Convolution{Weights: f.up, ReLU: true})
	return p.Norm(p.Linear(inner, f.down, nn.Fused{Add: x}), f.norm)
}

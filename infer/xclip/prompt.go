package xclip

import (
	"fmt"

	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/infer/vit"
)

// promptGenerator adjusts text vectors to a clip, by attention to its patch tokens.
type promptGenerator struct {
	norm   *nn.Norm
	layers [2]promptLayer
	alpha  []float32
}

type promptLayer struct {
	norm            *nn.Norm
	query, kv, proj nn.Linear
	mlp             nn.MLP
}

func loadPrompts(w nn.Weights) promptGenerator {
	g := promptGenerator{norm: w.Norm("layernorm", width, epsilon), alpha: w.Values("alpha", width)}
	square := []int{width, width}
	for i := range g.layers {
		w := w.At(fmt.Sprint("decoder.", i))
		g.layers[i] = promptLayer{
			norm:  w.Norm("norm1", width, epsilon),
			kv:    w.Linear(square, "cross_attn.k_proj", "cross_attn.v_proj"),
			query: w.Linear(square, "cross_attn.q_proj"),
			proj:  w.Linear(square, "cross_attn.proj"),
			mlp:   blocks.LoadMLP(w, width, "norm3", "mlp.0", "mlp.3"),
		}
	}
	return g
}

// forward adjusts text in place. It holds equally many vectors for each of the clips.
func (g promptGenerator) forward(p nn.Pass, clips []*clip, text [][]float32) {
	type place struct {
		clip  *clip
		patch int
	}
	var places []place
	spans, each := make([]nn.Span, len(clips)), len(text)/len(clips)
	for i, c := range clips {
		spans[i] = nn.Sequence(len(places), len(c.frames[0].Patches))
		spans[i].First, spans[i].Rows = i*each, each
		for patch := range c.frames[0].Patches {
			places = append(places, place{c, patch})
		}
	}
	visual := p.Input(len(places), width, func(row int, dst []float32) {
		clear(dst)
		for _, f := range places[row].clip.frames {
			kernel.Active().AddScaled(dst, f.Patches[places[row].patch], 1.0/clipFrames)
		}
	})

	x := p.Input(len(text), width, func(row int, dst []float32) { copy(dst, text[row]) })
	for _, l := range g.layers {
		kv := p.Linear(visual, l.kv, nn.Fused{Norm: g.norm})
		q := p.Linear(x, l.query, nn.Fused{Norm: l.norm})
		attended := p.Attend(q, p.Columns(kv, 0, width), p.Columns(kv, width, width), nn.Attention{Heads: width / vit.HeadDepth, Spans: spans})
		x = l.mlp.Forward(p, p.Linear(attended, l.proj, nn.Fused{Add: x}))
		p.Release(x, visual)
	}
	for row, t := range text {
		for i, v := range p.Read(x, row) {
			t[i] += g.alpha[i] * v
		}
	}
}

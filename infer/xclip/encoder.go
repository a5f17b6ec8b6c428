package xclip

import (
	"fmt"
	"slices"

	"tubelet/clipper"
	"tubelet/infer/granularity"
	"tubelet/infer/nn"
	"tubelet/infer/vit"
)

// cutter normalises by the mean and deviation of ImageNet.
var cutter = clipper.NewCutter(patchSide, [3]float32{0.485, 0.456, 0.406}, [3]float32{0.229, 0.224, 0.225})

// frameEncoder is a ViT-B/32 whose layers also attend to a message token.
type frameEncoder struct {
	Settings
	backend nn.Backend

	patch     nn.Linear
	positions positionTable
	norm      *nn.Norm
	layers    [layers]encoderLayer

	classNorm, patchNorm             *nn.Norm
	classProjection, patchProjection nn.Linear
}

type encoderLayer struct {
	message message
	nn.Block
}

// message makes a token from each frame's class token.
type message struct {
	make      nn.Linear
	norm      *nn.Norm
	attention nn.SelfAttention // across a clip's frames
	value     nn.Linear        // instead of attention.QKV, when a message attends only to itself
}

func (e *frameEncoder) load(root nn.Weights, s Settings) {
	e.Settings, e.backend = s, root.Backend
	w, square := root.At("vision_model"), []int{visionWidth, visionWidth}
	e.patch = w.Linear([]int{visionWidth, 3, patchSide, patchSide}, "embeddings.patch_embedding")
	e.positions.load(w.At("embeddings"))
	e.norm = w.Norm("pre_layernorm", visionWidth, epsilon)
	for i := range e.layers {
		w := w.At(fmt.Sprint("encoder.layers.", i))
		m := message{make: w.Linear(square, "message_fc"), norm: w.Norm("message_ln", visionWidth, epsilon)}
		if s.Stock {
			m.attention = vit.LoadAttention(w.At("message_attn"), visionWidth)
		} else {
			m.value, m.attention.Out = w.Linear(square, "message_attn.v_proj"), w.Linear(square, "message_attn.out_proj")
		}
		e.layers[i] = encoderLayer{m, blocks.LoadBlock(w, visionWidth)}
	}
	e.patchNorm = root.Norm("prompts_visual_layernorm", visionWidth, epsilon)
	e.patchProjection = root.Projection("prompts_visual_projection", visionWidth, width)
	e.classNorm = w.Norm("post_layernorm", visionWidth, epsilon)
	e.classProjection = root.In(nn.Float32).Linear([]int{width, visionWidth}, "visual_projection")
}

func (e *frameEncoder) newGrid(pixelsWide, pixelsHigh int) *grid {
	g := &grid{
		width: pixelsWide, height: pixelsHigh,
		positions: e.positions.resized(pixelsHigh/patchSide, pixelsWide/patchSide),
		holder:    granularity.Holder{Side: patchSide, Threshold: e.Hold, Crowd: e.Crowd},
	}
	if e.Hold > 0 && !e.Stock {
		for i := range g.cache {
			g.cache[i] = e.backend.NewKVCache(len(g.positions)+1, visionWidth)
		}
	}
	return g
}

// forward encodes a batch of frames, layer by layer. In each layer a frame attends to what the
// frames before it left in its view's memory, so the result is that of one frame at a time.
func (e *frameEncoder) forward(p nn.Pass, frames []*frame) {
	var mix nn.Mix
	spans := make([]nn.Span, len(frames))
	x := e.embed(p, frames)
	for i, l := range e.layers {
		keep := e.Fine[i]
		rows, _ := x.Shape()
		cut := false
		for j, f := range frames {
			spans[j] = f.span(i, rows+j)
			if keep > 0 && e.Hybrid.Saves(len(f.fine), keep) {
				spans[j].Watch, cut = f.watching(e.Hybrid.Score), true
			}
		}

		messages := l.message.forward(p, classTokens(p, &mix, x, frames))
		mix.Reset()
		for row := range rows + len(frames) {
			mix.Sum(row)
		}
		q, k, v := l.Attention.Project(p, p.Mix(&mix, x, messages), l.Norm)
		attended := p.Attend(q, k, v, nn.Attention{Heads: l.Attention.Heads, Spans: spans})

		if cut { // pooling commutes with the projection, which is then done on fewer rows
			mix.Reset()
			for _, f := range frames {
				f.coarsen(&mix, e.Hybrid, keep, func(row int) []float32 { return p.Read(k, row) })
			}
			x, attended = p.Mix(&mix, x, nil), p.Mix(&mix, attended, nil)
		}
		x = p.Linear(attended, l.Attention.Out, nn.Fused{Add: x})
		p.Release(x)
		x = l.MLP.Forward(p, x)
		p.Release(x)
	}

	tokens := p.Linear(x, e.patchProjection, nn.Fused{Norm: e.patchNorm})
	vectors := p.Linear(classTokens(p, &mix, x, frames), e.classProjection, nn.Fused{Norm: e.classNorm})
	for j, f := range frames {
		f.finish(p.Read(vectors, j), func(row int) []float32 { return p.Read(tokens, row) })
	}
	p.Release()
}

// embed makes the first tokens. The patch embedding has no bias, so an empty patch at the class
// token's position is the class token.
func (e *frameEncoder) embed(p nn.Pass, frames []*frame) nn.Tensor {
	var owner []*frame
	for _, f := range frames {
		f.first = len(owner)
		owner = append(owner, slices.Repeat([]*frame{f}, f.rows)...)
	}
	slot := func(row int) (*frame, int) {
		f := owner[row]
		if row == f.first {
			return f, 0
		}
		return f, 1 + f.fine[row-f.first-1]
	}
	pixels := p.Input(len(owner), 3*patchSide*patchSide, func(row int, dst []float32) {
		if f, s := slot(row); s == 0 {
			clear(dst)
		} else {
			cutter.Cut(f.picture, s-1, dst)
		}
	})
	positions := p.Input(len(owner), visionWidth, func(row int, dst []float32) {
		f, s := slot(row)
		copy(dst, f.grid.positions[s])
	})
	x := p.Norm(p.Linear(pixels, e.patch, nn.Fused{Add: positions}), e.norm)
	p.Release(x)
	return x
}

func classTokens(p nn.Pass, mix *nn.Mix, x nn.Tensor, frames []*frame) nn.Tensor {
	mix.Reset()
	for _, f := range frames {
		mix.Sum(f.first)
	}
	return p.Mix(mix, x, nil)
}

func (m message) forward(p nn.Pass, class nn.Tensor) nn.Tensor {
	x := p.Linear(class, m.make, nn.Fused{})
	if m.value != nil {
		return p.Linear(p.Linear(x, m.value, nn.Fused{Norm: m.norm}), m.attention.Out, nn.Fused{Add: x})
	}
	return m.attention.Forward(p, x, m.norm, clipSpans(x), false)
}

// clipSpans makes a sequence of each clip's rows.
func clipSpans(x nn.Tensor) (spans []nn.Span) {
	rows, _ := x.Shape()
	for first := 0; first < rows; first += clipFrames {
		spans = append(spans, nn.Sequence(first, clipFrames))
	}
	return spans
}

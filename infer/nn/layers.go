package nn

import "tubelet/infer/kernel"

// SelfAttention is multi-head attention with its projections.
type SelfAttention struct {
	// QKV gives queries, keys and values side by side.
	QKV, Out Linear
	Heads    int
}

// Project returns the queries, keys and values of norm(x).
func (s SelfAttention) Project(p Pass, x Tensor, norm *Norm) (q, k, v Tensor) {
	_, width := x.Shape()
	all := p.Linear(x, s.QKV, Fused{Norm: norm})
	return p.Columns(all, 0, width), p.Columns(all, width, width), p.Columns(all, 2*width, width)
}

// Forward returns x + attention(norm(x)).
func (s SelfAttention) Forward(p Pass, x Tensor, norm *Norm, spans []Span, causal bool) Tensor {
	q, k, v := s.Project(p, x, norm)
	return p.Linear(p.Attend(q, k, v, Attention{s.Heads, causal, spans}), s.Out, Fused{Add: x})
}

// MLP is the second half of a transformer block.
type MLP struct {
	Norm       *Norm
	Up, Down   Linear
	Activation kernel.Activation
}

// Forward returns x + mlp(norm(x)).
func (m MLP) Forward(p Pass, x Tensor) Tensor {
	return p.Linear(p.Linear(x, m.Up, Fused{Norm: m.Norm}), m.Down, Fused{Activation: m.Activation, Add: x})
}

// Block is a transformer block with its norms first.
type Block struct {
	Norm      *Norm
	Attention SelfAttention
	MLP       MLP
}

// Forward runs the block on a ragged batch of sequences.
func (b Block) Forward(p Pass, x Tensor, spans []Span, causal bool) Tensor {
	return b.MLP.Forward(p, b.Attention.Forward(p, x, b.Norm, spans, causal))
}

// Package vit reads the transformer blocks that X-CLIP and SigLIP share, by the names that transformers gives their weights.
package vit

import (
	"tubelet/infer/kernel"
	"tubelet/infer/nn"
)

// HeadDepth is the width of one head of attention.
const HeadDepth = 64

// Style is what differs from one model's blocks to another's.
type Style struct {
	Epsilon    float32
	Activation kernel.Activation
}

// LoadBlock reads a block.
func (s Style) LoadBlock(w nn.Weights, width int) nn.Block {
	return nn.Block{
		Norm:      w.Norm("layer_norm1", width, s.Epsilon),
		Attention: LoadAttention(w.At("self_attn"), width),
		MLP:       s.LoadMLP(w, width, "layer_norm2", "mlp.fc1", "mlp.fc2"),
	}
}

// LoadAttention reads self-attention.
func LoadAttention(w nn.Weights, width int) nn.SelfAttention {
	square := []int{width, width}
	return nn.SelfAttention{QKV: w.Linear(square, "q_proj", "k_proj", "v_proj"), Out: w.Linear(square, "out_proj"), Heads: width / HeadDepth}
}

// LoadMLP reads one that is four times as wide inside, by the names of its layers.
func (s Style) LoadMLP(w nn.Weights, width int, norm, up, down string) nn.MLP {
	return nn.MLP{
		Norm: w.Norm(norm, width, s.Epsilon), Activation: s.Activation,
		Up: w.Linear([]int{4 * width, width}, up), Down: w.Linear([]int{width, 4 * width}, down),
	}
}

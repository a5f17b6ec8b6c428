// Package nn is the few coarse operations that models are written in, and the processor's
// implementation of them. Operations return no error: a wrong shape is a bug, and a bad file is
// refused when it is loaded.
package nn

import "tubelet/infer/kernel"

// Tensor is a handle on a matrix, one token a row. Widths are multiples of 32.
type Tensor interface {
	Shape() (rows, cols int)
}

// Precision is the arithmetic of a linear layer.
type Precision int

const (
	// Int8 quantises weights per output and activations per token.
	Int8 Precision = iota
	// Float32 is the published arithmetic.
	Float32
)

// Linear is a handle on a layer's weights and bias.
type Linear interface {
	// Set stores the weights and bias of one output. Calls for different outputs may overlap.
	Set(output int, weights []float32, bias float32)
}

// Norm is a layer norm. One that is narrower than a row takes each head of it apart.
type Norm struct {
	Gain, Bias Tensor
	Epsilon    float32
}

// Fused is what a linear layer does besides its product: y = Add + W * Activation(Norm(x)) + b.
// Each part is optional.
type Fused struct {
	Norm       *Norm
	Activation kernel.Activation
	Add        Tensor
}

// Convolution is a linear layer over windows of rows: y = ReLU(Add + W * window(x) + b). Only Weights is required.
type Convolution struct {
	// Windows gives each row of the result its rows of x, side by side by tap, with zeros for those outside.
	// Without them, each row is its own window.
	Windows *Windows
	Weights Linear
	Add     Tensor
	ReLU    bool
}

// The activations.
const (
	QuickGELU = kernel.QuickGELU
	GELU      = kernel.GELU
	TanhGELU  = kernel.TanhGELU
)

// Backend holds what outlives a pass. It is safe for concurrent use.
type Backend interface {
	NewLinear(in, out int, p Precision) Linear
	NewConstant(rows, cols int, values []float32) Tensor
	// NewKVCache makes room for the keys and values of some tokens.
	NewKVCache(slots, width int) KVCache
	Begin() Pass
}

// Pass runs operations for one goroutine. Its tensors last until Release or End. A row of a
// result never depends on the other sequences in the batch.
type Pass interface {
	// Input makes a tensor. Calls of fill may overlap.
	Input(rows, cols int, fill func(row int, dst []float32)) Tensor
	// Read returns a row, which lasts as long as the tensor.
	Read(x Tensor, row int) []float32
	// Columns returns a range of x's columns, which lasts as long as x.
	Columns(x Tensor, first, cols int) Tensor

	Linear(x Tensor, l Linear, f Fused) Tensor
	Convolve(x Tensor, c Convolution) Tensor
	Norm(x Tensor, n *Norm) Tensor
	Attend(q, k, v Tensor, a Attention) Tensor
	// Mix gathers and sums rows. The rows of b, which may be nil, are numbered after those of a.
	Mix(m *Mix, a, b Tensor) Tensor
	Pool(x Tensor, p Pooling) Tensor

	// MultiplyAdds counts those of the pass's linear layers, attention and filters so far.
	MultiplyAdds() int
	// Release frees every tensor of the pass except those given.
	Release(keep ...Tensor)
	End()
}

// KVCache is a handle on keys and values that stay from one pass to the next.
type KVCache interface {
	Slots() int
}

// Held is the entry of Span.Keys for a slot that keeps its key and value.
const Held = -1

// Attention is multi-head attention over a ragged batch.
type Attention struct {
	Heads int
	// Causal lets a span's i-th query see only slots 0 to i.
	Causal bool
	// Spans cover the result's rows in order. Spans that share a KVCache are neighbours, and
	// each sees what the one before it stored.
	Spans []Span
}

// Span is one sequence of a batch.
type Span struct {
	// First and Rows are its range of queries.
	First, Rows int
	// Keys has, for each slot attended to, the row of the keys and values that fills it.
	Keys []int
	// KVCache is optional unless a slot is Held.
	KVCache KVCache
	// Watch is optional.
	Watch *Watch
	// Relative is optional, and does not go with a KVCache.
	Relative *Relative
}

// Relative adds a query's product with a learned row for each axis to its logit for a key. The rows
// depend on how far apart the two are. Slot 0 gets nothing, and the others are the keys' grid.
type Relative struct {
	Axes [3]Axis
	// Places has each query's place in its grid, in reading order. One that is negative gets nothing.
	Places []int
}

// Axis is one side of the grids of queries and of keys, the longer of which is a multiple of the other.
type Axis struct {
	Queries, Keys int
	// Table has twice as many rows as the longer side, less one.
	Table Tensor
}

// Watch receives what the significance of a span's tokens is computed from.
type Watch struct {
	// Own is set by the caller, if Received is wanted: each query's own slot, or a negative one.
	Own []int
	// The rest is by head and slot: the attention of the first query, the sum of that of all queries
	// but the slot's own, and the length of each value.
	First, Received, ValueNorms []float32
}

// Sequence is a span whose tokens attend to each other.
func Sequence(first, rows int) Span {
	keys := make([]int, rows)
	for i := range keys {
		keys[i] = first + i
	}
	return Span{First: first, Rows: rows, Keys: keys}
}

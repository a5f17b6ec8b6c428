package temporal

import (
	"fmt"

	"tubelet/infer/nn"
)

const width, heads = 64, 2

func rows(x nn.Tensor) int {
	n, _ := x.Shape()
	return n
}

// mean pools each run of n rows.
func mean(p nn.Pass, x nn.Tensor, n int) nn.Tensor {
	var m nn.Mix
	for row := range rows(x) {
		if m.Term(row, 1/float32(n)); row%n == n-1 {
			m.Close()
		}
	}
	return p.Mix(&m, x, nil)
}

// transpose turns each block of rows from down by across into across by down.
func transpose(p nn.Pass, x nn.Tensor, down, across int) nn.Tensor {
	var m nn.Mix
	for row := range rows(x) {
		i := row % (down * across)
		m.Sum(row - i + i%down*across + i/down)
	}
	return p.Mix(&m, x, nil)
}

// addEach adds a table to each run of as many rows.
func addEach(p nn.Pass, x, table nn.Tensor) nn.Tensor {
	var m nn.Mix
	for row := range rows(x) {
		m.Sum(row, rows(x)+row%rows(table))
	}
	return p.Mix(&m, x, table)
}

// runs makes a sequence of each run of n rows.
func runs(x nn.Tensor, n int) (spans []nn.Span) {
	for first := 0; first < rows(x); first += n {
		spans = append(spans, nn.Sequence(first, n))
	}
	return spans
}

func newAttention(s *nn.Parameters, name string) nn.SelfAttention {
	return nn.SelfAttention{QKV: s.Linear(name+".qkv", width, 3*width, 1), Out: s.Linear(name+".out", width, width, 0.3), Heads: heads}
}

func newBlock(s *nn.Parameters, name string) nn.Block {
	return nn.Block{
		Norm: s.Norm(name+".norm", width), Attention: newAttention(s, name),
		MLP: nn.MLP{
			Norm: s.Norm(name+".mlp", width), Activation: nn.QuickGELU,
			Up: s.Linear(name+".up", width, 2*width, 1), Down: s.Linear(name+".down", 2*width, width, 0.3),
		},
	}
}

// regression is one linear layer over all parts.
func regression(s *nn.Parameters, in []Shape, outputs int) Network {
	var layers []nn.Linear
	for i, part := range in {
		layers = append(layers, s.Linear(fmt.Sprint("part", i), part.Cols, outputs, 0))
	}
	return func(p nn.Pass, parts []nn.Tensor) (sum nn.Tensor) {
		for i, l := range layers {
			sum = p.Linear(parts[i], l, nn.Fused{Add: sum})
		}
		return sum
	}
}

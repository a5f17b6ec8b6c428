package temporal

import "tubelet/infer/nn"

func frameGrids(c Observation, _ [][]float32) Features {
	var grid [][]float32
	for _, f := range c.Frames {
		grid = append(grid, f.Cells...)
	}
	return Features{c.vectors(), grid}
}

// conv3d compresses time slowly, by two 3x3x3 convolutions over the grid. Each cell starts as its
// token and its frame's vector.
var conv3d = &Architecture{
	Name: "conv3d", Needs: Needs{Grid: true},
	Features: frameGrids,
	Lengths:  []float32{8, 8},
	Recipe:   deep,
	Build: func(s *nn.Parameters, in []Shape, outputs int) Network {
		const narrow = width / 2
		frame, cell := s.Linear("frame", in[0].Cols, narrow, 1), s.Linear("cell", in[1].Cols, narrow, 1)
		first, second := s.Linear("conv.0", 27*narrow, width, 1), s.Linear("conv.1", 27*width, width, 1)
		norm, head := s.Norm("norm", width), s.Linear("head", width, outputs, 0.1)
		return func(p nn.Pass, parts []nn.Tensor) nn.Tensor {
			var spread nn.Mix
			for row := range rows(parts[1]) {
				spread.Sum(row / cells)
			}
			x := p.Linear(parts[1], cell, nn.Fused{Add: p.Mix(&spread, p.Linear(parts[0], frame, nn.Fused{}), nil)})
			x, size := windows(p, x, [3]int{in[0].Rows, side, side}, [3]int{2, 1, 1})
			x, size = windows(p, p.Linear(x, first, nn.Fused{}), size, [3]int{2, 2, 2})
			x = p.Linear(x, second, nn.Fused{Activation: nn.QuickGELU})
			return p.Linear(mean(p, x, size[0]*size[1]*size[2]), head, nn.Fused{Norm: norm, Activation: nn.QuickGELU})
		}
	},
}

// windows lays each 3x3x3 neighbourhood of some grids out as a row, with zeros beyond the edges. It
// also returns the size of the grids that this leaves.
func windows(p nn.Pass, x nn.Tensor, size, stride [3]int) (nn.Tensor, [3]int) {
	m := nn.Mix{Across: 27}
	for first := 0; first < rows(x); first += size[0] * size[1] * size[2] {
		for t := 0; t < size[0]; t += stride[0] {
			for y := 0; y < size[1]; y += stride[1] {
				for x := 0; x < size[2]; x += stride[2] {
					for k := range 27 {
						if t, y, x := t+k/9-1, y+k/3%3-1, x+k%3-1; min(t, y, x) >= 0 && t < size[0] && y < size[1] && x < size[2] {
							m.Term(first+(t*size[1]+y)*size[2]+x, 1)
						}
						m.Close()
					}
				}
			}
		}
	}
	for i := range size {
		size[i] = (size[i] + stride[i] - 1) / stride[i]
	}
	return p.Mix(&m, x, nil), size
}

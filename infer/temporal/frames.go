package temporal

import "tubelet/infer/nn"

func frameVectors(c Observation, _ [][]float32) Features { return Features{c.vectors()} }

// singleFrame judges each frame alone.
var singleFrame = &Architecture{Name: "single-frame", Features: frameVectors, Lengths: []float32{1}, Build: regression, Recipe: ridge(1e-3)}

// lateFusion works on each frame, pools over time, and then judges.
var lateFusion = &Architecture{
	Name:     "late-fusion",
	Features: frameVectors,
	Lengths:  []float32{8},
	Recipe:   deep,
	Build: func(s *nn.Parameters, in []Shape, outputs int) Network {
		first, second := s.Linear("frame.0", in[0].Cols, width, 1), s.Linear("frame.1", width, width, 1)
		head := s.Linear("head", width, outputs, 0.1)
		return func(p nn.Pass, parts []nn.Tensor) nn.Tensor {
			frames := p.Linear(p.Linear(parts[0], first, nn.Fused{}), second, nn.Fused{Activation: nn.QuickGELU})
			return p.Linear(mean(p, frames, in[0].Rows), head, nn.Fused{Activation: nn.QuickGELU})
		}
	},
}

package temporal

import "tubelet/infer/nn"

// A tubelet is one place in depth frames. The places are the frame's vector and its cells.
const depth, places = 2, 1 + cells

// encoder takes each clip's tubelets, by time and then place, and returns equally many rows for each clip.
type encoder func(p nn.Pass, x nn.Tensor) nn.Tensor

// attention is a transformer over tubelets, in one of the forms of ViViT (Arnab et al. 2021).
func attention(name string, form func(s *nn.Parameters, times int) encoder) *Architecture {
	build := func(s *nn.Parameters, in []Shape, outputs int) Network {
		times := in[0].Rows / depth
		frame, cell := s.Linear("frame", depth*in[0].Cols, width, 1), s.Linear("cell", depth*in[1].Cols, width, 1)
		positions, encode := s.Table("positions", times*places, width, 0, 0.5), form(s, times)
		norm, head := s.Norm("norm", width), s.Linear("head", width, outputs, 0.1)
		return func(p nn.Pass, parts []nn.Tensor) nn.Tensor {
			frames, grids := p.Linear(tubelets(p, parts[0], 1), frame, nn.Fused{}), p.Linear(tubelets(p, parts[1], cells), cell, nn.Fused{})
			var together nn.Mix
			for t := range rows(frames) {
				together.Sum(t)
				for c := range cells {
					together.Sum(rows(frames) + t*cells + c)
				}
			}
			x := encode(p, addEach(p, p.Mix(&together, frames, grids), positions))
			return p.Linear(mean(p, x, rows(x)*times/rows(frames)), head, nn.Fused{Norm: norm})
		}
	}
	return &Architecture{Name: name, Needs: Needs{Grid: true}, Features: frameGrids, Lengths: []float32{24, 6}, Build: build, Recipe: deep}
}

// tubelets lays the rows of one place in neighbouring frames side by side. A frame has n rows.
func tubelets(p nn.Pass, x nn.Tensor, n int) nn.Tensor {
	m := nn.Mix{Across: depth}
	for first := 0; first < rows(x); first += depth * n {
		for i := range depth * n {
			m.Sum(first + i%depth*n + i/depth)
		}
	}
	return p.Mix(&m, x, nil)
}

// joint lets every tubelet attend to every other.
func joint(s *nn.Parameters, times int) encoder {
	block := newBlock(s, "block")
	return func(p nn.Pass, x nn.Tensor) nn.Tensor { return block.Forward(p, x, runs(x, times*places), false) }
}

// factorisedEncoder sums up each time by a spatial encoder, and gives those to a temporal one.
func factorisedEncoder(s *nn.Parameters, times int) encoder {
	spatial, temporal := newBlock(s, "spatial"), newBlock(s, "temporal")
	return func(p nn.Pass, x nn.Tensor) nn.Tensor {
		x = mean(p, spatial.Forward(p, x, runs(x, places), false), places)
		return temporal.Forward(p, x, runs(x, times), false)
	}
}

// factorisedSelfAttention attends in space and then in time, within one block.
func factorisedSelfAttention(s *nn.Parameters, times int) encoder {
	norm, spatial, temporal := s.Norm("spatial.norm", width), newAttention(s, "spatial"), newBlock(s, "temporal")
	return func(p nn.Pass, x nn.Tensor) nn.Tensor {
		x = transpose(p, spatial.Forward(p, x, norm, runs(x, places), false), times, places)
		return temporal.Forward(p, x, runs(x, times), false)
	}
}

// factorisedDotProduct gives half the heads to space and half to time, and joins their results.
func factorisedDotProduct(s *nn.Parameters, times int) encoder {
	const half = width / 2
	block := newBlock(s, "block")
	return func(p nn.Pass, x nn.Tensor) nn.Tensor {
		q, k, v := block.Attention.Project(p, x, block.Norm)
		first := func(x nn.Tensor) nn.Tensor { return p.Columns(x, 0, half) }
		second := func(x nn.Tensor) nn.Tensor { return transpose(p, p.Columns(x, half, half), times, places) }
		spatial := p.Attend(first(q), first(k), first(v), nn.Attention{Heads: heads / 2, Spans: runs(x, places)})
		temporal := p.Attend(second(q), second(k), second(v), nn.Attention{Heads: heads / 2, Spans: runs(x, times)})
		both := nn.Mix{Across: 2}
		for row := range rows(x) {
			both.Sum(row)
			both.Sum(rows(x) + row)
		}
		attended := p.Mix(&both, spatial, transpose(p, temporal, places, times))
		return block.MLP.Forward(p, p.Linear(attended, block.Attention.Out, nn.Fused{Add: x}))
	}
}

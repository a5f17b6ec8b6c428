package temporal

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"tubelet/clipper/flow"
	"tubelet/infer"
)

func near(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3 })
}

func TestMomentsAreTheRootOfTheProducts(t *testing.T) {
	for seed := range uint64(5) {
		r, rows := rand.New(rand.NewPCG(seed, 0)), make([][]float32, siteSize)
		for i := range rows {
			rows[i] = make([]float32, siteCount+siteSize)
			for column := range siteCount {
				rows[i][column] = r.Float32() - 0.2
			}
			if r.IntN(4) == 0 {
				copy(rows[i], rows[r.IntN(i+1)])
			}
		}
		var want, got []float32
		var trace float64
		for _, row := range rows {
			trace += dot(row, row)
		}
		for i := range rows {
			for j := range i + 1 {
				want = append(want, float32(siteSize*dot(rows[i], rows[j])/trace))
			}
		}
		factor := moments(rows)
		for i := range rows {
			for j := range i + 1 {
				got = append(got, float32(siteSize*dot(factor[j*(j+1)/2:][:j+1], factor[i*(i+1)/2:])))
			}
		}
		if !near(got, want) {
			t.Errorf("seed %d: the factor times its transpose starts %v, want %v", seed, got[:6], want[:6])
		}
	}
}

// Something moves in one patch of 3 by 2, each of 4 by 4 cells, while the camera may pan.
func TestFlowFindsWhatMovesAndIgnoresTheCamera(t *testing.T) {
	frame := &infer.Encoding{Columns: 3}
	for patch := range 6 {
		frame.Patches = append(frame.Patches, make([]float32, 32))
		frame.Patches[patch][patch] = 1
	}
	for patch, token := range frame.Patches {
		observe := func(speed, pan float32) Flow {
			r, fields := rand.New(rand.NewPCG(1, uint64(patch))), make([]*flow.Field, 21)
			for i := range fields {
				f := &flow.Field{Width: 12, Height: 8, X: slices.Repeat([]float32{pan}, 96), Y: slices.Repeat([]float32{-pan}, 96)}
				for range 8 {
					cell := (patch/3*4+r.IntN(4))*12 + patch%3*4 + r.IntN(4)
					f.X[cell], f.Y[cell] = f.X[cell]+speed*float32(r.IntN(5)-2), f.Y[cell]+speed
				}
				fields[i] = f
			}
			return observeFlow(fields, slices.Repeat([]*infer.Encoding{frame}, 8))
		}
		fixed, panned, calm := observe(2, 0), observe(2, 3), observe(0, 3)
		if !near(fixed.Mover, token) || !near(panned.Mover, token) {
			t.Errorf("patch %d moves, but the movers are %v and %v", patch, fixed.Mover[:6], panned.Mover[:6])
		}
		if !near(fixed.Fine, panned.Fine) || !near(fixed.Coarse, panned.Coarse) || near(fixed.Fine, calm.Fine) || dot(calm.Coarse, calm.Coarse) != 0 {
			t.Errorf("patch %d: the moments follow the camera, or not the motion", patch)
		}
	}
}

package xclip

import (
	"math"
	"slices"
	"sync"

	"tubelet/infer/kernel"
	"tubelet/infer/nn"
)

// positionTable gives position embeddings for grids of any shape.
type positionTable struct {
	published [][]float32 // the first, the class token's, includes the class embedding

	mu     sync.Mutex
	shapes map[[2]int][][]float32
}

func (t *positionTable) load(w nn.Weights) {
	t.published = slices.Collect(slices.Chunk(w.Values("position_embedding.weight", 1+gridSide*gridSide, visionWidth), visionWidth))
	kernel.Active().AddScaled(t.published[0], w.Values("class_embedding", visionWidth), 1)
	t.shapes = map[[2]int][][]float32{}
}

// resized returns the class token's position, and then each patch's.
func (t *positionTable) resized(rows, cols int) [][]float32 {
	t.mu.Lock()
	defer t.mu.Unlock()
	shape := [2]int{rows, cols}
	if t.shapes[shape] == nil {
		table := [][]float32{t.published[0]}
		for patch := range rows * cols {
			position := make([]float32, visionWidth)
			for y, down := range bicubic(patch/cols, rows) {
				for x, across := range bicubic(patch%cols, cols) {
					kernel.Active().AddScaled(position, t.published[1+y*gridSide+x], down*across)
				}
			}
			table = append(table, position)
		}
		t.shapes[shape] = table
	}
	return t.shapes[shape]
}

// bicubic weighs the published positions along one side for the i-th of n. It is Keys's kernel
// with a = -0.75 and repeated edges, as in PyTorch.
func bicubic(i, n int) (weights [gridSide]float32) {
	const a = -0.75
	centre := (float64(i)+0.5)*gridSide/float64(n) - 0.5
	for tap := range 4 {
		at := math.Floor(centre) + float64(tap-1)
		d := math.Abs(at - centre)
		w := ((a+2)*d-(a+3))*d*d + 1
		if d > 1 {
			w = a * (((d-5)*d+8)*d - 4)
		}
		weights[min(max(int(at), 0), gridSide-1)] += float32(w)
	}
	return weights
}

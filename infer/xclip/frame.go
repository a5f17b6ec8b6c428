package xclip

import (
	"slices"

	"tubelet/infer"
	"tubelet/infer/granularity"
	"tubelet/infer/nn"
	"tubelet/infer/vit"
	"tubelet/video"
)

// frame is a picture's place in a batch while it goes through the encoder. Its rows are the class
// token, the fine tokens and the coarse units, in that order.
type frame struct {
	picture     *video.Frame
	grid        *grid
	before, out *infer.Encoding
	seed        uint64

	first, rows int
	fine        []int // the patch of each fine token
	rowOf       []int // for each patch, the row that stands for it, counted from first, or nn.Held
	keys        []int
	watch       nn.Watch
}

func newFrame(picture *video.Frame, g *grid, due []int, seed uint64) *frame {
	f := &frame{
		picture: picture, grid: g, before: g.newest, out: &infer.Encoding{Columns: g.width / patchSide}, seed: seed,
		rows: 1 + len(due), fine: due, rowOf: slices.Repeat([]int{nn.Held}, len(g.positions)-1),
	}
	for i, patch := range due {
		f.rowOf[patch] = 1 + i
	}
	return f
}

// span attends over the whole grid: the class token, every patch, and the message. A unit's key
// and value stand in for each of its members.
func (f *frame) span(layer, message int) nn.Span {
	f.keys = append(f.keys[:0], f.first)
	for _, row := range f.rowOf {
		if row != nn.Held {
			row += f.first
		}
		f.keys = append(f.keys, row)
	}
	f.keys = append(f.keys, message)
	return nn.Span{First: f.first, Rows: f.rows, Keys: f.keys, KVCache: f.grid.cache[layer]}
}

// slots are those of the fine tokens.
func (f *frame) slots() (slots []int) {
	for _, patch := range f.fine {
		slots = append(slots, 1+patch)
	}
	return slots
}

func (f *frame) watching(score granularity.Score) *nn.Watch {
	if score == granularity.SelfAttention {
		f.watch.Own = slices.Repeat([]int{-1}, f.rows)
		copy(f.watch.Own[1:], f.slots())
	}
	return &f.watch
}

// coarsen adds the frame's rows to a mix, with at most keep of them left fine. Units are not
// fused again.
func (f *frame) coarsen(m *nn.Mix, h granularity.Hybrid, keep int, key func(row int) []float32) {
	from := f.first
	f.first = m.Rows()
	if !h.Saves(len(f.fine), keep) {
		for row := range f.rows {
			m.Sum(from + row)
		}
		return
	}
	scores := h.Score.Significance(&f.watch, visionWidth/vit.HeadDepth, f.slots(), f.seed*layers+uint64(keep))
	fine, units := h.Split(scores, keep, func(i int) []float32 { return key(from + 1 + i) })

	moved := make([]int, f.rows)
	carry := func(row int) {
		moved[row] = m.Rows() - f.first
		m.Sum(from + row)
	}
	carry(0)
	for i, token := range fine {
		carry(1 + token)
		fine[i] = f.fine[token]
	}
	for row := 1 + len(f.fine); row < f.rows; row++ {
		carry(row)
	}
	for _, u := range units {
		for i, token := range u.Members {
			moved[1+token] = m.Rows() - f.first
			m.Term(from+1+token, u.Weights[i])
		}
		m.Close()
	}
	for patch, row := range f.rowOf {
		if row != nn.Held {
			f.rowOf[patch] = moved[row]
		}
	}
	f.fine, f.rows = fine, m.Rows()-f.first
}

// finish copies the frame's results out of the pass.
func (f *frame) finish(vector []float32, token func(row int) []float32) {
	f.out.Vector, f.out.Patches = slices.Clone(vector), make([][]float32, len(f.rowOf))
	rows := make([][]float32, f.rows)
	for row := 1; row < f.rows; row++ {
		rows[row] = slices.Clone(token(f.first + row))
	}
	f.out.Grain = slices.Repeat([]infer.Grain{infer.Coarse}, len(f.rowOf))
	for patch, row := range f.rowOf {
		if row == nn.Held {
			f.out.Patches[patch], f.out.Grain[patch] = f.before.Patches[patch], infer.Held
		} else {
			f.out.Patches[patch] = rows[row]
		}
	}
	for _, patch := range f.fine {
		f.out.Grain[patch] = infer.Fine
	}
}

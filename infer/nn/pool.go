package nn

import "sync"

// Pooling makes a row from each window of rows.
type Pooling struct {
	Windows *Windows
	// Filter has a row for each tap, which multiplies every head of its input. The products are
	// summed. Without a filter, a window gives its maximum.
	Filter Tensor
	// Norm is optional.
	Norm *Norm
}

// Windows lists, for each row of a result, the rows that it reads and their taps. Once built, it is
// safe for concurrent use.
type Windows struct {
	// Kept is how many rows come first and are copied as they are.
	Kept int

	pairs      [][][2]int32 // row and tap
	rows, taps int          // how many are needed

	turn  sync.Once
	byRow [][][2]int32 // result's row and tap
	byTap [][][2]int32 // result's row and row
}

// Add adds a window, with the row for each tap. A negative one lies outside the input.
func (w *Windows) Add(rows ...int) {
	pairs := make([][2]int32, 0, len(rows))
	for tap, row := range rows {
		if row >= 0 {
			pairs, w.rows = append(pairs, [2]int32{int32(row), int32(tap)}), max(w.rows, row+1)
		}
	}
	w.pairs, w.taps = append(w.pairs, pairs), max(w.taps, len(rows))
}

// turned sorts the same pairs by row and by tap, which is how gradients flow.
func (w *Windows) turned() (byRow, byTap [][][2]int32) {
	w.turn.Do(func() {
		w.byRow, w.byTap = make([][][2]int32, w.rows), make([][][2]int32, w.taps)
		for i, pairs := range w.pairs {
			for _, p := range pairs {
				out := int32(w.Kept + i)
				w.byRow[p[0]], w.byTap[p[1]] = append(w.byRow[p[0]], [2]int32{out, p[1]}), append(w.byTap[p[1]], [2]int32{out, p[0]})
			}
		}
	})
	return w.byRow, w.byTap
}

package nn

import "tubelet/infer/kernel"

// Relative positions ride in the product of queries and keys, which both get an extra element for each
// coordinate that a key can have. A key has ones at its own, and a query has its bias for each.

func (r *Relative) extra() int {
	if r == nil {
		return 0
	}
	return r.Axes[0].Keys + r.Axes[1].Keys + r.Axes[2].Keys
}

// mark writes a key's extra elements. As the bias is not scaled with the logits, one undoes that scale.
func (r *Relative) mark(dst []float32, slot int, one float32) {
	clear(dst)
	for axis, place, end := 2, slot-1, r.extra(); axis >= 0 && slot > 0; axis-- {
		n := r.Axes[axis].Keys
		end -= n
		dst[end+place%n], place = one, place/n
	}
}

// each gives, for every axis, a query's first extra element, that element's row of the table, and the
// step to the next one's.
func (r *Relative) each(query int, use func(a *Axis, first, row, step int)) {
	for axis, place, end := 2, r.Places[query], r.extra(); axis >= 0 && place >= 0; axis-- {
		a := &r.Axes[axis]
		from, step := place%a.Queries*max(a.Keys/a.Queries, 1), max(a.Queries/a.Keys, 1)
		end, place = end-a.Keys, place/a.Queries
		use(a, end, from+(a.Keys-1)*step, -step)
	}
}

// relate writes a query's extra elements.
func (r *Relative) relate(level kernel.Level, dst, q []float32, query int) {
	clear(dst)
	r.each(query, func(a *Axis, first, row, step int) { level.Dots(dst[first:][:a.Keys], q, matrixOf(a.Table), row, step) })
}

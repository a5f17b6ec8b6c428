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

// mark writes a key's extra elements.
func (r *Relative) mark(dst []float32, slot int) {
	clear(dst)
	for axis, place, end := 2, slot-1, r.extra(); axis >= 0 && slot > 0; axis-- {
		n := r.Axes[axis].Keys
		end -= n
		dst[end+place%n], place = 1, place/n
	}
}

// each gives every extra element of a query its axis and its row of that axis's table.
func (r *Relative) each(query int, use func(element, axis, row int)) {
	for axis, place, end := 2, r.Places[query], r.extra(); axis >= 0 && place >= 0; axis-- {
		a := &r.Axes[axis]
		from, step := place%a.Queries*max(a.Keys/a.Queries, 1), max(a.Queries/a.Keys, 1)
		end, place = end-a.Keys, place/a.Queries
		for key := range a.Keys {
			use(end+key, axis, from+(a.Keys-1-key)*step)
		}
	}
}

// relate writes a query's extra elements, multiplied by a gain.
func (r *Relative) relate(level kernel.Level, dst, q []float32, query int, gain float32) {
	clear(dst)
	r.each(query, func(element, axis, row int) {
		dst[element] = gain * level.Dot(q, r.Axes[axis].Table.(*matrix).Data[row*len(q):])
	})
}

package nn

import "tubelet/infer/kernel"

// backAttend computes the attention matrix again, band by band, which costs less than keeping it.
func (t *Tape) backAttend(q, k, v Tensor, a Attention, dy kernel.Matrix) {
	j := attentionJob{Attention: a, pass: t.pass, q: matrixOf(q), k: matrixOf(k), v: matrixOf(v)}
	for _, s := range a.Spans {
		j.zeros = t.noBias(kernel.Pad(len(s.Keys)))
		for index := range a.Heads {
			h := j.open(s, index, &t.scratch[0])
			t.backHead(&h, t.gradients[q], t.gradients[k], t.gradients[v], dy)
		}
	}
}

func (t *Tape) backHead(h *head, dq, dk, dv, dy kernel.Matrix) {
	defer t.releaseSince(len(t.live))
	slots, padded, extra := len(h.Keys), kernel.Pad(len(h.Keys)), h.Relative.extra()
	keys, values := t.zeroed(slots, kernel.Pad(h.depth+extra)), kernel.PackedFloats(t.zeroed(padded, h.depth).Data, h.depth)
	for slot, row := range h.Keys {
		copy(keys.Row(slot), h.of(h.job.k, row))
		values.Set(slot, h.of(h.job.v, row))
		if extra > 0 {
			h.Relative.mark(keys.Row(slot)[h.depth:], slot, 1) // the scales cancel
		}
	}
	dKeys, dValues := t.zeroed(slots, h.depth), t.zeroed(slots, h.depth)
	dWeights, dLogits, dQueries := t.zeroed(queryBand, padded), t.zeroed(queryBand, padded), t.zeroed(queryBand, keys.Cols)

	for first := 0; first < h.Rows; first += queryBand {
		rows := min(queryBand, h.Rows-first)
		queries, weights := h.weigh(first, rows)
		dOut := dy.Part(h.First+first, rows, h.index*h.depth, h.depth)
		t.addTurned(dValues, weights, dOut)
		t.multiply(kernel.Result{Out: dWeights.Band(0, rows)}, dOut, values)
		for r := range rows { // the softmax's rule, but for the scale
			w, to := weights.Row(r)[:padded], dLogits.Row(r)
			clear(to)
			t.level.AddProduct(to, w, dWeights.Row(r))
			t.level.AddScaled(to, w, -t.level.Dot(w, dWeights.Row(r)))
		}
		band := dLogits.Part(0, rows, 0, slots)
		t.addTurned(dKeys, band, queries)
		t.multiply(kernel.Result{Out: dQueries.Band(0, rows)}, band, byRows(keys))
		for r := range rows {
			to, from := h.of(dq, h.First+first+r), dQueries.Row(r)
			if t.level.AddScaled(to, from[:h.depth], h.scale); extra > 0 {
				t.backRelative(h.Relative, first+r, queries.Row(r)[:h.depth], to, from[h.depth:])
			}
		}
	}
	for slot, row := range h.Keys {
		t.level.AddScaled(h.of(dk, row), dKeys.Row(slot), h.scale)
		t.level.AddScaled(h.of(dv, row), dValues.Row(slot), 1)
	}
}

func (t *Tape) backRelative(r *Relative, query int, q, dq, dBias []float32) {
	r.each(query, func(a *Axis, first, row, step int) {
		table, dTable := matrixOf(a.Table), t.gradients[a.Table]
		for i, g := range dBias[first:][:a.Keys] {
			t.level.AddScaled(dq, table.Row(row+i*step), g)
			t.level.AddScaled(dTable.Row(row+i*step), q, g)
		}
	})
}

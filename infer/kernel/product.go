package kernel

import "unsafe"

// Matrix is float32 rows that start Stride elements apart.
type Matrix struct {
	Data               []float32
	Rows, Cols, Stride int
}

// Row returns one row.
func (m Matrix) Row(r int) []float32 { return m.Data[r*m.Stride:][:m.Cols] }

// Part returns a rectangle of m, sharing its memory.
func (m Matrix) Part(row, rows, col, cols int) Matrix {
	return Matrix{m.Data[row*m.Stride+col:], rows, cols, m.Stride}
}

// Band returns the rows from first up to end, sharing their memory.
func (m Matrix) Band(first, end int) Matrix { return m.Part(first, end-first, 0, m.Cols) }

// Quantized is rows of Cols bytes, each with the Affine that Quantize gave for it.
type Quantized struct {
	Data   []uint8
	Affine []Affine
	Cols   int
}

// From returns the rows from first on.
func (q Quantized) From(first int) Quantized {
	return Quantized{q.Data[first*q.Cols:], q.Affine[first:], q.Cols}
}

// Result says where a product goes: Out = x * w + Bias + Add.
type Result struct {
	Out  Matrix
	Bias []float32
	// Add has no data, or the shape of Out.
	Add Matrix
}

// tile is the argument of the innermost loop. Strides are in bytes.
type tile = struct {
	rows, steps              int
	x                        *byte
	xStride, xStep           int
	w                        *byte
	wStep, wStrip            int
	ahead                    uintptr // only prefetched, so it may point anywhere
	aheadStep                int
	out, add                 *float32
	outStride, addStride     int
	bias, scale, sum, affine *float32
}

func (l Level) tileShape(integer bool) (rows, columns int) {
	switch {
	case l == AVX512:
		return 12, 2 * strip
	case integer:
		return 5, strip
	}
	return 6, strip
}

// FloatPanel computes the Block columns of x * w that start at col.
func (l Level) FloatPanel(to Result, x Matrix, w Floats, col int) {
	l.floatPanel(to, x.Data, x.Cols, x.Stride, 1, w, col)
}

// TurnedPanel is FloatPanel with the transpose of x.
func (l Level) TurnedPanel(to Result, x Matrix, w Floats, col int) {
	l.floatPanel(to, x.Data, x.Rows, 1, x.Stride, w, col)
}

func (l Level) floatPanel(to Result, x []float32, steps, stride, step int, w Floats, col int) {
	first := col / strip * w.Strip
	_, _ = x[(to.Out.Rows-1)*stride+(steps-1)*step], w.Data[first+w.Strip+(steps-1)*w.Step+strip-1]
	l.panel(to, col, tile{
		steps: steps, x: offset[byte](&x[0], 0), xStride: 4 * stride, xStep: 4 * step,
		w: offset[byte](&w.Data[first], 0), wStep: 4 * w.Step, wStrip: 4 * w.Strip,
	})
}

// Int8Panel computes the Block columns of x * w that start at col.
func (l Level) Int8Panel(to Result, x Quantized, w Int8s, col int) {
	rows, last := to.Out.Rows, col+Block-1
	_, _ = x.Data[rows*x.Cols-1], x.Affine[rows-1]
	_, _, _ = w.Data[(last+1)*x.Cols-1], w.Scale[last], w.Sum[last]
	l.panel(to, col, tile{
		steps: x.Cols / 4, x: &x.Data[0], xStride: x.Cols, affine: &x.Affine[0].Step,
		w: offset[byte](&w.Data[col*x.Cols], 0), wStep: 4 * strip, wStrip: strip * x.Cols,
		scale: &w.Scale[col], sum: &w.Sum[col],
	})
}

// panel covers a panel with tiles of even heights. Between them they prefetch the weights that
// follow in memory, so that a batch of few rows does not wait for each panel in turn.
func (l Level) panel(to Result, col int, first tile) {
	integer, rows := first.affine != nil, to.Out.Rows
	_, _ = to.Out.Row(rows - 1)[col+Block-1], to.Bias[col+Block-1]
	if to.Add.Data != nil {
		_ = to.Add.Row(rows - 1)[col+Block-1]
	}
	height, width := l.tileShape(integer)
	tiles := (rows + height - 1) / height
	t := first
	t.outStride, t.addStride = 4*to.Out.Stride, 4*to.Add.Stride
	t.aheadStep = min((4*width+tiles-1)/tiles, 64)
	for c := 0; c < Block; c += width {
		t.w, t.bias = offset[byte](first.w, c/strip*t.wStrip), &to.Bias[col+c]
		t.ahead = uintptr(unsafe.Pointer(t.w)) + uintptr(width/strip*t.wStrip)
		if integer {
			t.scale, t.sum = offset[float32](first.scale, 4*c), offset[float32](first.sum, 4*c)
		}
		for row, left := 0, tiles; left > 0; row, left = row+t.rows, left-1 {
			t.rows = (rows - row + left - 1) / left
			t.x, t.out = offset[byte](first.x, row*t.xStride), &to.Out.Data[row*to.Out.Stride+col+c]
			if to.Add.Data != nil {
				t.add = &to.Add.Data[row*to.Add.Stride+col+c]
			}
			if integer {
				t.affine = offset[float32](first.affine, 8*row)
			}
			l.run(&t, integer)
			t.ahead += uintptr(t.aheadStep * t.steps)
		}
	}
}

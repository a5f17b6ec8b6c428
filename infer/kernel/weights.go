package kernel

import "math"

// strip is the number of columns that lie together in memory: one cache line for each step.
const strip = 16

// Floats is the right side of a float32 product. The element at depth k of column c is
// Data[c/16*Strip + k*Step + c%16].
type Floats struct {
	Data        []float32
	Step, Strip int
}

// PackedFloats lays columns of the given depth out in data, in the order that products read them.
func PackedFloats(data []float32, depth int) Floats {
	return Floats{Data: data, Step: strip, Strip: strip * depth}
}

// RowFloats reads data as a matrix stored by rows.
func RowFloats(data []float32, cols int) Floats { return Floats{Data: data, Step: cols, Strip: strip} }

// Set stores one column.
func (w Floats) Set(column int, values []float32) {
	to := w.Data[column/strip*w.Strip+column%strip:]
	for k, v := range values {
		to[k*w.Step] = v
	}
}

// Int8s is the right side of an int8 product: strips of 16 columns, four depths to a step.
type Int8s struct {
	// Data has depth bytes for each column.
	Data []int8
	// Scale and Sum have one entry for each column: its step, and the sum of its rounded values.
	Scale, Sum []float32
}

// Set quantises and stores one column.
//
// AVX2 adds the products of two neighbouring weights in 16 bits, which holds 255 * 128. The step is
// therefore the smallest that keeps each weight within 127 and the sum of each pair within 128.
// That costs less than half a bit, where 7-bit weights cost a whole one.
func (w Int8s) Set(column int, values []float32) {
	var reach float32
	for k := 0; k+1 < len(values); k += 2 {
		a, b := values[k], values[k+1]
		if m := a * a; m > reach {
			reach = m
		}
		if m := b * b; m > reach {
			reach = m
		}
		if m := (a + b) * (a + b); m > reach {
			reach = m
		}
	}
	step := max(float32(math.Sqrt(float64(reach)))/127, 1e-30) // rounding can add one to a pair
	gain, sum := 1/step, 0
	round := func(v float32) int8 { return int8(int32(v*gain+128.5) - 128) }
	to := w.Data[column/strip*strip*len(values)+column%strip*4:]
	for k := 0; k+3 < len(values); k += 4 {
		v := values[k : k+4]
		a, b, c, d := round(v[0]), round(v[1]), round(v[2]), round(v[3])
		*(*[4]int8)(to[k*strip:]) = [4]int8{a, b, c, d}
		sum += int(a) + int(b) + int(c) + int(d)
	}
	w.Scale[column], w.Sum[column] = step, step*float32(sum)
}

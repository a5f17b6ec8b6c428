package kernel

import (
	"math"
	"unsafe"
)

// plain is the twin of the assembly, for other processors and for tests.
var plain = set{
	norm: func(dst, x, gain, bias []float32, share, epsilon float32) {
		var mean, variance float32
		for _, v := range x {
			mean += v
		}
		mean *= share
		for _, v := range x {
			variance += (v - mean) * (v - mean)
		}
		scale := float32(1 / math.Sqrt(float64(variance*share+epsilon)))
		for i, v := range x {
			dst[i] = (v-mean)*scale*gain[i] + bias[i]
		}
	},
	quickGELU: QuickGELU.plain,
	gelu:      GELU.plain,
	tanhGELU:  TanhGELU.plain,
	softmax: func(x []float32, scale float32) {
		top, sum := x[0], float32(0)
		for _, v := range x {
			top = max(top, v)
		}
		for i, v := range x {
			x[i] = float32(math.Exp(float64((v - top) * scale)))
			sum += x[i]
		}
		for i := range x {
			x[i] /= sum
		}
	},
	bounds: func(x []float32) (low, high float32) {
		for _, v := range x {
			low, high = min(low, v), max(high, v)
		}
		return low, high
	},
	quantize: func(dst []uint8, x []float32, gain, zero float32) {
		for i, v := range x {
			dst[i] = uint8(min(max(int(v*gain+zero+0.5), 0), 255))
		}
	},
	addScaled: func(dst, x []float32, scale float32) {
		for i, v := range x {
			dst[i] += scale * v
		}
	},
	dot: plainDot,
	dots: func(dst, x []float32, y *float32, step int) {
		for i := range dst {
			dst[i] = plainDot(x, unsafe.Slice(offset[float32](y, i*step), len(x)))
		}
	},
	raise: func(dst, x []float32) {
		for i, v := range x {
			dst[i] = max(dst[i], v)
		}
	},
	addProducts: func(dst []float32, a, b *float32, aStride, bStride int, pairs [][2]int32) {
		for _, pair := range pairs {
			y := unsafe.Slice(offset[float32](b, int(pair[1])*bStride), len(dst))
			for i, v := range unsafe.Slice(offset[float32](a, int(pair[0])*aStride), len(dst)) {
				dst[i] += v * y[i]
			}
		}
	},
}

func plainDot(x, y []float32) (sum float32) {
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

// offset reads a T some bytes past p.
func offset[T, P any](p *P, bytes int) *T { return (*T)(unsafe.Add(unsafe.Pointer(p), bytes)) }

// plainTile computes one strip of t.rows rows.
func plainTile(t *tile, integer bool) {
	for r := range t.rows {
		var sums [strip]float32
		if integer {
			sums = plainInt8Sums(t, r)
		} else {
			sums = plainFloatSums(t, r)
		}
		for c, v := range sums {
			v += *offset[float32](t.bias, 4*c)
			if t.add != nil {
				v += *offset[float32](t.add, r*t.addStride+4*c)
			}
			*offset[float32](t.out, r*t.outStride+4*c) = v
		}
	}
}

func plainFloatSums(t *tile, row int) (sums [strip]float32) {
	for k := range t.steps {
		x := *offset[float32](t.x, row*t.xStride+k*t.xStep)
		w := offset[[strip]float32](t.w, k*t.wStep)
		for c := range sums {
			sums[c] += x * w[c]
		}
	}
	return sums
}

func plainInt8Sums(t *tile, row int) (sums [strip]float32) {
	var acc [strip]int32
	for k := range t.steps {
		x := offset[[4]uint8](t.x, row*t.xStride+4*k)
		x0, x1, x2, x3 := int32(x[0]), int32(x[1]), int32(x[2]), int32(x[3])
		step := offset[[strip][4]int8](t.w, k*t.wStep)
		for c := range acc {
			w := &step[c]
			acc[c] += x0*int32(w[0]) + x1*int32(w[1]) + x2*int32(w[2]) + x3*int32(w[3])
		}
	}
	a := offset[Affine](t.affine, 8*row)
	scale, sum := offset[[strip]float32](t.scale, 0), offset[[strip]float32](t.sum, 0)
	for c := range sums {
		sums[c] = float32(acc[c])*scale[c]*a.Step + sum[c]*a.Offset
	}
	return sums
}

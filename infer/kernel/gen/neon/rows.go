package main

import (
	"fmt"
	"math"
)

var loops int

// each runs body on every sixteen elements of x, which it has in V0 to V3. The named slices are in R0 and on.
func each(slices []string, body func()) {
	fetch(slices...)
	emit("MOVD %s, R8", frame["x"])
	emit("MOVD %s, R9", frame["x_len"])
	loops++
	label(fmt.Sprint("loop", loops))
	load(0, "R8")
	body()
	emit("SUBS $16, R9")
	emit("BGT loop%d", loops)
}

func lanes(body func(v vec)) {
	for v := range vec(4) {
		body(v)
	}
}

// reduce folds four vectors, and leaves the result in every lane of the first.
func reduce(pairwise func(d, n, m vec), first vec) {
	pairwise(first, first, first+1)
	pairwise(first+2, first+2, first+3)
	pairwise(first, first, first+2)
	pairwise(first, first, first)
	pairwise(first, first, first)
}

func norm() {
	const mean, scale, share, scratch = 16, 20, 24, 25
	begin("norm", "dst []float32, x []float32, gain []float32, bias []float32, share float32, epsilon float32", "")
	argument(share, "share")
	zero(mean, 8)
	each(nil, func() { lanes(func(v vec) { fadd(mean+v, mean+v, v) }) })
	reduce(faddp, mean)
	fmul(mean, mean, share)
	each(nil, func() { lanes(func(v vec) { fsub(v, v, mean); fmla(scale+v, v, v) }) })
	reduce(faddp, scale)
	argument(scratch, "epsilon")
	fmla(scratch, scale, share)
	fsqrt(scratch, scratch)
	constant(scale, 1)
	fdiv(scale, scale, scratch)
	each([]string{"dst", "gain", "bias"}, func() {
		load(4, "R1")
		load(8, "R2")
		lanes(func(v vec) { fsub(v, v, mean); fmul(v, v, scale); fmla(8+v, v, 4+v) })
		store(8)
	})
	emit("RET")
}

// exp2 is that of the x86 kernels. It keeps its constants from V23 on, and spoils V8 to V10.
func exp2() func(v vec) {
	const whole, f, next, lowest, highest, rounder, terms = 8, 9, 10, 23, 24, 25, 26
	constant(lowest, -60)
	constant(highest, 60)
	constant(rounder, 3<<22)
	for i, c := 0, 1.0; i < 6; i, c = i+1, c*math.Ln2/float64(i+1) {
		constant(terms+vec(i), c)
	}
	return func(v vec) {
		fmax(v, v, lowest)
		fmin(v, v, highest)
		fadd(whole, v, rounder)
		fsub(f, whole, rounder)
		fsub(f, v, f)
		sum := vec(terms + 5)
		for i, to := range []vec{v, next, v, next, v} {
			move(to, terms+4-vec(i))
			fmla(to, sum, f)
			sum = to
		}
		emit("VSHL $23, V%d.S4, V%[1]d.S4", whole)
		emit("VADD V%d.S4, V%d.S4, V%[2]d.S4", whole, v)
	}
}

func gelu(name string, slope ...float64) {
	const terms, one, saturated, square, inner = 16, 19, 20, 11, 12
	begin(name, "dst []float32, x []float32", "")
	for i, s := range slope {
		constant(terms+vec(i), -math.Log2E*s)
	}
	constant(one, 1)
	constant(saturated, 49)
	power := exp2()
	each([]string{"dst"}, func() {
		lanes(func(v vec) {
			if move(4+v, terms); len(slope) > 1 {
				fmul(square, v, v)
				fmin(square, square, saturated)
				move(inner, terms+1)
				fmla(inner, square, terms+2)
				fmla(4+v, square, inner)
			}
			fmul(4+v, 4+v, v)
			power(4 + v)
			fadd(4+v, 4+v, one)
			fdiv(v, v, 4+v)
		})
		store(0)
	})
	emit("RET")
}

func softmax() {
	const sum, top, scale, scratch = 12, 16, 20, 21
	begin("softmax", "x []float32, scale float32", "")
	fetch("x")
	load(top, "R0")
	each(nil, func() { lanes(func(v vec) { fmax(top+v, top+v, v) }) })
	reduce(fmaxp, top)
	argument(scale, "scale")
	constant(scratch, math.Log2E)
	fmul(scale, scale, scratch)
	power := exp2()
	zero(sum, 4)
	each([]string{"x"}, func() {
		lanes(func(v vec) { fsub(v, v, top); fmul(v, v, scale); power(v); fadd(sum+v, sum+v, v) })
		store(0)
	})
	reduce(faddp, sum)
	constant(scratch, 1)
	fdiv(sum, scratch, sum)
	each([]string{"x"}, func() {
		lanes(func(v vec) { fmul(v, v, sum) })
		store(0)
	})
	emit("RET")
}

func bounds() {
	const low, high = 16, 20
	begin("bounds", "x []float32", "low float32, high float32")
	zero(low, 8)
	each(nil, func() { lanes(func(v vec) { fmin(low+v, low+v, v); fmax(high+v, high+v, v) }) })
	reduce(fminp, low)
	reduce(fmaxp, high)
	emit("FMOVS F%d, %s", low, frame["low"])
	emit("FMOVS F%d, %s", high, frame["high"])
	emit("RET")
}

func quantize() {
	const gain, offset = 16, 17
	begin("quantize", "dst []uint8, x []float32, gain float32, zero float32", "")
	argument(gain, "gain")
	argument(offset, "zero")
	each([]string{"dst"}, func() {
		lanes(func(v vec) { move(4+v, offset); fmla(4+v, v, gain); fcvtns(4+v, 4+v) })
		sqxtun(0, 4)
		sqxtun2(0, 5)
		sqxtun(1, 6)
		sqxtun2(1, 7)
		uqxtn(2, 0)
		uqxtn2(2, 1)
		emit("VST1.P [V2.B16], 16(R0)")
	})
	emit("RET")
}

// elementwise combines x into dst. A parameter called scale is in V16.
func elementwise(name, more string, combine func(dst, x vec)) {
	if begin(name, "dst []float32, x []float32"+more, ""); more != "" {
		argument(16, "scale")
	}
	each([]string{"dst"}, func() {
		emit("VLD1 (R0), %s", four(4))
		lanes(func(v vec) { combine(4+v, v) })
		store(4)
	})
	emit("RET")
}

func dots() {
	const sum = 16
	inner := func(slices ...string) {
		zero(sum, 4)
		each(slices, func() {
			load(4, "R0")
			lanes(func(v vec) { fmla(sum+v, v, 4+v) })
		})
		reduce(faddp, sum)
	}
	begin("dot", "x []float32, y []float32", "sum float32")
	inner("y")
	emit("FMOVS F%d, %s", sum, frame["sum"])
	emit("RET")

	begin("dots", "dst []float32, x []float32, y *float32, step int", "")
	fetch("y", "y", "step", "dst", "dst_len")
	label("row")
	inner()
	emit("FMOVS.P F%d, 4(R3)", sum)
	emit("ADD R2, R1")
	emit("MOVD R1, R0")
	emit("SUBS $1, R4")
	emit("BGT row")
	emit("RET")
}

func addProducts() {
	begin("addProducts", "x []float32, a *float32, b *float32, aStride int, bStride int, pairs [][2]int32", "")
	each([]string{"x", "a", "b", "aStride", "bStride"}, func() {
		emit("MOVD %s, R5", frame["pairs"])
		emit("MOVD %s, R6", frame["pairs_len"])
		label("pair")
		for i := range 2 {
			emit("MOVW.P 4(R5), R7")
			emit("MADD R%d, R%d, R7, R7", 3+i, 1+i)
			emit("VLD1 (R7), %s", four(vec(4+4*i)))
		}
		lanes(func(v vec) { fmla(v, 4+v, 8+v) })
		emit("SUBS $1, R6")
		emit("BGT pair")
		store(0)
		emit("ADD $64, R1")
		emit("ADD $64, R2")
	})
	emit("RET")
}

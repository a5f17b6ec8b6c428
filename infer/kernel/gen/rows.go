package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (s isa) norm() {
	s.begin("norm", "func(dst, x, gain, bias []float32, share, epsilon float32)")
	dst, x, gain, bias := base("dst"), base("x"), base("gain"), base("bias")
	share := s.argument("share")

	acc := s.partials(s.zero)
	s.each(func(p int, at at) { VADDPS(at(x), acc[p], acc[p]) })
	mean := s.reduce(VADDPS, acc)
	VMULPS(share, mean, mean)

	acc = s.partials(s.zero)
	s.each(func(p int, at at) {
		d := s.vec()
		VSUBPS(at(x), mean, d)
		VFMADD231PS(d, d, acc[p])
	})
	scale := s.reduce(VADDPS, acc)
	VFMADD213PS(s.argument("epsilon"), share, scale)
	VSQRTPS(scale, scale)
	VDIVPS(scale, s.constant(1), scale)

	s.each(func(_ int, at at) {
		v := s.load(at(x))
		VSUBPS(mean, v, v)
		VMULPS(scale, v, v)
		VFMADD132PS(at(gain), s.load(at(bias)), v)
		VMOVUPS(v, at(dst))
	})
	end()
}

// exp2 loads its constants and returns the steps that replace v by 2^v, to a relative 4e-6.
// Powers are held within ±60, so that no product of the result is infinite or denormal.
func (s isa) exp2() func(v reg.VecVirtual) {
	lowest, highest := s.constant(-60), s.constant(60)
	rounder := s.constant(3 << 22) // adding it leaves the nearest integer in the low bits
	var terms []reg.VecVirtual     // Taylor's series of 2^f, for |f| <= 1/2
	for i, c := 0, 1.0; i < 6; i, c = i+1, c*math.Ln2/float64(i+1) {
		terms = append(terms, s.constant(float32(c)))
	}
	return func(v reg.VecVirtual) {
		whole, f := s.vec(), s.vec()
		VMAXPS(lowest, v, v)
		VMINPS(highest, v, v)
		VADDPS(rounder, v, whole)
		VSUBPS(rounder, whole, f)
		VSUBPS(f, v, f)
		VMOVAPS(terms[len(terms)-1], v)
		for i := len(terms) - 2; i >= 0; i-- {
			VFMADD213PS(terms[i], f, v)
		}
		VPSLLD(U8(23), whole, whole)
		VPADDD(whole, v, v)
	}
}

// gelu writes x * sigmoid(x * slope(x * x)), for a polynomial slope; kernel.Activation repeats the terms.
func (s isa) gelu(name string, slope ...float64) {
	s.begin(name, "func(dst, x []float32)")
	dst, x := base("dst"), base("x")
	term := func(i int) reg.VecVirtual { return s.constant(float32(-math.Log2E * slope[i])) }
	exp2, first, one := s.exp2(), term(0), s.constant(1)
	s.each(func(_ int, at at) {
		v, e, gain := s.load(at(x)), s.vec(), first
		if len(slope) > 1 { // the registers cannot hold these constants too
			VMULPS(v, v, e)
			VMINPS(s.constant(49), e, e)
			gain = term(2)
			VFMADD213PS(term(1), e, gain)
			VFMADD213PS(first, e, gain)
		}
		VMULPS(gain, v, e)
		exp2(e)
		VADDPS(one, e, e)
		VDIVPS(e, v, v)
		VMOVUPS(v, at(dst))
	})
	end()
}

func (s isa) softmax() {
	s.begin("softmax", "func(x []float32, scale float32)")
	x := base("x")
	acc := s.partials(func() reg.VecVirtual { return s.load(Mem{Base: x}) })
	s.each(func(p int, at at) { VMAXPS(at(x), acc[p], acc[p]) })
	top := s.reduce(VMAXPS, acc)

	scale := s.argument("scale")
	VMULPS(s.constant(-math.Log2E), scale, scale)
	exp2, sum := s.exp2(), s.zero()
	s.each(func(_ int, at at) {
		v := s.vec()
		VSUBPS(at(x), top, v)
		VMULPS(scale, v, v)
		exp2(v)
		VADDPS(v, sum, sum)
		VMOVUPS(v, at(x))
	})
	share := s.reduce(VADDPS, []reg.VecVirtual{sum})
	VDIVPS(share, s.constant(1), share)

	s.each(func(_ int, at at) {
		v := s.vec()
		VMULPS(at(x), share, v)
		VMOVUPS(v, at(x))
	})
	end()
}

func (s isa) bounds() {
	s.begin("bounds", "func(x []float32) (low, high float32)")
	x := base("x")
	low, high := s.partials(s.zero), s.partials(s.zero)
	s.each(func(p int, at at) {
		v := s.load(at(x))
		VMINPS(v, low[p], low[p])
		VMAXPS(v, high[p], high[p])
	})
	VMOVSS(s.reduce(VMINPS, low).AsX(), address(Return("low")))
	VMOVSS(s.reduce(VMAXPS, high).AsX(), address(Return("high")))
	end()
}

func (s isa) quantize() {
	s.begin("quantize", "func(dst []uint8, x []float32, gain, zero float32)")
	dst, x := base("dst"), base("x")
	gain, zero := s.argument("gain"), s.argument("zero")
	var floor, order reg.VecVirtual
	if s.wide() {
		floor = s.zero()
	} else { // packing interleaves the halves of the vectors; this order undoes that
		order = s.vec()
		VPMOVZXBD(ConstData("unpack", U64(0x0703060205010400)), order)
	}
	var parts []reg.VecVirtual
	s.each(func(p int, at at) {
		v, to := s.load(at(x)), at(dst)
		to.Scale, to.Disp = 1, 0
		VFMADD213PS(zero, gain, v)
		VCVTPS2DQ(v, v)
		if s.wide() {
			VPMAXSD(floor, v, v)
			VPMOVUSDB(v, to.Offset(p*s.lanes))
		} else if parts = append(parts, v); len(parts) == 4 {
			VPACKSSDW(parts[1], parts[0], parts[0])
			VPACKSSDW(v, parts[2], v)
			VPACKUSWB(v, parts[0], v)
			VPERMD(v, order, v)
			VMOVUPS(v, to)
		}
	})
	end()
}

func (s isa) addScaled() {
	s.begin("addScaled", "func(dst, x []float32, scale float32)")
	dst, x, scale := base("dst"), base("x"), s.argument("scale")
	s.each(func(_ int, at at) {
		v := s.load(at(dst))
		VFMADD231PS(at(x), scale, v)
		VMOVUPS(v, at(dst))
	})
	end()
}

func (s isa) dot() {
	s.begin("dot", "func(x, y []float32) float32")
	x, y := base("x"), base("y")
	acc := s.partials(s.zero)
	s.each(func(p int, at at) { VFMADD231PS(at(x), s.load(at(y)), acc[p]) })
	VMOVSS(s.reduce(VADDPS, acc).AsX(), address(ReturnIndex(0)))
	end()
}

// dots goes from one row of y to the next by a step in bytes.
func (s isa) dots() {
	s.begin("dots", "func(dst, x []float32, y *float32, step int)")
	dst, left, x := base("dst"), Load(Param("dst").Len(), GP64()), base("x")
	y, step := Load(Param("y"), GP64()), Load(Param("step"), GP64())
	Label("row")
	acc := s.partials(s.zero)
	s.each(func(p int, at at) { VFMADD231PS(at(x), s.load(at(y)), acc[p]) })
	VMOVSS(s.reduce(VADDPS, acc).AsX(), Mem{Base: dst})
	ADDQ(U8(4), dst)
	ADDQ(step, y)
	DECQ(left)
	JNZ(LabelRef("row"))
	end()
}

func (s isa) raise() {
	s.begin("raise", "func(dst, x []float32)")
	dst, x := base("dst"), base("x")
	s.each(func(_ int, at at) {
		v := s.load(at(dst))
		VMAXPS(at(x), v, v)
		VMOVUPS(v, at(dst))
	})
	end()
}

// addProducts keeps a block of sums in registers while it runs through the pairs. Strides are in bytes.
func (s isa) addProducts() {
	s.begin("addProducts", "func(x []float32, a, b *float32, aStride, bStride int, pairs [][2]int32)")
	x, left := base("x"), Load(Param("x").Len(), GP64())
	from := [2]reg.Register{Load(Param("a"), GP64()), Load(Param("b"), GP64())}
	strides := [2]reg.Register{Load(Param("aStride"), GP64()), Load(Param("bStride"), GP64())}
	Label("block")
	var acc []reg.VecVirtual
	for part := range block / s.lanes {
		acc = append(acc, s.load(Mem{Base: x, Disp: part * s.bytes()}))
	}
	pair, count := base("pairs"), Load(Param("pairs").Len(), GP64())
	Label("pair")
	var rows [2]Mem
	for i := range rows {
		offset := GP64()
		MOVLQSX(Mem{Base: pair, Disp: 4 * i}, offset)
		IMULQ(strides[i], offset)
		rows[i] = Mem{Base: from[i], Index: offset, Scale: 1}
	}
	for part, sum := range acc {
		VFMADD231PS(rows[1].Offset(part*s.bytes()), s.load(rows[0].Offset(part*s.bytes())), sum)
	}
	ADDQ(U8(8), pair)
	DECQ(count)
	JNZ(LabelRef("pair"))
	for part, sum := range acc {
		VMOVUPS(sum, Mem{Base: x, Disp: part * s.bytes()})
	}
	for _, p := range []reg.Register{x, from[0], from[1]} {
		ADDQ(U32(4*block), p)
	}
	SUBQ(U8(block), left)
	JG(LabelRef("block"))
	end()
}

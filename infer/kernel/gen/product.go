package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tileType is kernel.tile. The stubs spell it out, so the compiler proves that the two agree.
const tileType = `struct {
	rows, steps int
	x *byte
	xStride, xStep int
	w *byte
	wStep, wStrip int
	ahead uintptr
	aheadStep int
	out, add *float32
	outStride, addStride int
	bias, scale, sum, affine *float32
}`

// sums is the accumulators of a tile: some rows, each two vectors wide.
type sums [][2]reg.VecVirtual

// tileRows is the most rows whose accumulators fit in registers; kernel's tileShape repeats it.
func (s isa) tileRows(integer bool) int {
	switch {
	case s.wide():
		return 12
	case integer:
		return 5
	}
	return 6
}

func (s isa) sums(rows int) sums {
	acc := make(sums, rows)
	for r := range acc {
		acc[r] = [2]reg.VecVirtual{s.zero(), s.zero()}
	}
	return acc
}

// multiplyAdd loads its constants and returns the steps for acc += x * w.
func (s isa) multiplyAdd(integer bool) func(w, x, acc reg.VecVirtual) {
	if !integer {
		return func(w, x, acc reg.VecVirtual) { VFMADD231PS(w, x, acc) }
	}
	if s.wide() {
		return func(w, x, acc reg.VecVirtual) { VPDPBUSD(w, x, acc) }
	}
	ones := s.bits(0x00010001)
	return func(w, x, acc reg.VecVirtual) {
		t := s.vec()
		VPMADDUBSW(w, x, t)
		VPMADDWD(ones, t, t)
		VPADDD(t, acc, acc)
	}
}

// product writes one tile of a matrix product, with a separate loop for each number of rows.
// A step takes four bytes of each row of x, one float32 or four uint8, and 64 bytes of a strip.
func (s isa) product(integer bool) {
	name := "floatTile"
	if integer {
		name = "int8Tile"
	}
	s.begin(name, "func(t *"+tileType+")")
	t := Dereference(Param("t"))
	field := func(name string) reg.Register { return Load(t.Field(name), GP64()) }
	count := field("rows")
	for rows := s.tileRows(integer); rows > 0; rows-- {
		next := fmt.Sprint("under", rows)
		if rows > 1 {
			CMPQ(count, U8(uint8(rows)))
			JL(LabelRef(next))
		}
		s.prefetchOutput(rows, field)
		acc := s.sums(rows)
		s.accumulate(acc, integer, field)
		s.finish(acc, integer, field)
		end()
		if rows > 1 {
			Label(next)
		}
	}
}

// prefetchOutput asks for the lines that finish will write, which no hardware prefetcher foresees.
func (s isa) prefetchOutput(rows int, field func(string) reg.Register) {
	out, stride := field("out"), field("outStride")
	for range rows {
		for line := 0; line < 2*s.bytes(); line += 64 {
			PREFETCHT1(Mem{Base: out, Disp: line})
		}
		ADDQ(stride, out)
	}
}

func (s isa) accumulate(acc sums, integer bool, field func(string) reg.Register) {
	stride := field("xStride")
	x := []reg.Register{field("x")} // one pointer reaches three rows
	for r := 3; r < len(acc); r += 3 {
		p := GP64()
		LEAQ(Mem{Base: x[len(x)-1], Index: stride, Scale: 2}, p)
		ADDQ(stride, p)
		x = append(x, p)
	}
	w, step, steps := field("w"), field("wStep"), field("steps")
	ahead, aheadStep := field("ahead"), field("aheadStep")
	second := Mem{Base: w, Disp: s.bytes()}
	if s.wide() {
		second = Mem{Base: w, Index: field("wStrip"), Scale: 1}
	}
	multiplyAdd, xStep := s.multiplyAdd(integer), Op(U8(4))
	if !integer {
		xStep = field("xStep")
	}

	loop := fmt.Sprint("step", len(acc))
	Label(loop)
	left, right := s.load(Mem{Base: w}), s.load(second)
	PREFETCHT1(Mem{Base: ahead})
	for r, a := range acc {
		from := Mem{Base: x[r/3]}
		if r%3 > 0 {
			from.Index, from.Scale = stride, uint8(r%3)
		}
		v := s.splat(from)
		multiplyAdd(left, v, a[0])
		multiplyAdd(right, v, a[1])
	}
	for _, p := range x {
		ADDQ(xStep, p)
	}
	ADDQ(step, w)
	ADDQ(aheadStep, ahead)
	DECQ(steps)
	JNZ(LabelRef(loop))
}

// finish turns the sums into float32, adds the bias and the residual, and stores them.
func (s isa) finish(acc sums, integer bool, field func(string) reg.Register) {
	half := func(p reg.Register, h int) Mem { return Mem{Base: p, Disp: h * s.bytes()} }
	bias := field("bias")
	if integer {
		scale, sum, affine := field("scale"), field("sum"), field("affine")
		for r, a := range acc {
			step, offset := s.splat(Mem{Base: affine, Disp: 8 * r}), s.splat(Mem{Base: affine, Disp: 8*r + 4})
			for h, v := range a {
				shift := s.load(half(bias, h))
				VFMADD231PS(half(sum, h), offset, shift)
				VCVTDQ2PS(v, v)
				VMULPS(half(scale, h), v, v)
				VFMADD213PS(shift, step, v)
			}
		}
	} else {
		for _, a := range acc {
			VADDPS(half(bias, 0), a[0], a[0])
			VADDPS(half(bias, 1), a[1], a[1])
		}
	}

	store := fmt.Sprint("store", len(acc))
	stride, add := field("addStride"), field("add")
	TESTQ(add, add)
	JZ(LabelRef(store))
	for _, a := range acc {
		VADDPS(half(add, 0), a[0], a[0])
		VADDPS(half(add, 1), a[1], a[1])
		ADDQ(stride, add)
	}
	Label(store)
	out, stride := field("out"), field("outStride")
	for _, a := range acc {
		VMOVUPS(a[0], half(out, 0))
		VMOVUPS(a[1], half(out, 1))
		ADDQ(stride, out)
	}
}

// peak is the int8 tile's arithmetic with no memory access: the limit that benchmarks compare with.
func (s isa) peak() {
	s.begin("peak", "func(steps int)")
	steps := Load(Param("steps"), GP64())
	acc, multiplyAdd := s.sums(s.tileRows(true)), s.multiplyAdd(true)
	w, x := s.bits(0x1be7a533), s.bits(0x9c4d71c2)
	Label("step")
	for _, a := range acc {
		multiplyAdd(w, x, a[0])
		multiplyAdd(w, x, a[1])
	}
	DECQ(steps)
	JNZ(LabelRef("step"))
	end()
}

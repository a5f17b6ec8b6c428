package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// block is the number of elements that one turn of a row loop takes; kernel.Block repeats it.
const block = 32

// isa is a vector width, with the few steps that differ between widths.
type isa struct {
	name  string
	lanes int
}

// instruction is one of avo's vector instructions.
type instruction func(...Op)

func (s isa) wide() bool { return s.lanes == 16 }
func (s isa) bytes() int { return 4 * s.lanes }

func (s isa) begin(name, signature string) {
	TEXT(name+s.name, NOSPLIT, signature)
	Pragma("noescape")
}

func end() {
	VZEROUPPER()
	RET()
}

func (s isa) vec() reg.VecVirtual {
	if s.wide() {
		return ZMM()
	}
	return YMM()
}

func (s isa) load(m Mem) reg.VecVirtual {
	v := s.vec()
	VMOVUPS(m, v)
	return v
}

func (s isa) splat(from Op) reg.VecVirtual {
	v := s.vec()
	VBROADCASTSS(from, v)
	return v
}

func (s isa) zero() reg.VecVirtual {
	v := s.vec()
	VXORPS(v, v, v)
	return v
}

var constants = map[uint32]Mem{}

// bits fills a vector with a 32-bit pattern.
func (s isa) bits(b uint32) reg.VecVirtual {
	if _, ok := constants[b]; !ok {
		constants[b] = ConstData(fmt.Sprintf("c%08x", b), U32(b))
	}
	return s.splat(constants[b])
}

func (s isa) constant(f float32) reg.VecVirtual { return s.bits(math.Float32bits(f)) }

// argument fills a vector with a float32 parameter.
func (s isa) argument(name string) reg.VecVirtual { return s.splat(address(Param(name))) }

// address is that of a parameter or result. avo's own Load and Store would move it with an SSE
// instruction, which stalls some processors for a hundred cycles amid AVX.
func address(c gotypes.Component) Mem {
	b, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return b.Addr
}

func base(name string) reg.Register { return Load(Param(name).Base(), GP64()) }

// at addresses a slice's part within the current block.
type at func(base reg.Register) Mem

var loops int

// each runs body on every vector of the slice x; part numbers the vectors of one block.
func (s isa) each(body func(part int, at at)) {
	loops++
	label := fmt.Sprint("loop", loops)
	n, i := Load(Param("x").Len(), GP64()), GP64()
	XORQ(i, i)
	Label(label)
	for part := range block / s.lanes {
		body(part, func(base reg.Register) Mem {
			return Mem{Base: base, Index: i, Scale: 4, Disp: part * s.bytes()}
		})
	}
	ADDQ(U8(block), i)
	CMPQ(i, n)
	JL(LabelRef(label))
}

// partials makes one accumulator for each part of a block, so that their latencies overlap.
func (s isa) partials(start func() reg.VecVirtual) []reg.VecVirtual {
	acc := make([]reg.VecVirtual, block/s.lanes)
	for i := range acc {
		acc[i] = start()
	}
	return acc
}

// reduce folds all lanes of all accumulators, and leaves the result in every lane.
func (s isa) reduce(op instruction, acc []reg.VecVirtual) reg.VecVirtual {
	v, t := acc[0], s.vec()
	for _, a := range acc[1:] {
		op(a, v, v)
	}
	if s.wide() {
		VSHUFF32X4(U8(0x4e), v, v, t)
		op(t, v, v)
		VSHUFF32X4(U8(0xb1), v, v, t)
	} else {
		VPERM2F128(U8(1), v, v, t)
	}
	op(t, v, v)
	for _, swap := range []U8{0x4e, 0xb1} {
		VPERMILPS(swap, v, t)
		op(t, v, v)
	}
	return v
}

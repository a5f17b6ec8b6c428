package main

import (
	"fmt"
	"slices"
	"strings"
)

// tileFields are those of kernel.tile, eight bytes each. The kernels' tests fail if they disagree.
var tileFields = strings.Fields("rows steps x xStride xStep w wStep wStrip ahead aheadStep out add outStride addStride bias scale sum affine")

func field(name, register string) {
	emit("MOVD %d(R0), %s", 8*slices.Index(tileFields, name), register)
}

// A row's four vectors of sums start at four times its number, and the weights of a step are in V28 to V31.
const weights = 28

// product writes one tile, sixteen columns wide, with a separate loop for each number of rows. kernel's
// tileShape repeats the most.
func product(integer bool) {
	name, most := "floatTile", 6
	if integer {
		name, most = "int8Tile", 5
	}
	begin(name, "t *tile", "")
	fetch("t")
	for i, name := range []string{"rows", "steps", "xStride", "xStep", "w", "wStep"} {
		field(name, fmt.Sprint("R", 1+i))
	}
	field("x", "R10")
	for r := 1; r < most; r++ {
		emit("ADD R3, R%d, R%d", 9+r, 10+r)
	}
	for rows := most; rows > 0; rows-- {
		if rows > 1 {
			emit("CMP $%d, R1", rows)
			emit("BLT under%d", rows)
		}
		zero(0, 4*rows)
		if integer {
			integerSums(rows)
		} else {
			floatSums(rows)
		}
		finish(rows)
		if rows > 1 {
			label(fmt.Sprint("under", rows))
		}
	}
}

func sums(rows int, body func(row int, sum, column vec)) {
	for r := range rows {
		lanes(func(column vec) { body(r, vec(4*r)+column, column) })
	}
}

func nextWeights() { emit("VLD1.P (R5)(R6), %s", four(weights)) }

func floatSums(rows int) {
	label(fmt.Sprint("step", rows))
	nextWeights()
	sums(rows, func(r int, sum, column vec) {
		x := vec(24 + r%4)
		if column == 0 {
			emit("VLD1R.P (R%d)(R4), [V%d.S4]", 10+r, x)
		}
		fmla(sum, weights+column, x)
	})
	emit("SUBS $1, R2")
	emit("BGT step%d", rows)
}

// integerSums takes four steps at a time. The dot product wants both sides signed, so 128 is taken off
// each activation, and added to its row's offset.
func integerSums(rows int) {
	const x, step, offset, shift = 20, 24, 25, 27
	bits(shift, 0x80808080)
	label(fmt.Sprint("step", rows))
	for r := range rows {
		emit("VLD1.P 16(R%d), [V%d.B16]", 10+r, x+r)
		emit("VEOR V%d.B16, V%d.B16, V%[2]d.B16", shift, x+r)
	}
	for lane := range 4 {
		nextWeights()
		sums(rows, func(r int, sum, column vec) { sdot(sum, weights+column, vec(x+r), lane) })
	}
	emit("SUBS $4, R2")
	emit("BGT step%d", rows)

	const scales, totals = weights, x
	field("scale", "R2")
	load(scales, "R2")
	field("sum", "R2")
	load(totals, "R2")
	field("affine", "R2")
	constant(shift, 128)
	sums(rows, func(_ int, sum, column vec) {
		if column == 0 {
			emit("VLD2R.P 8(R2), [V%d.S4, V%d.S4]", step, offset)
			fmla(offset, step, shift)
		}
		scvtf(sum, sum)
		fmul(sum, sum, scales+column)
		fmul(sum, sum, step)
		fmla(sum, totals+column, offset)
	})
}

// finish adds the bias and the residual, and stores the rows.
func finish(rows int) {
	field("bias", "R2")
	load(weights, "R2")
	sums(rows, func(_ int, sum, column vec) { fadd(sum, sum, weights+column) })
	field("add", "R5")
	field("addStride", "R6")
	emit("CBZ R5, store%d", rows)
	sums(rows, func(_ int, sum, column vec) {
		if column == 0 {
			nextWeights()
		}
		fadd(sum, sum, weights+column)
	})
	label(fmt.Sprint("store", rows))
	field("out", "R5")
	field("outStride", "R6")
	for r := range rows {
		emit("VST1.P %s, (R5)(R6)", four(vec(4*r)))
	}
	emit("RET")
}

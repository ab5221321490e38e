package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// product emits a sparse product over one or more rows. Each entry prefetches
// the source row of the entry at the same place in ahead.
func (t target) product(weighted, distance bool) {
	name := "sum"
	if distance {
		name = "distance"
	}
	if weighted {
		name += "Weighted"
	}
	t.begin(name, "func(dst, src, own, diagonal, factors, weights *%[1]s, offsets *int64, columns, ahead *int32, rows, keep int, alpha %[1]s)")
	dst, src, own := argument("dst"), argument("src"), argument("own")
	diagonal, factors, offsets := argument("diagonal"), argument("factors"), argument("offsets")
	entries := entries{columns: argument("columns"), ahead: argument("ahead"), index: GP64()}
	if weighted {
		entries.weights = argument("weights")
	}
	rows, keep, alpha := argument("rows"), argument("keep"), t.spread("alpha")
	end := GP64()
	XORL(entries.index.As32(), entries.index.As32())

	Label("row")
	sums := t.zeros(t.parts())
	MOVQ(Mem{Base: offsets, Disp: 8}, end)
	SUBQ(Mem{Base: offsets}, end)
	JZ(LabelRef("summed"))
	ADDQ(entries.index, end)
	Label("entry")
	t.addEntry(sums, entries, src, own, distance)
	INCQ(entries.index)
	CMPQ(entries.index, end)
	JLT(LabelRef("entry"))
	Label("summed")

	unlessZero(diagonal, "augmented", func() {
		d := t.next(diagonal)
		t.eachPart(sums, own, func(sum reg.VecVirtual, at Mem) { t.fma(at, d, sum) })
	})
	t.scale(sums, factors, alpha)
	unlessZero(keep, "added", func() {
		t.eachPart(sums, dst, func(sum reg.VecVirtual, at Mem) { t.add(at, sum, sum) })
	})
	t.eachPart(sums, dst, func(sum reg.VecVirtual, at Mem) { VMOVUPS(sum, at) })
	ADDQ(U8(8), offsets)
	t.nextRow(rows, dst, own)
}

// entries are the registers that walk a sparse matrix.
type entries struct {
	columns, ahead, weights reg.Register
	index                   reg.GPVirtual
}

func (t target) addEntry(sums []reg.VecVirtual, e entries, src, own reg.Register, distance bool) {
	offset := GP64()
	rowOf := func(columns reg.Register) Mem {
		MOVL(Mem{Base: columns, Index: e.index, Scale: 4}, offset.As32())
		SHLQ(U8(uint8(bits.TrailingZeros(uint(t.rowBytes())))), offset)
		return Mem{Base: src, Index: offset, Scale: 1}
	}
	PREFETCHT1(rowOf(e.ahead))
	row, weight := rowOf(e.columns), t.register()
	if e.weights != nil {
		t.broadcast(Mem{Base: e.weights, Index: e.index, Scale: uint8(t.size)}, weight)
	}
	for part, sum := range sums {
		var term Op = row.Offset(part * t.vector)
		if distance {
			term = t.absoluteDifference(term, Mem{Base: own, Disp: part * t.vector})
		}
		if e.weights != nil {
			t.fma(term, weight, sum)
		} else {
			t.add(term, sum, sum)
		}
	}
}

// absoluteDifference shifts the sign bit out of a − b.
func (t target) absoluteDifference(a, b Op) Op {
	v := t.register()
	VMOVUPS(a, v)
	t.sub(b, v, v)
	left, right := VPSLLD, VPSRLD
	if t.size == 8 {
		left, right = VPSLLQ, VPSRLQ
	}
	left(U8(1), v, v)
	right(U8(1), v, v)
	return v
}

// scaleAdd emits dst = keep·dst + alpha·factors∘src, over one or more rows.
func (t target) scaleAdd() {
	t.begin("scaleAdd", "func(dst, src, factors *%[1]s, rows, keep int, alpha %[1]s)")
	dst, src, factors := argument("dst"), argument("src"), argument("factors")
	rows, keep, alpha := argument("rows"), argument("keep"), t.spread("alpha")
	Label("row")
	row := t.zeros(t.parts())
	t.eachPart(row, src, func(v reg.VecVirtual, at Mem) { VMOVUPS(at, v) })
	t.scale(row, factors, alpha)
	unlessZero(keep, "added", func() {
		t.eachPart(row, dst, func(v reg.VecVirtual, at Mem) { t.add(at, v, v) })
	})
	t.eachPart(row, dst, func(v reg.VecVirtual, at Mem) { VMOVUPS(v, at) })
	t.nextRow(rows, dst, src)
}

// scale multiplies a row by alpha, and by the next factor if there are factors.
func (t target) scale(row []reg.VecVirtual, factors reg.Register, alpha reg.VecVirtual) {
	unlessZero(factors, "scaled", func() {
		f := t.next(factors)
		for _, v := range row {
			t.mul(f, v, v)
		}
	})
	for _, v := range row {
		t.mul(alpha, v, v)
	}
}

// next spreads the number at a pointer over a register, and advances the pointer.
func (t target) next(pointer reg.Register) reg.VecVirtual {
	v := t.register()
	t.broadcast(Mem{Base: pointer}, v)
	ADDQ(U8(uint8(t.size)), pointer)
	return v
}

func (t target) eachPart(row []reg.VecVirtual, base reg.Register, emit func(reg.VecVirtual, Mem)) {
	for part, v := range row {
		emit(v, Mem{Base: base, Disp: part * t.vector})
	}
}

// nextRow advances the panels, and closes the loop labelled "row" and the function.
func (t target) nextRow(rows reg.Register, panels ...reg.Register) {
	for _, panel := range panels {
		ADDQ(U8(uint8(t.rowBytes())), panel)
	}
	DECQ(rows)
	JNZ(LabelRef("row"))
	finish()
}

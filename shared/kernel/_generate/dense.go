package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The dense kernels hold an 8 × 8 matrix M as a tile whose entry (k, j) is
// M[j ^ k&3][j ^ k&4]. A row then meets all of M in eight multiply-adds, after
// three cheap shuffles and one swap of its halves, with no broadcasts.

// gram emits tile = aᵀb, over an even, positive number of rows. It prefetches as much from ahead.
func (t target) gram() {
	t.begin("gram", "func(tile *[64]%[1]s, a, b, ahead *%[1]s, rows int)")
	tile, a, b, ahead := argument("tile"), argument("a"), argument("b"), argument("ahead")
	// A row in two registers would need 16 sums, so each half of a gets its own pass.
	for part := range t.parts() {
		sums := t.zeros(width)
		t.loop(fmt.Sprint("rows", part), ahead, func(at reg.Register) {
			left := t.shuffles(t.load(a, at, part))
			right := t.load(b, at, part)
			var swapped reg.VecVirtual
			if t.parts() == 2 {
				swapped = t.load(b, at, 1-part)
			} else {
				swapped = t.swapHalves(right)
			}
			for k, v := range left {
				t.fma(v, right, sums[k])
				t.fma(v, swapped, sums[k+4])
			}
		})
		for k, sum := range sums {
			t.storeSum(sum, t.tileRow(tile, k, part))
		}
	}
	finish()
}

// storeSum adds the two rows of a register that holds two.
func (t target) storeSum(sum reg.VecVirtual, to Mem) {
	if t.vector <= t.rowBytes() {
		VMOVUPS(sum, to)
		return
	}
	upper := YMM()
	VEXTRACTF32X8(U8(1), sum, upper)
	t.add(sum.AsY(), upper, upper)
	VMOVUPS(upper, to)
}

// mulAdd emits dst += src·tile, over an even, positive number of rows. It prefetches as much from ahead.
func (t target) mulAdd() {
	t.begin("mulAdd", "func(dst, src, ahead *%[1]s, tile *[64]%[1]s, rows int)")
	dst, src, ahead, tile := argument("dst"), argument("src"), argument("ahead"), argument("tile")
	coefficient := t.coefficients(tile)
	t.loop("rows", ahead, func(at reg.Register) {
		var straight, crossed []reg.VecVirtual
		for part := range t.parts() {
			same, other := t.load(dst, at, part), t.register()
			for k, v := range t.shuffles(t.load(src, at, part)) {
				t.fma(coefficient(k, part), v, same)
				if k == 0 {
					t.mul(coefficient(4, part), v, other)
				} else {
					t.fma(coefficient(k+4, part), v, other)
				}
			}
			straight, crossed = append(straight, same), append(crossed, other)
		}
		if t.parts() == 1 {
			crossed[0] = t.swapHalves(crossed[0])
		}
		for part, v := range straight {
			t.add(crossed[t.parts()-1-part], v, v)
			VMOVUPS(v, Mem{Base: dst, Index: at, Scale: 1, Disp: part * t.vector})
		}
	})
	finish()
}

// coefficients keeps a tile in registers where it fits.
func (t target) coefficients(tile reg.Register) func(k, part int) Op {
	if t.parts() == 2 {
		return func(k, part int) Op { return t.tileRow(tile, k, part) }
	}
	rows := make([]reg.VecVirtual, width)
	for k := range rows {
		rows[k] = t.register()
		if t.vector > t.rowBytes() {
			VBROADCASTF32X8(t.tileRow(tile, k, 0), rows[k])
		} else {
			VMOVUPS(t.tileRow(tile, k, 0), rows[k])
		}
	}
	return func(k, _ int) Op { return rows[k] }
}

func (t target) tileRow(tile reg.Register, k, part int) Mem {
	return Mem{Base: tile, Disp: k*t.rowBytes() + part*t.vector}
}

// loop emits body for each stride of the "rows" argument, giving it the byte offset.
func (t target) loop(label string, ahead reg.Register, body func(at reg.Register)) {
	at, end := GP64(), argument("rows")
	IMUL3Q(U32(uint32(t.rowBytes())), end, end)
	XORL(at.As32(), at.As32())
	Label(label)
	PREFETCHT1(Mem{Base: ahead, Index: at, Scale: 1})
	body(at)
	ADDQ(U8(uint8(t.stride())), at)
	CMPQ(at, end)
	JLT(LabelRef(label))
}

func (t target) load(panel, at reg.Register, part int) reg.VecVirtual {
	v := t.register()
	VMOVUPS(Mem{Base: panel, Index: at, Scale: 1, Disp: part * t.vector}, v)
	return v
}

// shuffles returns v with lane j taken from lane j ^ k, for k from 0 to 3.
func (t target) shuffles(v reg.VecVirtual) []reg.VecVirtual {
	all := []reg.VecVirtual{v}
	for _, order := range []uint8{0b10_11_00_01, 0b01_00_11_10, 0b00_01_10_11} {
		shuffled := t.register()
		t.permute(U8(order), v, shuffled)
		all = append(all, shuffled)
	}
	return all
}

// swapHalves returns v with lane j taken from lane j ^ 4.
func (t target) swapHalves(v reg.VecVirtual) reg.VecVirtual {
	swapped := t.register()
	switch {
	case t.vector == 32:
		VPERM2F128(U8(1), v, v, swapped)
	case t.size == 4:
		VSHUFF32X4(U8(0b10_11_00_01), v, v, swapped)
	default:
		VSHUFF64X2(U8(0b01_00_11_10), v, v, swapped)
	}
	return swapped
}

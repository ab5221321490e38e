// Command generate writes the kernel package's amd64 assembly.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// width is the numbers in a panel's row.
const width = 8

func main() {
	ConstraintExpr("!purego")
	for _, p := range []precision{single, double} {
		narrow, wide := target{p, 32, "AVX2"}, target{p, 64, "AVX512"}
		// Sparse products wait on memory, so wider registers gain them nothing.
		for _, weighted := range []bool{false, true} {
			narrow.product(weighted, false)
			narrow.product(weighted, true)
		}
		narrow.scaleAdd()
		for _, t := range []target{narrow, wide} {
			t.gram()
			t.mulAdd()
		}
	}
	Generate()
}

// precision holds the instructions that differ between float32 and float64.
type precision struct {
	size                          int
	add, sub, mul, fma, broadcast func(...Op)
	// permute reorders each group of four numbers.
	permute func(...Op)
}

var (
	single = precision{4, VADDPS, VSUBPS, VMULPS, VFMADD231PS, VBROADCASTSS, VPERMILPS}
	double = precision{8, VADDPD, VSUBPD, VMULPD, VFMADD231PD, VBROADCASTSD, VPERMPD}
)

// target is a precision on registers of one size.
type target struct {
	precision
	vector int // bytes in a register
	name   string
}

func (t target) rowBytes() int { return width * t.size }

// parts is the registers that one row takes.
func (t target) parts() int { return max(1, t.rowBytes()/t.vector) }

// stride is the bytes that one turn of a dense loop covers: one row, or two.
func (t target) stride() int { return max(t.rowBytes(), t.vector) }

func (t target) register() reg.VecVirtual {
	if t.vector == 64 {
		return ZMM()
	}
	return YMM()
}

func (t target) zeros(count int) []reg.VecVirtual {
	registers := make([]reg.VecVirtual, count)
	for i := range registers {
		registers[i] = t.register()
		VXORPS(registers[i], registers[i], registers[i])
	}
	return registers
}

// begin opens a function. In the signature, %[1]s stands for the number type.
func (t target) begin(name, signature string) {
	bits := 8 * t.size
	TEXT(fmt.Sprintf("%sF%d%s", name, bits, t.name), NOSPLIT, fmt.Sprintf(signature, fmt.Sprint("float", bits)))
	Pragma("noescape")
}

func finish() {
	VZEROUPPER()
	RET()
}

func argument(name string) reg.Register { return Load(Param(name), GP64()) }

// spread fills a register with a number argument.
func (t target) spread(name string) reg.VecVirtual {
	v := t.register()
	t.broadcast(Load(Param(name), XMM()), v)
	return v
}

// unlessZero emits body, skipped when a pointer or flag is zero.
func unlessZero(value reg.Register, label string, body func()) {
	TESTQ(value, value)
	JZ(LabelRef(label))
	body()
	Label(label)
}

//go:build !purego

package kernel

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// lookAhead is how many entries early a source row is prefetched. It covers
// memory's latency; at 64, a product over a million rows takes 1.7 times as long.
const lookAhead = 256

func accelerated[T Float]() []*Set[T] {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	var sets []*Set[T]
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
		sets = append(sets, pick[T](
			single.set("avx512", gramF32AVX512, mulAddF32AVX512),
			double.set("avx512", gramF64AVX512, mulAddF64AVX512)))
	}
	return append(sets, pick[T](
		single.set("avx2", gramF32AVX2, mulAddF32AVX2),
		double.set("avx2", gramF64AVX2, mulAddF64AVX2)))
}

func pick[T Float](single *Set[float32], double *Set[float64]) *Set[T] {
	if set, ok := any(single).(*Set[T]); ok {
		return set
	}
	return any(double).(*Set[T])
}

// sparseAssembly is the routines that every instruction set shares.
type sparseAssembly[T Float] struct {
	// products is indexed by distance, then by weighted.
	products [2][2]func(dst, src, own, diagonal, factors, weights *T, offsets *int64, columns, ahead *int32, rows, keep int, alpha T)
	scale    func(dst, src, factors *T, rows, keep int, alpha T)
}

var (
	single = sparseAssembly[float32]{scale: scaleAddF32AVX2}
	double = sparseAssembly[float64]{scale: scaleAddF64AVX2}
)

func init() {
	single.products[0][0], single.products[0][1] = sumF32AVX2, sumWeightedF32AVX2
	single.products[1][0], single.products[1][1] = distanceF32AVX2, distanceWeightedF32AVX2
	double.products[0][0], double.products[0][1] = sumF64AVX2, sumWeightedF64AVX2
	double.products[1][0], double.products[1][1] = distanceF64AVX2, distanceWeightedF64AVX2
}

// set wraps the assembly. Its dense routines take rows in pairs, so an odd one goes to the portable code.
func (a *sparseAssembly[T]) set(name string, gram func(tile *[64]T, a, b, ahead *T, rows int), mulAdd func(dst, src, ahead *T, tile *[64]T, rows int)) *Set[T] {
	return &Set[T]{
		Name:    name,
		product: a.product,
		scaleAdd: func(dst, src, factors []T, alpha T, keep bool) {
			a.scale(&dst[0], &src[0], data(factors), len(dst)/Width, bit(keep), alpha)
		},
		gram: func(total *Tile[float64], tile *Tile[T], left, right, next []T) {
			paired := len(left) &^ Width
			if paired > 0 {
				gram((*[64]T)(tile), &left[0], &right[0], &next[0], paired/Width)
				for k, sum := range tile {
					total[k] += float64(sum)
				}
			}
			if paired < len(left) {
				gramPortable(total, nil, left[paired:], right[paired:], nil)
			}
		},
		mulAdd: func(dst, src, next []T, tile *Tile[T]) {
			paired := len(dst) &^ Width
			if paired > 0 {
				mulAdd(&dst[0], &src[0], &next[0], (*[64]T)(tile), paired/Width)
			}
			if paired < len(dst) {
				mulAddPortable(dst[paired:], src[paired:], nil, tile)
			}
		},
	}
}

// product looks ahead only as far as the columns' memory goes: the last rows go without.
func (a *sparseAssembly[T]) product(p *Product[T]) {
	rows := len(p.Offsets) - 1
	early := rows
	for early > 0 && int(p.Offsets[early]-p.Offsets[0])+lookAhead >= cap(p.Columns) {
		early--
	}
	if early > 0 {
		a.run(p, early, p.Columns[lookAhead:cap(p.Columns)])
	}
	if early < rows {
		last := p.rows(early, rows)
		a.run(last, rows-early, last.Columns)
	}
}

func (a *sparseAssembly[T]) run(p *Product[T], rows int, ahead []int32) {
	a.products[bit(p.Distance)][bit(p.Weights != nil)](&p.Dst[0], data(p.Src), data(p.Own), data(p.Diagonal), data(p.Factors), data(p.Weights),
		&p.Offsets[0], data(p.Columns), data(ahead), rows, bit(p.Keep), p.Alpha)
}

// data is nil for a nil slice.
func data[T any](s []T) *T { return unsafe.SliceData(s) }

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

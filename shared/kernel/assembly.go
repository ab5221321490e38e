//go:build (amd64 || arm64) && !purego

package kernel

import "unsafe"

// lookAhead is how many entries early a source row is prefetched. It covers
// memory's latency; at 64, a product over a million rows takes 1.7 times as long.
const lookAhead = 256

type productRoutine[T Float] = func(dst, src, own, diagonal, factors, weights *T, offsets *int64, columns, ahead *int32, rows, keep int, alpha T)

// assembly is the routines of one precision and instruction set. Each takes one row or more.
type assembly[T Float] struct {
	products [4]productRoutine[T] // sums, then distances; each unweighted, then weighted
	scaleAdd func(dst, src, factors *T, rows, keep int, alpha T)
	gram     func(tile *[64]T, a, b, ahead *T, rows int)
	mulAdd   func(dst, src, ahead *T, tile *[64]T, rows int)
}

// ofPrecision returns those of the sets that work on T.
func ofPrecision[T Float](sets ...any) (matching []*Set[T]) {
	for _, set := range sets {
		if set, ok := set.(*Set[T]); ok {
			matching = append(matching, set)
		}
	}
	return matching
}

// set wraps the assembly. Its dense routines take rows in pairs, so an odd one goes to the portable code.
func (a assembly[T]) set(name string) *Set[T] {
	return &Set[T]{
		Name:    name,
		product: a.product,
		scaleAdd: func(dst, src, factors []T, alpha T, keep bool) {
			a.scaleAdd(&dst[0], &src[0], data(factors), len(dst)/Width, bit(keep), alpha)
		},
		gram: func(total *Tile[float64], tile *Tile[T], left, right, next []T) {
			paired := len(left) &^ Width
			if paired > 0 {
				a.gram((*[64]T)(tile), &left[0], &right[0], &next[0], paired/Width)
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
				a.mulAdd(&dst[0], &src[0], &next[0], (*[64]T)(tile), paired/Width)
			}
			if paired < len(dst) {
				mulAddPortable(dst[paired:], src[paired:], nil, tile)
			}
		},
	}
}

// product looks ahead only as far as the columns' memory goes: the last rows go without.
func (a *assembly[T]) product(p *Product[T]) {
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

func (a *assembly[T]) run(p *Product[T], rows int, ahead []int32) {
	a.products[2*bit(p.Distance)+bit(p.Weights != nil)](&p.Dst[0], data(p.Src), data(p.Own), data(p.Diagonal), data(p.Factors), data(p.Weights),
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

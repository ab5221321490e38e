package kernel

import (
	"os"
	"slices"
	"unsafe"
)

// Width is the columns in a panel.
const Width = 8

// Float is a precision.
type Float interface{ float32 | float64 }

// Set is the kernels for one precision and instruction set.
type Set[T Float] struct {
	Name string

	product  func(p *Product[T])
	scaleAdd func(dst, src, factors []T, alpha T, keep bool)
	gram     func(total *Tile[float64], scratch *Tile[T], a, b, next []T)
	mulAdd   func(dst, src, next []T, m *Tile[T])
}

// Available returns the sets that this processor can run, fastest first.
func Available[T Float]() []*Set[T] { return append(accelerated[T](), portable[T]()) }

// Best returns the fastest set, or the one that GRAPHFUSE_KERNEL names if it is available.
func Best[T Float]() *Set[T] {
	sets, wanted := Available[T](), os.Getenv("GRAPHFUSE_KERNEL")
	return sets[max(0, slices.IndexFunc(sets, func(s *Set[T]) bool { return s.Name == wanted }))]
}

// ScaleAdd sets row i of dst to alpha · factors[i] · src[i], added to what was
// there if keep is set. Nil factors are all 1.
func (s *Set[T]) ScaleAdd(dst, src, factors []T, alpha T, keep bool) {
	if len(dst) > 0 {
		s.scaleAdd(dst, src[:len(dst)], cut(factors, 0, len(dst)/Width), alpha, keep)
	}
}

// cut is s[lo:hi] for a slice that may be nil.
func cut[T any](s []T, lo, hi int) []T {
	if s == nil {
		return nil
	}
	return s[lo:hi]
}

func rowsIn[T Float](panel []T) [][Width]T {
	return unsafe.Slice((*[Width]T)(unsafe.Pointer(unsafe.SliceData(panel))), len(panel)/Width)
}

func row[T Float](panel []T, i int) *[Width]T { return (*[Width]T)(panel[i*Width : (i+1)*Width]) }

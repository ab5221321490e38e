package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

const sentinel = 12345

// guarded returns random numbers at an odd alignment, and fails the test if their neighbours change.
func guarded[T Float](t *testing.T, rng *rand.Rand, count int) []T {
	margin := 16 + rng.IntN(16)
	all := make([]T, count+2*margin)
	for i := range all {
		all[i] = sentinel
	}
	inner := all[margin : margin+count : margin+count]
	for i := range inner {
		inner[i] = T(rng.NormFloat64())
	}
	t.Cleanup(func() {
		for i := range margin {
			if all[i] != sentinel || all[len(all)-1-i] != sentinel {
				t.Fatal("a kernel wrote outside its destination")
			}
		}
	})
	return inner
}

func guardedPanels[T Float](t *testing.T, rng *rand.Rand, rows, count int) [][]T {
	panels := make([][]T, count)
	for p := range panels {
		panels[p] = guarded[T](t, rng, rows*Width)
	}
	return panels
}

func dense[T Float](panels ...[]T) *mat.Dense {
	m := mat.NewDense(len(panels[0])/Width, len(panels)*Width, nil)
	m.Apply(func(i, j int, _ float64) float64 { return float64(panels[j/Width][i*Width+j%Width]) }, m)
	return m
}

// agree allows a hundred roundings of the largest entry.
func agree[T Float](t *testing.T, got, want mat.Matrix) {
	t.Helper()
	epsilon := 0x1p-52
	if _, single := any(T(0)).(float32); single {
		epsilon = 0x1p-23
	}
	var difference mat.Dense
	difference.Sub(got, want)
	largest := func(m mat.Matrix) float64 { return max(mat.Max(m), -mat.Min(m)) }
	if off := largest(&difference); !(off <= 100*epsilon*largest(want)) {
		t.Fatalf("off by %g in entries up to %g", off, largest(want))
	}
}

func TestKernelsAgreeWithDenseAlgebra(t *testing.T) {
	t.Run("float32", testPrecision[float32])
	t.Run("float64", testPrecision[float64])
}

func testPrecision[T Float](t *testing.T) {
	for _, set := range Available[T]() {
		for _, rows := range []int{1, 2, 3, 37, 512, 513, 1031} {
			t.Run(fmt.Sprint(set.Name, "/", rows), func(t *testing.T) {
				rng := rand.New(rand.NewPCG(1, uint64(rows)))
				testGram(t, set, rng, rows)
				for _, keep := range []bool{false, true} {
					testCombine(t, set, rng, rows, keep)
					testScaleAdd(t, set, rng, rows, keep)
				}
				for options := range 32 {
					testProduct(t, set, rng, min(rows, 40), options)
				}
			})
		}
	}
}

func testGram[T Float](t *testing.T, set *Set[T], rng *rand.Rand, rows int) {
	left, right := guardedPanels[T](t, rng, rows, 3), guardedPanels[T](t, rng, rows, 2)
	got, want := mat.NewDense(24, 16, nil), new(mat.Dense)
	set.Gram(got.RawMatrix().Data, left, right)
	want.Mul(dense(left...).T(), dense(right...))
	agree[T](t, got, want)
}

func testCombine[T Float](t *testing.T, set *Set[T], rng *rand.Rand, rows int, keep bool) {
	src := guardedPanels[T](t, rng, rows, 3)
	m, want := mat.NewDense(24, 16, guarded[float64](t, rng, 24*16)), new(mat.Dense)
	want.Mul(dense(src...), m)
	if keep {
		want.Add(want, dense(src[:2]...))
	}
	set.Combine(src[:2], src, Tiles[T](m.RawMatrix().Data, 16), keep, nil)
	agree[T](t, dense(src[:2]...), want)
}

func testScaleAdd[T Float](t *testing.T, set *Set[T], rng *rand.Rand, rows int, keep bool) {
	dst, src, factors := guarded[T](t, rng, rows*Width), guarded[T](t, rng, rows*Width), guarded[T](t, rng, rows)
	want := dense(dst)
	want.Apply(func(i, j int, old float64) float64 {
		if !keep {
			old = 0
		}
		return old - 3*float64(factors[i])*float64(src[i*Width+j])
	}, want)
	set.ScaleAdd(dst, src, factors, -3, keep)
	agree[T](t, dense(dst), want)
}

// testProduct takes a product's five options from the bits of a number.
func testProduct[T Float](t *testing.T, set *Set[T], rng *rand.Rand, rows, options int) {
	const columns = 50
	optional := func(bit, count int) []T {
		if options>>bit&1 == 0 {
			return nil
		}
		return guarded[T](t, rng, count)
	}
	p := Product[T]{Offsets: []int64{77}, Alpha: 0.5, Keep: options&1 != 0, Distance: options&2 != 0}
	for range rows {
		for range []int{0, 1, 2, 7, 30, 2*longRow + 5}[rng.IntN(6)] {
			p.Columns = append(p.Columns, rng.Int32N(columns))
		}
		p.Offsets = append(p.Offsets, 77+int64(len(p.Columns)))
	}
	p.Columns = p.Columns[:len(p.Columns):len(p.Columns)]
	p.Weights, p.Diagonal, p.Factors = optional(2, len(p.Columns)), optional(3, rows), optional(4, rows)
	p.Dst, p.Own, p.Src = guarded[T](t, rng, rows*Width), guarded[T](t, rng, rows*Width), guarded[T](t, rng, columns*Width)

	want := dense(p.Dst)
	want.Apply(func(i, c int, old float64) float64 { return productEntry(&p, i, c, old) }, want)
	set.Product(&p)
	agree[T](t, dense(p.Dst), want)
}

func productEntry[T Float](p *Product[T], i, c int, old float64) float64 {
	at := func(s []T, k int, fallback float64) float64 {
		if s == nil {
			return fallback
		}
		return float64(s[k])
	}
	own := float64(p.Own[i*Width+c])
	sum := at(p.Diagonal, i, 0) * own
	for k := int(p.Offsets[i] - p.Offsets[0]); k < int(p.Offsets[i+1]-p.Offsets[0]); k++ {
		term := float64(p.Src[int(p.Columns[k])*Width+c])
		if p.Distance {
			term = math.Abs(term - own)
		}
		sum += at(p.Weights, k, 1) * term
	}
	if !p.Keep {
		old = 0
	}
	return old + float64(p.Alpha)*at(p.Factors, i, 1)*sum
}

func TestHubKeepsItsDigits(t *testing.T) {
	const degree = 3_000_000
	p := Product[float32]{Offsets: []int64{0, degree}, Columns: make([]int32, degree), Dst: make([]float32, Width), Src: make([]float32, Width), Alpha: 1}
	p.Src[0] = 0.1
	Best[float32]().Product(&p)
	if got := float64(p.Dst[0]) / degree; math.Abs(got/0.1-1) > 1e-5 {
		t.Fatalf("the mean of many 0.1 is %v", got)
	}
}

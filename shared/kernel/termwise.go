package kernel

import "math"

// Multiply multiplies panel dst by src, term by term.
func Multiply[T Float](dst, src []T) {
	for i := range len(dst) / Width {
		x, y := row(dst, i), row(src, i)
		x[0], x[1], x[2], x[3] = x[0]*y[0], x[1]*y[1], x[2]*y[2], x[3]*y[3]
		x[4], x[5], x[6], x[7] = x[4]*y[4], x[5]*y[5], x[6]*y[6], x[7]*y[7]
	}
}

// Fold sets row i of dst to the termwise product of the rows of src that row i
// of a sparse matrix lists, or with spread to their largest less their smallest.
// An empty row gives zeros.
func Fold[T Float](dst, src []T, offsets []int64, columns []int32, spread bool) {
	for i := range len(offsets) - 1 {
		members, out := columns[offsets[i]-offsets[0]:offsets[i+1]-offsets[0]], row(dst, i)
		switch {
		case len(members) == 0:
			clear(out[:])
		case spread:
			foldRange(out, src, members)
		default:
			foldProduct(out, src, members)
		}
	}
}

// foldProduct stops a float64 product from shrinking past 10⁻²⁹⁰, so that a caller can tell underflow from a true zero.
func foldProduct[T Float](out *[Width]T, src []T, members []int32) {
	const least = 1e-290
	product := [Width]float64{1, 1, 1, 1, 1, 1, 1, 1}
	for _, j := range members {
		for c, x := range row(src, int(j)) {
			next := product[c] * float64(x)
			if math.Abs(next) < least && x != 0 && product[c] != 0 {
				next = math.Copysign(least, next)
			}
			product[c] = next
		}
	}
	for c, x := range product {
		out[c] = T(x)
	}
}

func foldRange[T Float](out *[Width]T, src []T, members []int32) {
	least, most := *row(src, int(members[0])), *row(src, int(members[0]))
	for _, j := range members[1:] {
		for c, x := range row(src, int(j)) {
			least[c], most[c] = min(least[c], x), max(most[c], x)
		}
	}
	for c := range out {
		out[c] = most[c] - least[c]
	}
}

package kernel

func portable[T Float]() *Set[T] {
	return &Set[T]{"portable", productPortable[T], scaleAddPortable[T], gramPortable[T], mulAddPortable[T]}
}

// The loops keep named sums, because the compiler holds no array in registers.

func productPortable[T Float](p *Product[T]) {
	touched := 0
	for i := range len(p.Offsets) - 1 {
		from, to := int(p.Offsets[i]-p.Offsets[0]), int(p.Offsets[i+1]-p.Offsets[0])
		if to > touched {
			next := min(len(p.Columns), to+512)
			touch(p.Src, p.Columns[touched:next])
			touched = next
		}
		var sum [Width]T
		if p.Distance {
			sumDistances(&sum, p.Src, p.Columns[from:to], cut(p.Weights, from, to), row(p.Own, i))
		} else {
			sumRows(&sum, p.Src, p.Columns[from:to], cut(p.Weights, from, to))
		}
		p.finishRow(i, &sum)
	}
}

// touch stands in for prefetching: in so short a loop, the processor overlaps many cache misses.
//
//go:noinline
func touch[T Float](src []T, columns []int32) (sum T) {
	for _, j := range columns {
		sum += src[int(j)*Width]
	}
	return sum
}

func sumRows[T Float](sum *[Width]T, src []T, columns []int32, weights []T) {
	var s0, s1, s2, s3, s4, s5, s6, s7 T
	rows := rowsIn(src)
	for k, j := range columns {
		x, w := &rows[j], T(1)
		if weights != nil {
			w = weights[k]
		}
		s0, s1, s2, s3 = s0+w*x[0], s1+w*x[1], s2+w*x[2], s3+w*x[3]
		s4, s5, s6, s7 = s4+w*x[4], s5+w*x[5], s6+w*x[6], s7+w*x[7]
	}
	*sum = [Width]T{s0, s1, s2, s3, s4, s5, s6, s7}
}

func sumDistances[T Float](sum *[Width]T, src []T, columns []int32, weights []T, own *[Width]T) {
	for k, j := range columns {
		w := T(1)
		if weights != nil {
			w = weights[k]
		}
		for c, x := range row(src, int(j)) {
			sum[c] += w * max(x-own[c], own[c]-x)
		}
	}
}

func scaleAddPortable[T Float](dst, src, factors []T, alpha T, keep bool) {
	for i := range len(dst) / Width {
		scaleRow(row(dst, i), row(src, i), factors, i, alpha, keep)
	}
}

func scaleRow[T Float](dst, src *[Width]T, factors []T, i int, alpha T, keep bool) {
	if factors != nil {
		alpha *= factors[i]
	}
	if keep {
		for c := range dst {
			dst[c] += alpha * src[c]
		}
		return
	}
	for c := range dst {
		dst[c] = alpha * src[c]
	}
}

func gramPortable[T Float](total *Tile[float64], _ *Tile[T], a, b, _ []T) {
	left := rowsIn(a)
	right := rowsIn(b)[:len(left)]
	for i := range Width {
		for j := 0; j < Width; j += 4 {
			var s0, s1, s2, s3 T
			for r := range left {
				w, x := left[r][i], (*[4]T)(right[r][j&4:])
				s0, s1, s2, s3 = s0+w*x[0], s1+w*x[1], s2+w*x[2], s3+w*x[3]
			}
			for k, sum := range [4]T{s0, s1, s2, s3} {
				total[place(i, j+k)] += float64(sum)
			}
		}
	}
}

func mulAddPortable[T Float](dst, src, _ []T, tile *Tile[T]) {
	var m [Width][Width]T
	for i := range Width {
		for j := range Width {
			m[j][i] = tile[place(i, j)]
		}
	}
	for r := range len(dst) / Width {
		x, y := row(src, r), row(dst, r)
		x0, x1, x2, x3, x4, x5, x6, x7 := x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]
		for j := range m {
			c := &m[j]
			y[j] += (x0*c[0] + x1*c[1] + x2*c[2] + x3*c[3]) + (x4*c[4] + x5*c[5] + x6*c[6] + x7*c[7])
		}
	}
}

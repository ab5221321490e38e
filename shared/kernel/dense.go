package kernel

// chunk is the numbers that the dense kernels take from a panel at a time. It
// keeps the panel that they reuse in the first-level cache, and float32 sums short.
const chunk = 512 * Width

// Tile is an 8 × 8 matrix, in the order that the kernels read it.
type Tile[T Float] [Width * Width]T

// place returns where a tile keeps entry (i, j).
func place(i, j int) int { return (i^j)*Width + i&4 + j&3 }

// Tiles cuts a row-major matrix with the given columns into tiles, padded with
// zeros. The result's [q][p] holds rows 8p… and columns 8q….
func Tiles[T Float](matrix []float64, columns int) [][]Tile[T] {
	rows := len(matrix) / columns
	tiles := make([][]Tile[T], Panels(columns))
	for q := range tiles {
		tiles[q] = make([]Tile[T], Panels(rows))
	}
	for i := range rows {
		for j, value := range matrix[i*columns : (i+1)*columns] {
			tiles[j/Width][i/Width][place(i%Width, j%Width)] = T(value)
		}
	}
	return tiles
}

// Panels returns how many panels hold this many columns.
func Panels(columns int) int { return (columns + Width - 1) / Width }

// Gram adds leftᵀ·right to sum, a row-major matrix of 8·len(left) rows and
// 8·len(right) columns. Sums pass into float64 between chunks of rows.
func (s *Set[T]) Gram(sum []float64, left, right [][]T) {
	if len(left) == 0 || len(right) == 0 {
		return
	}
	totals, scratch := make([]Tile[float64], len(left)*len(right)), new(Tile[T])
	for lo, size := 0, len(right[0]); lo < size; lo += chunk {
		hi := min(size, lo+chunk)
		for q, b := range right {
			for p, a := range left {
				s.gram(&totals[p*len(right)+q], scratch, a[lo:hi], b[lo:hi], following(left, p, lo, hi))
			}
		}
	}
	for i := range len(left) * Width {
		for j := range len(right) * Width {
			sum[i*len(right)*Width+j] += totals[i/Width*len(right)+j/Width][place(i%Width, j%Width)]
		}
	}
}

// Combine sets dst to src·M, added to what was there if keep is set, where
// tiles is M from [Tiles]. Any dst may also be a src. Zero tiles cost nothing.
// Scratch is grown as needed and returned, for the next call.
func (s *Set[T]) Combine(dst, src [][]T, tiles [][]Tile[T], keep bool, scratch []T) []T {
	if len(dst) == 0 {
		return scratch
	}
	size := len(dst[0])
	span := min(size, chunk)
	if len(scratch) < len(dst)*span {
		scratch = make([]T, len(dst)*span)
	}
	for lo := 0; lo < size; lo += chunk {
		hi := min(size, lo+chunk)
		for q := range dst {
			sum := scratch[q*span:][:hi-lo]
			if keep {
				copy(sum, dst[q][lo:hi])
			} else {
				clear(sum)
			}
			for p := range src {
				if tile := &tiles[q][p]; *tile != (Tile[T]{}) {
					s.mulAdd(sum, src[p][lo:hi], following(src, p, lo, hi), tile)
				}
			}
		}
		for q := range dst {
			copy(dst[q][lo:hi], scratch[q*span:])
		}
	}
	return scratch
}

// following returns the chunk that is read after panels[p][lo:hi], to prefetch.
func following[T Float](panels [][]T, p, lo, hi int) []T {
	switch {
	case p+1 < len(panels):
		return panels[p+1][lo:]
	case hi < len(panels[0]):
		return panels[0][hi:]
	}
	return panels[p][lo:]
}

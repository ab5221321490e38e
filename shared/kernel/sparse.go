package kernel

const (
	// longRow is the most entries that are summed in the panel's own precision.
	longRow = 1024
	// mostRows bounds one call of the assembly, which the scheduler cannot interrupt.
	mostRows = 4096
)

// Product describes, for each row i of a sparse matrix S,
//
//	Dst[i] = Alpha · Factors[i] · (Σ_j S[i][j] · Src[j] + Diagonal[i] · Own[i])
//
// Nil Weights and Factors are all 1, and a nil Diagonal is all 0.
type Product[T Float] struct {
	Offsets []int64 // row i is entries Offsets[i]−Offsets[0] up to Offsets[i+1]−Offsets[0]
	Columns []int32
	Weights []T

	Dst, Src, Own     []T // panels
	Diagonal, Factors []T // a number per row
	Alpha             T

	Keep     bool // add to Dst
	Distance bool // sum |Src[j] − Own[i]| in place of Src[j]
}

// Product computes p.
func (s *Set[T]) Product(p *Product[T]) {
	done, rows := 0, len(p.Offsets)-1
	for i := range rows {
		if p.Offsets[i+1]-p.Offsets[i] > longRow {
			s.shortRows(p.rows(done, i))
			s.longRow(p.rows(i, i+1))
			done = i + 1
		} else if i-done == mostRows {
			s.shortRows(p.rows(done, i))
			done = i
		}
	}
	s.shortRows(p.rows(done, rows))
}

func (s *Set[T]) shortRows(p *Product[T]) {
	if len(p.Dst) > 0 {
		s.product(p)
	}
}

// longRow sums a hub's row in pieces, adding them in float64.
func (s *Set[T]) longRow(p *Product[T]) {
	var total [Width]float64
	var sum [Width]T
	piece := Product[T]{Offsets: []int64{0, 0}, Dst: sum[:], Src: p.Src, Own: p.Own, Alpha: 1, Distance: p.Distance}
	for lo := 0; lo < len(p.Columns); lo += longRow / 4 {
		hi := min(len(p.Columns), lo+longRow/4)
		piece.Offsets[1], piece.Columns, piece.Weights = int64(hi-lo), p.Columns[lo:hi], cut(p.Weights, lo, hi)
		s.product(&piece)
		for c := range total {
			total[c] += float64(sum[c])
		}
	}
	for c := range total {
		sum[c] = T(total[c])
	}
	p.finishRow(0, &sum)
}

// rows returns the part of p that computes rows lo to hi−1.
func (p *Product[T]) rows(lo, hi int) *Product[T] {
	part := *p
	from, to := int(p.Offsets[lo]-p.Offsets[0]), int(p.Offsets[hi]-p.Offsets[0])
	part.Offsets, part.Columns, part.Weights = p.Offsets[lo:hi+1], p.Columns[from:to], cut(p.Weights, from, to)
	part.Dst, part.Own = p.Dst[lo*Width:hi*Width], cut(p.Own, lo*Width, hi*Width)
	part.Diagonal, part.Factors = cut(p.Diagonal, lo, hi), cut(p.Factors, lo, hi)
	return &part
}

// finishRow applies everything outside the sum over j.
func (p *Product[T]) finishRow(i int, sum *[Width]T) {
	if p.Diagonal != nil {
		for c, own := range row(p.Own, i) {
			sum[c] += p.Diagonal[i] * own
		}
	}
	scaleRow(row(p.Dst, i), sum, p.Factors, i, p.Alpha, p.Keep)
}

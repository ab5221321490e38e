package graph

import "github.com/graphfuse/graphfuse/shared/raw"

// Matrix is a sparse matrix that is read by ranges of rows, so that it need
// not be in memory. Its methods are safe to call from several goroutines.
type Matrix interface {
	Dims() (rows, columns int)
	// Weighted is false when every entry is 1.
	Weighted() bool
	// Start returns how many entries come before a row. Start(rows) counts them all.
	Start(row int) int64
	// Rows returns rows lo to hi−1. The caller must not change them.
	Rows(lo, hi int) (*CSR, error)
}

// CSR is a [Matrix] in memory. Each row's columns ascend and do not repeat,
// and no weight is zero.
type CSR struct {
	Width   int              // columns of the matrix
	Offsets raw.Slice[int64] // row i is entries Offsets[i]−Offsets[0] up to Offsets[i+1]−Offsets[0]
	Columns raw.Slice[int32]
	Weights raw.Slice[float64] // nil when every entry is 1
}

// Dims returns the shape.
func (m *CSR) Dims() (rows, columns int) { return len(m.Offsets) - 1, m.Width }

// Weighted reports whether weights are stored.
func (m *CSR) Weighted() bool { return m.Weights != nil }

// Start returns how many entries come before a row.
func (m *CSR) Start(row int) int64 { return m.Offsets[row] - m.Offsets[0] }

// Rows returns rows lo to hi−1, sharing their memory.
func (m *CSR) Rows(lo, hi int) (*CSR, error) {
	part := &CSR{Width: m.Width, Offsets: m.Offsets[lo : hi+1]}
	part.Columns, part.Weights = m.entries(lo, hi)
	return part, nil
}

// Row returns one row's columns, and its weights or nil.
func (m *CSR) Row(i int) (columns []int32, weights []float64) { return m.entries(i, i+1) }

func (m *CSR) entries(lo, hi int) (columns []int32, weights []float64) {
	from, to := m.Start(lo), m.Start(hi)
	if m.Weights != nil {
		weights = m.Weights[from:to]
	}
	return m.Columns[from:to], weights
}

// Weight returns weights[k], or 1 for the nil weights of an unweighted row.
func Weight(weights []float64, k int) float64 {
	if weights == nil {
		return 1
	}
	return weights[k]
}

// Entries returns how many entries m stores.
func Entries(m Matrix) int64 {
	rows, _ := m.Dims()
	return m.Start(rows)
}

// Whole returns all of m in memory.
func Whole(m Matrix) (*CSR, error) {
	rows, _ := m.Dims()
	return m.Rows(0, rows)
}

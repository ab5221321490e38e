package graph

import (
	"errors"
	"math"

	"github.com/graphfuse/graphfuse/shared/raw"
)

// draft is a matrix that bands are being copied into, from several goroutines.
type draft struct {
	census
	summed bool // a pair listed both ways keeps the sum of both, and not their mean
	csr    CSR
	disk   *diskMatrix // if set, it has the columns and weights
}

func (m *draft) allocate(s *Space, rows, columns int) {
	m.csr = CSR{Width: columns, Offsets: Large[int64](rows + 1)}
	if s.rows != nil {
		m.disk = &diskMatrix{file: s.rows, columnsAt: s.rows.reserve(4 * m.entries), weightsAt: -1}
		if m.weighted {
			m.disk.weightsAt = s.rows.reserve(8 * m.entries)
		}
		return
	}
	m.csr.Columns = Large[int32](int(m.entries))
	if m.weighted {
		m.csr.Weights = Large[float64](int(m.entries))
	}
}

// fill stores merged words as the entries from at on.
func (m *draft) fill(words []uint64, stride, base int, at int64, w *workbench) error {
	n := len(words) / stride
	columns, weights := m.destination(at, n, w)
	ends := m.csr.Offsets[base+1:]
	for k := range columns {
		word := words[k*stride]
		columns[k] = columnOf(word)
		ends[rowOf(word)] = at + int64(k) + 1
	}
	for k := range weights {
		weights[k] = math.Float64frombits(words[2*k+1])
		if words[2*k]&flag != 0 && !m.summed {
			weights[k] /= 2
		}
	}
	if m.disk == nil {
		return nil
	}
	return m.disk.transfer(m.disk.file.write, at, columns, weights)
}

func (m *draft) destination(at int64, n int, w *workbench) (columns []int32, weights []float64) {
	allColumns, allWeights := m.csr.Columns, m.csr.Weights
	if m.disk != nil {
		w.columns, w.weights = roomFor(w.columns[:0], n), roomFor(w.weights[:0], n)
		allColumns, allWeights, at = w.columns, w.weights, 0
	}
	if m.weighted {
		weights = allWeights[at : at+int64(n)]
	}
	return allColumns[at : at+int64(n)], weights
}

func (m *draft) finish() Matrix {
	var end int64
	for i, offset := range m.csr.Offsets { // an empty row ends where the one before it does
		end = max(end, offset)
		m.csr.Offsets[i] = end
	}
	csr := m.csr
	if m.disk == nil {
		return &csr
	}
	m.disk.outline = csr
	return m.disk
}

// diskMatrix is a [Matrix] whose entries are in a file.
type diskMatrix struct {
	outline              CSR // without entries
	file                 *scratchFile
	columnsAt, weightsAt int64 // weightsAt is −1 without weights
}

func (m *diskMatrix) Dims() (rows, columns int) { return m.outline.Dims() }
func (m *diskMatrix) Weighted() bool            { return m.weightsAt >= 0 }
func (m *diskMatrix) Start(row int) int64       { return m.outline.Start(row) }

func (m *diskMatrix) Rows(lo, hi int) (*CSR, error) {
	n := int(m.Start(hi) - m.Start(lo))
	part := &CSR{Width: m.outline.Width, Offsets: m.outline.Offsets[lo : hi+1], Columns: make([]int32, n)}
	if m.Weighted() {
		part.Weights = make([]float64, n)
	}
	return part, m.transfer(m.file.read, m.Start(lo), part.Columns, part.Weights)
}

func (m *diskMatrix) transfer(move func([]byte, int64) error, at int64, columns []int32, weights []float64) error {
	err := move(raw.Bytes(columns), m.columnsAt+4*at)
	if m.Weighted() {
		err = errors.Join(err, move(raw.Bytes(weights), m.weightsAt+8*at))
	}
	return err
}

// Grow adds empty rows and columns to a matrix that a [Builder] made, up to the given shape.
func Grow(m Matrix, rows, columns int) {
	csr, ok := m.(*CSR)
	if !ok {
		csr = &m.(*diskMatrix).outline
	}
	csr.Width = columns
	if old := csr.Offsets; len(old) <= rows {
		csr.Offsets = Large[int64](rows + 1)
		for i := copy(csr.Offsets, old); i <= rows; i++ {
			csr.Offsets[i] = old[len(old)-1]
		}
	}
}

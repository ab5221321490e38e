package method

import (
	"context"
	"math"
	"slices"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/parallel"
)

// sums describes a sparse matrix's rows.
type sums struct {
	absolute, signed []float64
	largest          float64 // entry, in size
}

func rowSums(ctx context.Context, m graph.Matrix) (*sums, error) {
	rows, _ := m.Dims()
	s := &sums{absolute: make([]float64, rows)}
	if !m.Weighted() {
		for i, start := 0, int64(0); i < rows; i++ {
			end := m.Start(i + 1)
			s.absolute[i], start = float64(end-start), end
		}
		s.signed, s.largest = s.absolute, float64(min(1, graph.Entries(m)))
		return s, nil
	}
	s.signed = make([]float64, rows)
	largest := make([]float64, parallel.Threads(ctx))
	err := eachBand(ctx, m, func(thread, first int, band *graph.CSR) {
		most := largest[thread]
		for i := range len(band.Offsets) - 1 {
			_, weights := band.Row(i)
			var absolute, signed float64
			for _, w := range weights {
				size := math.Abs(w)
				absolute, signed = absolute+size, signed+w
				if size > most {
					most = size
				}
			}
			s.absolute[first+i], s.signed[first+i] = absolute, signed
		}
		largest[thread] = most
	})
	s.largest = slices.Max(largest)
	return s, err
}

// bandRows is how many rows of a matrix that may be on disk are read at a time.
const bandRows = 1 << 13

// eachBand visits all of a matrix's rows, on several threads.
func eachBand(ctx context.Context, m graph.Matrix, visit func(thread, first int, band *graph.CSR)) error {
	rows, _ := m.Dims()
	return parallel.Ranges(ctx, rows, bandRows, func(thread, lo, hi int) error {
		band, err := m.Rows(lo, hi)
		if err == nil {
			visit(thread, lo, band)
		}
		return err
	})
}

// eachRow visits every row on several threads.
func eachRow(ctx context.Context, m graph.Matrix, visit func(row int, columns []int32, weights []float64)) error {
	return eachBand(ctx, m, func(_, first int, band *graph.CSR) {
		for i := range len(band.Offsets) - 1 {
			columns, weights := band.Row(i)
			visit(first+i, columns, weights)
		}
	})
}

// eachEntry visits every entry in order, on one thread.
func eachEntry(ctx context.Context, m graph.Matrix, visit func(row, column int32, weight float64)) error {
	return eachRow(parallel.WithThreads(ctx, 1), m, func(row int, columns []int32, weights []float64) {
		for k, column := range columns {
			visit(int32(row), column, graph.Weight(weights, k))
		}
	})
}

// entries collects a matrix.
type entries struct {
	rows, columns []int32
	weights       []float64
}

func (e *entries) add(row, column int32, weight float64) {
	e.rows, e.columns, e.weights = append(e.rows, row), append(e.columns, column), append(e.weights, weight)
}

// matrices returns the matrix and its transpose.
func (e *entries) matrices(rows, columns int) (forward, backward *graph.CSR) {
	return graph.FromEntries(rows, columns, e.rows, e.columns, e.weights), graph.FromEntries(columns, rows, e.columns, e.rows, e.weights)
}

// reweighted is a matrix with a function applied to its weights, or with none left if that is nil.
type reweighted struct {
	graph.Matrix
	change func(weight float64) float64
}

func (m *reweighted) Weighted() bool { return m.change != nil }

func (m *reweighted) Rows(lo, hi int) (*graph.CSR, error) {
	rows, err := m.Matrix.Rows(lo, hi)
	if err != nil {
		return nil, err
	}
	changed := &graph.CSR{Width: rows.Width, Offsets: rows.Offsets, Columns: rows.Columns}
	if m.change != nil {
		changed.Weights = make([]float64, len(rows.Columns))
		for k := range changed.Weights {
			changed.Weights[k] = m.change(graph.Weight(rows.Weights, k))
		}
	}
	return changed, nil
}

package tall

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/kernel"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/result"
)

// Chunk is the rows that one thread takes at a time.
const Chunk = 2048

const width = kernel.Width

// Matrix has N rows and D columns. It is a [result.Rows].
type Matrix struct {
	N, D   int
	panels [][]float32 // the last is padded with zeros
}

// New returns a matrix of zeros.
func New(n, d int) *Matrix {
	m := &Matrix{N: n, D: d, panels: make([][]float32, kernel.Panels(d))}
	for p := range m.panels {
		m.panels[p] = graph.Large[float32](n * width)
	}
	return m
}

// Gather copies rows from wherever they live.
func Gather(ctx context.Context, rows result.Rows) (*Matrix, error) {
	if m, ok := rows.(*Matrix); ok {
		return m, nil
	}
	m := New(rows.Dims())
	buffers := make([][]float64, parallel.Threads(ctx))
	return m, parallel.Ranges(ctx, m.N, Chunk, func(thread, lo, hi int) error {
		if buffers[thread] == nil {
			buffers[thread] = make([]float64, min(m.N, Chunk)*m.D)
		}
		buffer := buffers[thread][:(hi-lo)*m.D]
		err := rows.Read(ctx, lo, hi, buffer)
		for i := lo; i < hi; i++ {
			m.SetRow(i, buffer[(i-lo)*m.D:][:m.D])
		}
		return err
	})
}

// Dims returns the shape.
func (m *Matrix) Dims() (rows, columns int) { return m.N, m.D }

// Read fills into with rows lo to hi−1.
func (m *Matrix) Read(_ context.Context, lo, hi int, into []float64) error {
	for i := lo; i < hi; i++ {
		m.Row(i, into[(i-lo)*m.D:][:m.D])
	}
	return nil
}

// At returns one entry.
func (m *Matrix) At(i, j int) float64 { return float64(m.panels[j/width][i*width+j%width]) }

// Row fills into with the first len(into) entries of row i, and returns it.
func (m *Matrix) Row(i int, into []float64) []float64 {
	for lo := 0; lo < len(into); lo += width {
		part := into[lo:min(len(into), lo+width)]
		for c, value := range m.panels[lo/width][i*width:][:len(part)] {
			part[c] = float64(value)
		}
	}
	return into
}

// SetRow sets the first len(values) entries of row i.
func (m *Matrix) SetRow(i int, values []float64) {
	for lo := 0; lo < len(values); lo += width {
		part := values[lo:min(len(values), lo+width)]
		row := m.panels[lo/width][i*width:][:len(part)]
		for c, value := range part {
			row[c] = float32(value)
		}
	}
}

// Slice returns rows lo to hi−1, sharing their memory.
func (m *Matrix) Slice(lo, hi int) *Matrix {
	part := &Matrix{N: hi - lo, D: m.D, panels: make([][]float32, len(m.panels))}
	for p, panel := range m.panels {
		part.panels[p] = panel[lo*width : hi*width]
	}
	return part
}

// Pick returns a copy of the given rows.
func (m *Matrix) Pick(rows []int32) *Matrix {
	picked := New(len(rows), m.D)
	for p, panel := range m.panels {
		for k, i := range rows {
			*(*[width]float32)(picked.panels[p][k*width:]) = [width]float32(panel[int(i)*width:])
		}
	}
	return picked
}

// Map returns a matrix of d columns whose row i is what fill writes from row i of m.
func (m *Matrix) Map(d int, fill func(i int, from, to []float64)) *Matrix {
	mapped := New(m.N, d)
	from, to := make([]float64, m.D), make([]float64, d)
	for i := range m.N {
		fill(i, m.Row(i, from), to)
		mapped.SetRow(i, to)
	}
	return mapped
}

// Leading returns the first d columns, which may be m itself.
func (m *Matrix) Leading(d int) *Matrix {
	if d >= m.D {
		return m
	}
	return m.Map(d, func(_ int, from, to []float64) { copy(to, from) })
}

// Unit scales a vector to length 1, unless it is zero, and returns the length that it had.
func Unit(vector []float64) float64 {
	length := math.Sqrt(floats.Dot(vector, vector))
	if length > 0 {
		floats.Scale(1/length, vector)
	}
	return length
}

// Softmax turns log-weights into probabilities, and returns the log of the weights' sum.
func Softmax(row []float64) float64 {
	const negligible = -20 // also keeps float32 products clear of slow subnormal numbers
	top, sum := floats.Max(row), 0.0
	for c, value := range row {
		row[c] = 0
		if value-top > negligible {
			row[c] = math.Exp(value - top)
			sum += row[c]
		}
	}
	floats.Scale(1/sum, row)
	return top + math.Log(sum)
}

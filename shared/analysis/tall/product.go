package tall

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/kernel"
	"github.com/graphfuse/graphfuse/shared/parallel"
)

var kernels = kernel.Best[float32]()

// Factor is a small matrix, ready to multiply tall ones from the right.
type Factor struct {
	columns int
	tiles   [][]kernel.Tile[float32]
}

// NewFactor prepares a small matrix.
func NewFactor(small mat.Matrix) Factor {
	_, columns := small.Dims()
	return Factor{columns, kernel.Tiles[float32](mat.DenseCopyOf(small).RawMatrix().Data, columns)}
}

// Times returns m·f.
func (m *Matrix) Times(f Factor) *Matrix { return m.TimesInto(New(m.N, f.columns), f) }

// TimesInto writes m·f over product, which may be m, and returns it.
func (m *Matrix) TimesInto(product *Matrix, f Factor) *Matrix {
	kernels.Combine(product.panels, m.panels, f.tiles, false, nil)
	return product
}

// Gram returns aᵀ·b.
func Gram(a, b *Matrix) *mat.Dense {
	padded := mat.NewDense(len(a.panels)*width, len(b.panels)*width, nil)
	kernels.Gram(padded.RawMatrix().Data, a.panels, b.panels)
	return mat.DenseCopyOf(padded.Slice(0, a.D, 0, b.D))
}

// Energy returns the sum of the squared entries.
func (m *Matrix) Energy() (energy float64) {
	for _, panel := range m.panels {
		one := &Matrix{N: m.N, D: width, panels: [][]float32{panel}}
		energy += mat.Trace(Gram(one, one))
	}
	return energy
}

// Axes returns the eigenvalues of mᵀ·m, descending, and its eigenvectors as columns.
func Axes(m *Matrix) (energies []float64, axes *mat.Dense) {
	var svd mat.SVD
	axes = new(mat.Dense)
	svd.Factorize(Gram(m, m), mat.SVDThinU)
	svd.UTo(axes)
	return svd.Values(nil), axes
}

// NeighbourSums returns P·diag(factors)·m, where P has a 1 wherever a has an entry.
func NeighbourSums(ctx context.Context, a *graph.CSR, m *Matrix, factors []float32) (*Matrix, error) {
	rows, _ := a.Dims()
	sums, scaled := New(rows, m.D), New(m.N, width).panels[0]
	for p, panel := range m.panels {
		kernels.ScaleAdd(scaled, panel, factors, 1, false)
		err := parallel.Ranges(ctx, rows, Chunk, func(_, lo, hi int) error {
			part, err := a.Rows(lo, hi)
			kernels.Product(&kernel.Product[float32]{
				Offsets: part.Offsets, Columns: part.Columns, Src: scaled, Dst: sums.panels[p][lo*width : hi*width], Alpha: 1,
			})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return sums, nil
}

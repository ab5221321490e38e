package eigen

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// pair is a Ritz pair.
type pair struct {
	value    float64   // the eigenvalue of A
	filtered float64   // the eigenvalue of H
	residual float64   // about ‖A·u − value·u‖
	reach    float64   // the largest size that an eigenvalue near it may have
	y        []float64 // u = V·y
}

// ritz returns the basis's Ritz pairs, most wanted first. Of λ and −λ, the positive one leads.
func (s *solver) ritz() []pair {
	var live []int
	for i, alive := range s.Live[:len(s.Projected)] {
		if alive {
			live = append(live, i)
		}
	}
	if len(live) == 0 {
		return nil
	}
	h := mat.NewSymDense(len(live), nil)
	for j, column := range live {
		for i, row := range live[:j+1] {
			h.SetSym(i, j, s.Projected[column][row])
		}
	}
	values, vectors := decompose(h)
	pairs := make([]pair, len(live))
	for k, value := range values {
		y := make([]float64, len(s.Projected))
		for i, row := range live {
			y[row] = vectors.At(i, k)
		}
		var outside [width]float64
		for i := range outside {
			outside[i] = floats.Dot(s.coupling.RawRowView(i), y[len(y)-width:])
		}
		pairs[k] = s.Filter.pair(value, floats.Norm(outside[:], 2), s.problem.Kind)
		pairs[k].y = y
	}
	rank := func(p pair) float64 { return s.problem.Kind.size(p.value + s.tie()*math.Abs(p.value)/2) }
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(rank(b), rank(a)) })
	return pairs
}

// coordinates returns the matrix whose columns are the pairs' y.
func coordinates(pairs []pair) *mat.Dense {
	m := mat.NewDense(len(pairs[0].y), len(pairs), nil)
	for k, p := range pairs {
		m.SetCol(k, p.y)
	}
	return m
}

// decompose returns eigenvalues in ascending order, and eigenvectors as columns.
// A matrix that has overflowed gives NaN.
func decompose(m *mat.SymDense) ([]float64, *mat.Dense) {
	var factors mat.EigenSym
	n := m.SymmetricDim()
	vectors := mat.NewDense(n, n, nil)
	if total := floats.Sum(m.RawSymmetric().Data); math.IsNaN(total-total) || !factors.Factorize(m, true) {
		return slices.Repeat([]float64{math.NaN()}, n), vectors
	}
	factors.VectorsTo(vectors)
	return factors.Values(nil), vectors
}

package mixture

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/analysis/tall"
)

// Form is the shape of the groups' covariance.
type Form string

const (
	spherical Form = "spherical"
	diagonal  Form = "diagonal"
	full      Form = "full"
)

// terms returns how many monomials a point in d dimensions has, which is also one group's parameters.
func (f Form) terms(d int) int {
	return 1 + d + map[Form]int{spherical: 1, diagonal: d, full: d * (d + 1) / 2}[f]
}

// monomials returns rows of 1, x, and then ‖x‖², every xᵢ² or every xᵢxⱼ with i ≤ j.
func (f Form) monomials(x *tall.Matrix) *tall.Matrix {
	return x.Map(f.terms(x.D), func(_ int, point, row []float64) {
		row[0] = 1
		squares := row[1+copy(row[1:], point):]
		switch f {
		case spherical:
			squares[0] = floats.Dot(point, point)
		case diagonal:
			floats.MulTo(squares, point, point)
		case full:
			for i, value := range point {
				floats.ScaleTo(squares[:len(point)-i], value, point[i:])
				squares = squares[len(point)-i:]
			}
		}
	})
}

// logDensity turns the sums of a group's monomials into the coefficients of
// its log-density plus the log of its size, in place. Its covariance is drawn
// towards typical·I, so that a few equal points cannot be a group of no width.
func (f Form) logDensity(row []float64, d int, typical float64) {
	const floorShare = 0.1
	size := row[0] + 1e-6
	floats.Scale(1/size, row)
	mean, squares := row[1:1+d], row[1+d:]
	trust := size / (size + float64(d+2))
	ridge := typical * (1 - trust + floorShare)

	pull := make([]float64, d) // Σ⁻¹μ
	logDeterminant := 0.0
	switch f {
	case spherical:
		variance := trust*max(0, squares[0]-floats.Dot(mean, mean))/float64(d) + ridge
		floats.ScaleTo(pull, 1/variance, mean)
		squares[0], logDeterminant = -0.5/variance, float64(d)*math.Log(variance)
	case diagonal:
		for i, m := range mean {
			variance := trust*max(0, squares[i]-m*m) + ridge
			pull[i], squares[i] = m/variance, -0.5/variance
			logDeterminant += math.Log(variance)
		}
	case full:
		logDeterminant = invertFull(mean, squares, pull, trust, ridge)
	}
	row[0] = math.Log(size) - (logDeterminant+floats.Dot(mean, pull))/2
	copy(mean, pull)
}

// invertFull replaces second moments by the coefficients of −xᵀΣ⁻¹x/2, sets pull to Σ⁻¹μ, and returns log det Σ.
func invertFull(mean, squares, pull []float64, trust, ridge float64) float64 {
	d := len(mean)
	matrix, next := mat.NewSymDense(d, nil), 0
	for i := range d {
		for j := i; j < d; j, next = j+1, next+1 {
			matrix.SetSym(i, j, trust*(squares[next]-mean[i]*mean[j]))
		}
		matrix.SetSym(i, i, matrix.At(i, i)+ridge)
	}
	var factors mat.Cholesky
	if !factors.Factorize(matrix) || factors.InverseTo(matrix) != nil {
		clear(squares)
		return math.MaxFloat32 // no point joins this group
	}
	mat.NewVecDense(d, pull).MulVec(matrix, mat.NewVecDense(d, mean))
	next = 0
	for i := range d {
		for j := i; j < d; j, next = j+1, next+1 {
			squares[next] = -matrix.At(i, j)
		}
		squares[next-(d-i)] /= 2
	}
	return factors.LogDet()
}

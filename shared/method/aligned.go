package method

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/panel"
)

// aligned rotates the graphs' own SVD embeddings together, and averages them.
func (r *run) aligned() error {
	graphs, _ := r.inputs()
	views, values, err := r.eachGraph(graphs)
	if err != nil {
		return err
	}
	for i, rotation := range r.rotations(views, values) {
		panel.Combine(views[i].Panels, views[i].Panels, rotation, panel.Set)
	}
	r.out.Values = make([]float64, len(values[0]))
	for _, own := range values {
		floats.AddScaled(r.out.Values, 1/float64(len(values)), own)
	}
	return r.withViews(graphs, views)
}

// rotations solves the generalised Procrustes problem for matrices whose Gram
// matrices are diag(values). Each in turn is rotated onto the sum of the others
// until none moves, which for two takes one sweep. The first that is not zero keeps its axes.
func (r *run) rotations(each []panel.Tall, values [][]float64) []*mat.Dense {
	const mostSweeps = 500
	dim := each[0].Columns
	sum, rotations := r.vertices.NewTall(dim), make([]*mat.Dense, len(each))
	defer panel.Free(sum.Panels...)
	panel.ScaleColumns(sum.Panels, nil)
	for i := range rotations {
		rotations[i] = mat.NewDense(dim, dim, nil)
	}
	for sweep, moved := 0, math.Inf(1); sweep < mostSweeps && moved > r.Tol*r.Tol && r.session.Err() == nil; sweep++ {
		moved = 0
		for i, x := range each {
			var own, change mat.Dense
			cross := x.Cross(sum)
			own.Mul(mat.NewDiagDense(dim, values[i]), rotations[i])
			cross.Sub(cross, &own)
			rotation := Procrustes(cross)
			change.Sub(rotation, rotations[i])
			panel.Combine(sum.Panels, x.Panels, &change, panel.Add(1))
			rotations[i], moved = rotation, max(moved, squaredMove(&change, values[i]))
		}
		if len(each) <= 2 {
			break
		}
	}
	return relativeToFirst(rotations, values)
}

// squaredMove returns ‖X·change‖² / ‖X‖², where XᵀX = diag(values).
func squaredMove(change *mat.Dense, values []float64) (move float64) {
	for k, value := range values {
		if value > 0 {
			move += value * floats.Dot(change.RawRowView(k), change.RawRowView(k)) / floats.Sum(values)
		}
	}
	return move
}

func relativeToFirst(rotations []*mat.Dense, values [][]float64) []*mat.Dense {
	first := 0
	for first < len(values)-1 && values[first][0] == 0 {
		first++
	}
	back := mat.DenseCopyOf(rotations[first].T())
	for _, rotation := range rotations {
		rotation.Mul(rotation, back)
	}
	return rotations
}

// Procrustes returns the orthogonal R that brings X·R nearest to Y, given XᵀY. It may be a reflection.
func Procrustes(cross mat.Matrix) *mat.Dense {
	var svd mat.SVD
	var u, v, rotation mat.Dense
	if !svd.Factorize(cross, mat.SVDThin) {
		panic("method: the SVD of a cross product failed")
	}
	svd.UTo(&u)
	svd.VTo(&v)
	rotation.Mul(&u, v.T())
	return &rotation
}

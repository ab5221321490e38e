package regress

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/raw"
)

// Target is what a model predicts.
type Target struct {
	Classes int                // zero for amounts
	Values  raw.Slice[float64] // for each row, an amount or a class from 0
}

// Outputs returns how many numbers a model gives for each row.
func (y Target) Outputs() int { return max(1, y.Classes) }

// Pick returns the given rows.
func (y Target) Pick(rows []int32) Target {
	picked := Target{y.Classes, make([]float64, len(rows))}
	for k, i := range rows {
		picked.Values[k] = y.Values[i]
	}
	return picked
}

// Model is a fitted regression.
type Model struct {
	Weights *mat.Dense // a row for each column of the design, and a column for each output
	classes int
}

// Predict returns each row's amount, or its probability of each class.
func (m *Model) Predict(x *tall.Matrix) *tall.Matrix {
	outputs := x.Times(tall.NewFactor(m.Weights))
	if m.classes > 0 {
		row := make([]float64, m.classes)
		for i := range x.N {
			tall.Softmax(outputs.Row(i, row))
			outputs.SetRow(i, row)
		}
	}
	return outputs
}

// Fit minimises the summed loss plus penalty·‖W‖²/2.
func Fit(ctx context.Context, x *tall.Matrix, y Target, penalty float64) (*Model, error) {
	return newProblem(x, y).fit(ctx, penalty)
}

// problem fits one data set under a series of penalties, each from where the last ended.
type problem struct {
	x       *tall.Matrix
	y       Target
	gram    *mat.Dense
	weights *mat.Dense
}

func newProblem(x *tall.Matrix, y Target) *problem {
	return &problem{x, y, tall.Gram(x, x), mat.NewDense(x.D, y.Outputs(), nil)}
}

func (p *problem) fit(ctx context.Context, penalty float64) (*Model, error) {
	curvature := 1.0
	if p.y.Classes > 0 {
		curvature = 0.25 / float64(p.y.Classes) // a typical p(1−p)
	}
	whiten, err := whitener(p.gram, curvature, penalty)
	if err != nil {
		return nil, err
	}
	if p.y.Classes > 0 {
		p.weights = p.logistic(ctx, whiten, penalty)
	} else {
		amounts := tall.New(p.x.N, 1)
		for i := range amounts.N {
			amounts.SetRow(i, p.y.Values[i:i+1])
		}
		p.weights = new(mat.Dense)
		p.weights.Product(whiten, whiten.T(), tall.Gram(p.x, amounts))
	}
	return &Model{p.weights, p.y.Classes}, context.Cause(ctx)
}

// whitener returns T with T·Tᵀ = (curvature·gram + penalty·I)⁻¹, sparing the intercept its penalty.
func whitener(gram *mat.Dense, curvature, penalty float64) (*mat.Dense, error) {
	const rounding = 1e-6 // of a float32 Gram matrix, which must stay positive definite
	d, _ := gram.Dims()
	hessian := mat.NewSymDense(d, nil)
	hessian.ScaleSym(curvature, mat.NewSymDense(d, gram.RawMatrix().Data))
	for j := 1; j < d; j++ {
		hessian.SetSym(j, j, hessian.At(j, j)*(1+rounding*float64(d))+penalty)
	}
	var factors mat.Cholesky
	if !factors.Factorize(hessian) {
		return nil, errors.New("regress: the design is empty or not finite")
	}
	var inverse mat.TriDense
	_ = inverse.InverseTri(factors.RawU()) // it only warns of a large condition number
	return mat.DenseCopyOf(&inverse), nil
}

// logistic runs L-BFGS on Θ, where W = W₀ + whiten·Θ makes the problem nearly round.
func (p *problem) logistic(ctx context.Context, whiten *mat.Dense, penalty float64) *mat.Dense {
	d, k := p.weights.Dims()
	weightsAt := func(theta []float64) *mat.Dense {
		var w mat.Dense
		w.Mul(whiten, mat.NewDense(d, k, theta))
		w.Add(&w, p.weights)
		return &w
	}
	var at []float64
	var loss float64
	slope, errs := mat.NewDense(d, k, nil), tall.New(p.x.N, k)
	evaluate := func(theta []float64) float64 {
		if !slices.Equal(theta, at) {
			at = append(at[:0], theta...)
			var gradient *mat.Dense
			loss, gradient = p.logLoss(weightsAt(theta), penalty, errs)
			slope.Mul(whiten.T(), gradient)
		}
		return loss
	}
	// A line search that fails has reached float32's rounding, so its best point stands.
	best, _ := optimize.Minimize(optimize.Problem{
		Func:   evaluate,
		Grad:   func(into, theta []float64) { evaluate(theta); copy(into, slope.RawMatrix().Data) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}, make([]float64, d*k), &optimize.Settings{
		FuncEvaluations: 300,
		Converger:       &optimize.FunctionConverge{Absolute: 0.01, Relative: 1e-4, Iterations: 2},
	}, &optimize.LBFGS{Linesearcher: &optimize.Backtracking{}})
	if best == nil {
		return p.weights
	}
	return weightsAt(best.X)
}

// logLoss returns the penalised loss and its gradient, Xᵀ(P − Y) + penalty·W. Errs is scratch.
func (p *problem) logLoss(w *mat.Dense, penalty float64, errs *tall.Matrix) (loss float64, gradient *mat.Dense) {
	p.x.TimesInto(errs, tall.NewFactor(w))
	row := make([]float64, errs.D)
	for i, value := range p.y.Values {
		class := int(value)
		loss -= errs.Row(i, row)[class]
		loss += tall.Softmax(row)
		row[class]--
		errs.SetRow(i, row)
	}
	gradient = tall.Gram(p.x, errs)
	for j := 1; j < p.x.D; j++ {
		floats.AddScaled(gradient.RawRowView(j), penalty, w.RawRowView(j))
		loss += penalty / 2 * floats.Dot(w.RawRowView(j), w.RawRowView(j))
	}
	return loss, gradient
}

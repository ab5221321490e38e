package method_test

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/graphfuse/graphfuse/shared/job"
)

// The definitions, written out with dense matrices.

func matrixOf(rows, columns int, entry func(i, j int) float64) *mat.Dense {
	m := mat.NewDense(rows, columns, nil)
	m.Apply(func(i, j int, _ float64) float64 { return entry(i, j) }, m)
	return m
}

func mapped(m mat.Matrix, f func(i, j int, x float64) float64) *mat.Dense {
	var out mat.Dense
	out.Apply(f, m)
	return &out
}

func scaled(factor float64, m mat.Matrix) *mat.Dense {
	return mapped(m, func(_, _ int, x float64) float64 { return factor * x })
}

func times(factors ...mat.Matrix) *mat.Dense {
	var product mat.Dense
	product.Product(factors...)
	return &product
}

func beside(blocks ...*mat.Dense) *mat.Dense {
	all := blocks[0]
	for _, block := range blocks[1:] {
		var wider mat.Dense
		wider.Augment(all, block)
		all = &wider
	}
	return all
}

func transposed(m *mat.Dense) *mat.Dense { return mat.DenseCopyOf(m.T()) }

func above(blocks ...*mat.Dense) *mat.Dense {
	turned := make([]*mat.Dense, len(blocks))
	for i, block := range blocks {
		turned[i] = transposed(block)
	}
	return transposed(beside(turned...))
}

func rowRange(m *mat.Dense, lo, hi int) *mat.Dense {
	return m.Slice(lo, hi, 0, m.RawMatrix().Cols).(*mat.Dense)
}

// svd returns U·S^exponent, V·S^exponent and S, cut to d columns.
func svd(m mat.Matrix, d int, exponent float64) (left, right *mat.Dense, values []float64) {
	var factors mat.SVD
	var u, v mat.Dense
	factors.Factorize(m, mat.SVDThin)
	factors.UTo(&u)
	factors.VTo(&v)
	values = factors.Values(nil)[:d]
	cut := func(vectors *mat.Dense) *mat.Dense {
		return matrixOf(vectors.RawMatrix().Rows, d, func(i, c int) float64 { return vectors.At(i, c) * math.Pow(values[c], exponent) })
	}
	return cut(&u), cut(&v), values
}

func embedding(m mat.Matrix, d int) *mat.Dense {
	left, _, _ := svd(m, d, 0.5)
	return left
}

func sigmaOne(m mat.Matrix) float64 {
	_, _, values := svd(m, 1, 0)
	return values[0]
}

func balanced(m *mat.Dense, scale string) *mat.Dense {
	if scale == job.ScaleNone {
		return m
	}
	return scaled(1/sigmaOne(m), m)
}

func strengths(m mat.Matrix) []float64 {
	rows, _ := m.Dims()
	sums := make([]float64, rows)
	for i := range sums {
		sums[i] = floats.Norm(mat.Row(nil, i, m), 1)
	}
	return sums
}

// byDegree divides m by the degree factors of another matrix.
func byDegree(m, of *mat.Dense, scale string) *mat.Dense {
	if scale != job.ScaleDegree {
		return m
	}
	r, c := strengths(of), strengths(of.T())
	rMean, cMean := stat.Mean(r, nil), stat.Mean(c, nil)
	return mapped(m, func(i, j int, x float64) float64 { return x / math.Sqrt((r[i]+rMean)*(c[j]+cMean)) })
}

func augmented(a *mat.Dense) *mat.Dense {
	r := strengths(a)
	return mapped(a, func(i, j int, x float64) float64 { return x + indicator(i == j)*r[i]/float64(len(r)-1) })
}

func graphBlock(a *mat.Dense, scale string) *mat.Dense {
	return balanced(byDegree(augmented(a), a, scale), scale)
}

func bothSides(a *mat.Dense, scale string) *mat.Dense {
	b := graphBlock(a, scale)
	return balanced(beside(b, transposed(b)), scale)
}

func centred(m *mat.Dense, scale string) *mat.Dense {
	if scale == job.ScaleNone {
		return m
	}
	return mapped(m, func(_, j int, x float64) float64 { return x - stat.Mean(mat.Col(nil, j, m), nil) })
}

// tableBlock takes the first columns as numbers, and the rest as one-hots.
func tableBlock(z *mat.Dense, numbers int, scale string) *mat.Dense {
	return balanced(mapped(centred(z, scale), func(_, j int, x float64) float64 {
		if j < numbers && scale != job.ScaleNone {
			return x / stat.PopStdDev(mat.Col(nil, j, z), nil)
		}
		return x
	}), scale)
}

func featureBlock(f *mat.Dense, scale string) *mat.Dense {
	return balanced(centred(byDegree(f, f, scale), scale), scale)
}

func pairwiseMeans(blocks ...*mat.Dense) *mat.Dense {
	rows, columns := blocks[0].Dims()
	return matrixOf(len(blocks)*rows, len(blocks)*columns, func(i, j int) float64 {
		return (blocks[i/rows].At(i%rows, j%columns) + blocks[j/columns].At(i%rows, j%columns)) / 2
	})
}

func meanOfLayers(stacked *mat.Dense, n int) *mat.Dense {
	rows, columns := stacked.Dims()
	return matrixOf(n, columns, func(v, c int) (mean float64) {
		for ; v < rows; v += n {
			mean += stacked.At(v, c) * float64(n) / float64(rows)
		}
		return mean
	})
}

// pathLengths is Floyd and Warshall's algorithm, ignoring direction.
func pathLengths(a *mat.Dense) *mat.Dense {
	n, _ := a.Dims()
	d := mapped(a, func(i, j int, x float64) float64 {
		if i == j {
			return 0
		}
		return 1 / max(math.Abs(x), math.Abs(a.At(j, i)))
	})
	for k := range n {
		d.Apply(func(i, j int, x float64) float64 { return min(x, d.At(i, k)+d.At(k, j)) }, d)
	}
	return d
}

func dissimilarities(d *mat.Dense, scale string) *mat.Dense {
	largest := mat.Max(mapped(d, func(_, _ int, x float64) float64 {
		if math.IsInf(x, 1) {
			return 0
		}
		return x
	}))
	d = mapped(d, func(_, _ int, x float64) float64 { return min(x, 1.5*largest) })
	if scale == job.ScaleNone {
		return d
	}
	return scaled(float64(d.RawMatrix().Rows)/mat.Norm(d, 2), d)
}

func classicalScaling(d *mat.Dense, dim int) *mat.Dense {
	n, _ := d.Dims()
	j := matrixOf(n, n, func(a, b int) float64 { return indicator(a == b) - 1/float64(n) })
	b := times(j, mapped(d, func(_, _ int, x float64) float64 { return -x * x / 2 }), j)
	var factors mat.EigenSym
	var vectors mat.Dense
	factors.Factorize(mat.NewSymDense(n, b.RawMatrix().Data), true)
	factors.VectorsTo(&vectors)
	values := factors.Values(nil)
	return matrixOf(n, dim, func(i, c int) float64 { return vectors.At(i, n-1-c) * math.Sqrt(max(0, values[n-1-c])) })
}

func rotatedOnto(x, target *mat.Dense) *mat.Dense {
	u, v, _ := svd(times(x.T(), target), x.RawMatrix().Cols, 0)
	return times(x, u, v.T())
}

package analysis

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/analysis/edges"
	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/method"
)

// changeDim is how many singular vectors of the mean graph a change is seen through.
const changeDim = 8

// lens is one mode of a series' mean graph.
type lens struct {
	factors []float64            // f = (r + r̄)^−½, from the mean graph's strengths
	vectors [][changeDim]float64 // V: the singular vectors, each row times f
}

// newLens takes the singular vectors from the leading columns of an embedding.
func newLens(x *tall.Matrix, strengths []float64) lens {
	l := lens{method.DegreeFactors(strengths, floats.Sum(strengths)/float64(x.N)), make([][changeDim]float64, x.N)}
	x = x.Leading(changeDim)
	gram, inverses := tall.Gram(x, x), make([]float64, x.D)
	for j := range inverses {
		if gram.At(j, j) > 1e-6*gram.At(0, 0) {
			inverses[j] = 1 / math.Sqrt(gram.At(j, j))
		}
	}
	for v := range strengths {
		row := x.Row(v, l.vectors[v][:x.D])
		floats.Mul(row, inverses)
		floats.Scale(l.factors[v], row)
	}
	return l
}

// shift is how far a vertex's changed edges pull the same way, and the variance of that if their signs are random:
//
//	c = ‖Σ Δⱼ Vⱼ‖² − Σ Δⱼ² ‖Vⱼ‖²        s = 2 Σ_{j≠k} Δⱼ² Δₖ² (Vⱼ · Vₖ)²
type shift struct{ c, s float64 }

// shiftOf measures row v of now − before, whose columns the lens describes.
func (l lens) shiftOf(before, now *graph.CSR, v int) shift {
	var (
		found  shift
		sum    [changeDim]float64            // Σ Δ V over the entries so far
		spread [changeDim][changeDim]float64 // Σ Δ² V Vᵀ
	)
	for j, weights := range edges.Union(before, now, v) {
		delta := weights[1] - weights[0]
		if delta == 0 {
			continue
		}
		// Pairing each entry with those before it leaves out j = k with no cancellation.
		var pull [changeDim]float64
		for a, value := range &l.vectors[j] {
			pull[a] = delta * value
		}
		for a, value := range &pull {
			found.c += 2 * value * sum[a]
			sum[a] += value
			row, overlap := &spread[a], 0.0
			for b := range a {
				overlap += row[b] * pull[b]
				row[b] += value * pull[b]
			}
			found.s += 4 * value * (2*overlap + row[a]*value)
			row[a] += value * value
		}
	}
	found.s = max(0, found.s)
	return found
}

const warmRows = 64

// warm brings the vectors that the next rows point to into cache. In so short a loop, the misses overlap.
//
//go:noinline
func (l lens) warm(m *graph.CSR, first int) (sum float64) {
	for _, j := range m.Columns[m.Start(first):m.Start(min(first+warmRows, len(m.Offsets)-1))] {
		sum += l.vectors[j][0]
	}
	return sum
}

// score returns c/√s, or 0 where nothing varies.
func (s shift) score() float64 {
	if s.s == 0 {
		return 0
	}
	return s.c / math.Sqrt(s.s)
}

// shifts returns each row's score, c / √(s + s̄), and adds Σ f² c and Σ f⁴ s to total.
func shifts(before, now *graph.CSR, rows, columns lens, total *shift) []float64 {
	all, mean := make([]shift, len(rows.factors)), 0.0
	for v, f := range rows.factors {
		if v%warmRows == 0 {
			columns.warm(before, v)
			columns.warm(now, v)
		}
		all[v] = columns.shiftOf(before, now, v)
		total.c += f * f * all[v].c
		total.s += f * f * f * f * all[v].s
		mean += all[v].s / float64(len(all))
	}
	scores := make([]float64, len(all))
	for v, one := range all {
		scores[v] = shift{one.c, one.s + mean}.score()
	}
	return scores
}

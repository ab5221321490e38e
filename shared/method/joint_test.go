package method_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
)

func TestJointIsTheSVDOfAllBlocks(t *testing.T) {
	const n, d = 150, 11
	everywhere(t, func(p place) {
		for seed, scale := range scales {
			rng := seeded(uint64(seed))
			g, h, f := randomAdjacency(rng, n, false, false), randomAdjacency(rng, n, true, false), randomCounts(rng, n, 20)
			h.Set(0, 1, -2)
			h.Set(1, 0, -2)
			data := dataset(g, h)
			z := addTable(rng, data, scale)
			addFeatures(data, f)
			blocks := []*mat.Dense{graphBlock(g, scale), scaled(2, graphBlock(h, scale)), scaled(0.5, z), featureBlock(f, scale)}

			got := p.embed(data, job.Embedding{Scale: scale, Dim: d, Tol: exact, Views: true, BlockWeights: []float64{1, 2, 0.5, 1}})
			left, right, values := svd(beside(blocks...), d, 0.5)
			p.sameValues(scale, got.Values, values, 1e-9)
			p.sameGeometry(scale, above(p.stack(got.Positions), p.views(got)), above(left, rowRange(right, 0, 2*n)), 1e-7)

			u, _, _ := svd(beside(blocks...), d, 0)
			for i, block := range blocks {
				if want := math.Pow(mat.Norm(times(block.T(), u), 2)/mat.Norm(times(beside(blocks...).T(), u), 2), 2); math.Abs(got.Shares[i].Share-want) > 1e-8 {
					p.Fatalf("%s: share %d is %v, want %v", scale, i, got.Shares[i], want)
				}
			}
		}
	})
}

func TestFloat32MeetsTheTolerance(t *testing.T) {
	const n, d = 700, 20
	g, h := randomAdjacency(seeded(1), n, false, false), randomAdjacency(seeded(2), n, true, false)
	for count, a := range []*mat.Dense{augmented(g), beside(augmented(g), augmented(h))} {
		var factors mat.EigenSym
		var squares mat.SymDense
		squares.SymOuterK(1, a)
		factors.Factorize(&squares, false)
		want := factors.Values(nil)
		slices.Reverse(want)
		everywhere(t, func(p place) {
			got := p.embed(dataset([]*mat.Dense{g, h}[:count+1]...), job.Embedding{Scale: job.ScaleNone, Dim: d})
			x := p.stack(got.Positions)
			if got.Precision != "float32" || got.Residual > 1e-4 {
				p.Fatalf("%s, with residual %g", got.Precision, got.Residual)
			}
			for c := range d {
				p.sameValues("squared", []float64{got.Values[c] * got.Values[c]}, want[c:c+1], 1e-5)
				p.near(fmt.Sprint("vector ", c), times(&squares, x.ColView(c)), scaled(want[c], x.ColView(c)), 1.05e-4)
			}
		})
	}
}

func TestDirectedSides(t *testing.T) {
	const n, d = 60, 4
	a := randomAdjacency(seeded(3), n, true, true)
	everywhere(t, func(p place) {
		b := graphBlock(a, job.ScaleDegree)
		for direction, want := range map[string]*mat.Dense{"": bothSides(a, job.ScaleDegree), "out": b, "in": transposed(b)} {
			got := p.embed(dataset(a), job.Embedding{Dim: d, Tol: exact, Direction: direction, Views: true})
			left, right, _ := svd(want, d, 0.5)
			p.sameGeometry(direction, above(p.stack(got.Positions), p.views(got)), above(left, right), 1e-7)
			if name := got.Views[0].Name; name != map[string]string{"": "g0:in", "out": "g0:in", "in": "g0:out"}[direction] {
				p.Fatalf("the first view for %q is %s", direction, name)
			}
		}
		p.sameGeometry("paper", p.stack(p.embed(dataset(a), job.Embedding{Dim: d, Tol: exact, Scale: job.ScaleNone}).Positions), embedding(augmented(a), d), 1e-7)
	})
}

func TestWindowsShareTheirScaling(t *testing.T) {
	const n = 50
	p, quiet, busy := here(t), randomAdjacency(seeded(4), n, true, false), scaled(5, randomAdjacency(seeded(5), n, true, false))
	data := dataset(quiet, busy)
	data.Graphs[0].Series, data.Graphs[1].Series = "log", "log"
	mean := meanOfLayers(above(quiet, busy), n)
	want := balanced(beside(byDegree(augmented(quiet), mean, job.ScaleDegree), byDegree(augmented(busy), mean, job.ScaleDegree)), job.ScaleDegree)
	p.sameGeometry("series", p.stack(p.embed(data, job.Embedding{Dim: 3, Tol: exact}).Positions), embedding(want, 3), 1e-7)
}

func TestTransforms(t *testing.T) {
	p := here(t)
	path := func(weights ...float64) *mat.Dense {
		return matrixOf(5, 5, func(i, j int) float64 { return indicator(i-j == 1 || j-i == 1) * weights[min(i, j, 3)] })
	}
	// The geometric mean of the sizes is 4.
	for transform, want := range map[string]*mat.Dense{"rank": path(1, -2.5, 4, 2.5), "log": path(math.Log(1.25), -math.Log(2), math.Log(5), math.Log(2))} {
		got := p.embed(dataset(path(1, -4, 16, 4)), job.Embedding{Scale: job.ScaleNone, Transform: transform, Dim: 3, Tol: exact})
		p.sameGeometry(transform, p.stack(got.Positions), embedding(augmented(want), 3), 1e-8)
	}
}

func TestWideRangeOfWeightsTurnsToFloat64(t *testing.T) {
	p, a := here(t), randomAdjacency(seeded(6), 600, false, true)
	a.Set(0, 1, 2e4)
	got := p.embed(dataset(a), job.Embedding{Scale: job.ScaleNone, Dim: 4})
	if got.Precision != "float64" {
		t.Fatalf("ran in %s", got.Precision)
	}
	x, b := p.stack(got.Positions), augmented(a)
	for c, value := range got.Values {
		p.near(got.Precision, times(b, b.T(), x.ColView(c)), scaled(value*value, x.ColView(c)), 1e-4)
	}
}

func TestUnitsOfWeightChangeNothing(t *testing.T) {
	p, a := here(t), randomAdjacency(seeded(7), 520, true, false)
	want := p.stack(p.embed(dataset(a), job.Embedding{Dim: 3}).Positions)
	for _, unit := range []float64{1e-100, 1e-11, 1e11, 1e100} {
		p.near(fmt.Sprint(unit), p.stack(p.embed(dataset(scaled(unit, a)), job.Embedding{Dim: 3}).Positions), want, 1e-3)
	}
}

func TestRelabellingKeepsSignsAndRepeatedValues(t *testing.T) {
	// A cycle's values come in pairs, and its vectors have mirror-image entries.
	const n = 31
	cycle := func(order []int) *graph.Dataset {
		data, names := dataset(matrixOf(n, n, func(i, j int) float64 {
			return indicator((order[i]+1)%n == order[j] || (order[j]+1)%n == order[i])
		})), make([]string, n)
		for i, v := range order {
			names[i] = strconv.Itoa(v)
		}
		data.IDs = graph.NewIDs(names)
		return data
	}
	first, second, settings := seeded(1).Perm(n), seeded(2).Perm(n), job.Embedding{Dim: 6, Tol: exact}
	want := here(t).stack(here(t).embed(cycle(first), settings).Positions)
	everywhere(t, func(p place) {
		got := p.stack(p.embed(cycle(second), settings).Positions)
		p.near("cycle", got, matrixOf(n, 6, func(i, c int) float64 { return want.At(slices.Index(first, second[i]), c) }), 1e-7)
	})
}

func TestPlacementChangesNoBit(t *testing.T) {
	data, settings := dataset(randomAdjacency(seeded(8), 600, true, false), randomAdjacency(seeded(9), 600, false, true)), job.Embedding{Dim: 5}
	var results []*mat.Dense
	everywhere(t, func(p place) {
		p.env.Blocks = 7
		results = append(results, p.stack(p.embed(data, settings).Positions))
	})
	if !mat.Equal(results[0], results[1]) {
		t.Fatal("the same blocks gave different bits on workers")
	}
}

func TestColumnsPastTheRankAreZero(t *testing.T) {
	everywhere(t, func(p place) {
		got := p.embed(dataset(matrixOf(4, 4, func(i, j int) float64 { return indicator(i != j) })), job.Embedding{Scale: job.ScaleNone, Dim: 10})
		p.near("K4", p.stack(got.Positions), matrixOf(4, 10, func(_, c int) float64 { return indicator(c == 0) }), 1e-12)
	})
}

func TestConstantInputsContributeNothing(t *testing.T) {
	const n = 520
	p, a := here(t), randomAdjacency(seeded(10), n, false, false)
	data := dataset(a, mat.NewDense(n, n, nil))
	data.Tables = []graph.Table{{
		Numbers:    []graph.Numbers{{Name: "same", Values: slices.Repeat([]float64{0.1}, n)}, {Name: "absent", Values: slices.Repeat([]float64{math.NaN()}, n)}},
		Categories: []graph.Categories{{Name: "one", Levels: []string{"all"}, Codes: make([]int32, n)}},
	}}
	addFeatures(data, matrixOf(n, 3, func(_, j int) float64 { return 0.7 + float64(j) }))
	p.near("positions", p.stack(p.embed(data, job.Embedding{Dim: 3}).Positions), p.stack(p.embed(dataset(a), job.Embedding{Dim: 3}).Positions), 1e-3)
}

func TestAutomaticDimensionCountsTheGroups(t *testing.T) {
	const n, groups = 900, 5
	rng := seeded(11)
	upper := matrixOf(n, n, func(i, j int) float64 {
		return indicator(i < j && rng.Float64() < 0.01+0.4*indicator(i%groups == j%groups))
	})
	if got := here(t).embed(dataset(mapped(upper, func(i, j int, x float64) float64 { return x + upper.At(j, i) })), job.Embedding{}); got.Dim != groups {
		t.Fatalf("chose %d from %.2f", got.Dim, got.Scree)
	}
}

package method_test

import (
	"math"
	"runtime/debug"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/method"
)

const vertices, dim = 40, 3

// onTwoGraphs embeds a graph, a weighted graph and a table by one method, under each scale. Z is the table's own embedding.
func onTwoGraphs(t *testing.T, name string, test func(p place, scale string, g, h, z, positions, views *mat.Dense)) {
	everywhere(t, func(p place) {
		for seed, scale := range scales {
			rng := seeded(uint64(seed))
			g, h := randomAdjacency(rng, vertices, false, false), randomAdjacency(rng, vertices, true, false)
			data := dataset(g, h)
			z := embedding(addTable(rng, data, scale), dim)
			got := p.embed(data, job.Embedding{Method: name, Scale: scale, Dim: dim, Tol: exact})
			var views *mat.Dense
			if len(got.Views) > 0 {
				views = p.views(got)
			}
			test(p, scale, g, h, z, p.stack(got.Positions), views)
		}
	})
}

func (p place) sameViews(scale string, positions, views, z, want *mat.Dense) {
	p.Helper()
	p.sameGeometry(scale+" views", views, want, 1e-7)
	p.sameGeometry(scale, positions, beside(meanOfLayers(want, vertices), z), 1e-7)
}

func TestSeparate(t *testing.T) {
	onTwoGraphs(t, job.Separate, func(p place, scale string, g, h, z, positions, _ *mat.Dense) {
		p.sameGeometry(scale, positions, beside(embedding(graphBlock(g, scale), dim), embedding(graphBlock(h, scale), dim), z), 1e-7)
	})
}

func TestAligned(t *testing.T) {
	onTwoGraphs(t, job.Aligned, func(p place, scale string, g, h, z, positions, views *mat.Dense) {
		first := embedding(graphBlock(g, scale), dim)
		p.sameViews(scale, positions, views, z, above(first, rotatedOnto(embedding(graphBlock(h, scale), dim), first)))
	})
}

func TestGeneralisedProcrustesIsAtItsFixedPoint(t *testing.T) {
	var all []*mat.Dense
	for seed := range uint64(4) {
		all = append(all, randomAdjacency(seeded(seed), vertices, true, false))
	}
	everywhere(t, func(p place) {
		got := p.embed(dataset(all...), job.Embedding{Method: job.Aligned, Dim: dim, Tol: exact})
		for i, view := range got.Views {
			p.near(view.Name, p.stack(view.Positions), rotatedOnto(embedding(graphBlock(all[i], job.ScaleDegree), dim), p.stack(got.Positions)), 1e-7)
		}
	})
}

func TestOmnibus(t *testing.T) {
	onTwoGraphs(t, job.Omnibus, func(p place, scale string, g, h, z, positions, views *mat.Dense) {
		p.sameViews(scale, positions, views, z, embedding(pairwiseMeans(graphBlock(g, scale), graphBlock(h, scale)), dim))
	})
}

func TestOmnibusGivesAnUndirectedGraphTwoSides(t *testing.T) {
	g, h := randomAdjacency(seeded(1), vertices, false, true), randomAdjacency(seeded(2), vertices, true, false)
	everywhere(t, func(p place) {
		got := p.embed(dataset(g, h), job.Embedding{Method: job.Omnibus, Dim: dim, Tol: exact})
		p.sameGeometry("views", p.views(got), embedding(pairwiseMeans(bothSides(g, job.ScaleDegree), bothSides(h, job.ScaleDegree)), dim), 1e-7)
	})
}

func TestMASE(t *testing.T) {
	onTwoGraphs(t, job.MASE, func(p place, scale string, g, h, z, positions, _ *mat.Dense) {
		u, _, _ := svd(beside(embedding(graphBlock(g, scale), dim), embedding(graphBlock(h, scale), dim)), dim, 0)
		p.sameGeometry(scale, positions, beside(u, z), 1e-7)
	})
	p, g := here(t), randomAdjacency(seeded(1), vertices, true, true)
	got := p.embed(dataset(g, transposed(g)), job.Embedding{Method: job.MASE, Dim: dim, Scale: job.ScaleNone})
	u := p.stack(got.Positions)
	p.near("scores", matrixOf(dim, dim, func(i, j int) float64 { return got.Scores["g0"][i][j] }), times(u.T(), augmented(g), u), 1e-10)
}

func TestMDS(t *testing.T) {
	onTwoGraphs(t, job.MDS, func(p place, scale string, g, h, z, positions, views *mat.Dense) {
		p.sameViews(scale, positions, views, z, classicalScaling(pairwiseMeans(dissimilarities(pathLengths(g), scale), dissimilarities(pathLengths(h), scale)), dim))
	})
}

func TestMDSOnOtherDissimilarities(t *testing.T) {
	directed, table := randomAdjacency(seeded(1), vertices, true, true), randomCounts(seeded(2), vertices, 9)
	dice := func(sets *mat.Dense) *mat.Dense {
		shared := times(sets, sets.T())
		return mapped(shared, func(i, j int, x float64) float64 {
			return indicator(i != j) * (1 - 2*x/max(1, shared.At(i, i)+shared.At(j, j)))
		})
	}
	bipartite := above(beside(mat.NewDense(vertices, vertices, nil), table), mat.NewDense(9, vertices+9, nil))
	everywhere(t, func(p place) {
		for _, c := range []struct {
			dissimilarity string
			a, want       *mat.Dense
		}{
			{"path", directed, pathLengths(directed)},
			{"path", table, pathLengths(bipartite).Slice(0, vertices, 0, vertices).(*mat.Dense)},
			{"dice", directed, dice(mapped(directed, func(i, j int, x float64) float64 { return indicator(i == j || x+directed.At(j, i) > 0) }))},
			{"dice", table, dice(mapped(table, func(_, _ int, x float64) float64 { return indicator(x > 0) }))},
		} {
			got := p.embed(dataset(c.a), job.Embedding{Method: job.MDS, Dissimilarity: c.dissimilarity, Dim: dim, Tol: exact})
			p.sameGeometry(c.dissimilarity, p.stack(got.Positions), classicalScaling(dissimilarities(c.want, job.ScaleDegree), dim), 1e-7)
		}
	})
}

func TestMDSLeavesNegativeEigenvaluesOut(t *testing.T) {
	// K3,3 has the eigenvalues 2, 2, 2, 2, 0 and −2.5.
	p, a := here(t), matrixOf(6, 6, func(i, j int) float64 { return indicator(i/3 != j/3) })
	p.sameValues("K3,3", p.embed(dataset(a), job.Embedding{Method: job.MDS, Scale: job.ScaleNone, Dim: 6}).Values, []float64{2, 2, 2, 2, 0, 0}, 1e-10)
}

func TestLandmarksPlaceALineExactly(t *testing.T) {
	const n = 2500
	var source, target []int32
	for v := range int32(n - 1) {
		source, target = append(source, v), append(target, v+1)
	}
	line := graph.FromEdges("line", graph.Undirected, n, source, target, nil)
	everywhere(t, func(p place) {
		got := p.embed(&graph.Dataset{IDs: graph.Numbered(n), Graphs: []graph.Graph{line, line}}, job.Embedding{Method: job.MDS, Scale: job.ScaleNone, Dim: 1})
		x := p.stack(got.Positions)
		p.near("line", scaled(math.Copysign(1, x.At(n-1, 0)), x), matrixOf(n, 1, func(v, _ int) float64 { return float64(v) - (n-1)/2.0 }), 1e-4)
	})
}

func TestCorrespondence(t *testing.T) {
	counts := randomCounts(seeded(1), vertices, 12)
	proportions := scaled(1/mat.Sum(counts), counts)
	r, c := strengths(proportions), strengths(proportions.T())
	residuals := mapped(proportions, func(i, j int, x float64) float64 { return (x - r[i]*c[j]) / math.Sqrt(max(r[i]*c[j], 1e-300)) })
	byMass := func(vectors *mat.Dense, mass []float64) *mat.Dense {
		return mapped(vectors, func(i, _ int, x float64) float64 { return indicator(mass[i] > 0) * x / math.Sqrt(max(mass[i], 1e-9)) })
	}
	half := mapped(counts, func(i, _ int, x float64) float64 { return x * float64(i%2) })
	everywhere(t, func(p place) {
		for coordinates, exponent := range map[string]float64{"": 1, "symmetric": 0.5, "standard": 0} {
			data := dataset(counts)
			if coordinates == "standard" {
				data = dataset(half, mapped(counts, func(i, j int, x float64) float64 { return x - half.At(i, j) }))
			}
			got := p.embed(data, job.Embedding{Method: job.Correspondence, Coordinates: coordinates, Dim: dim, Tol: exact})
			rows, columns, _ := svd(residuals, dim, exponent)
			p.sameGeometry(coordinates, p.stack(got.Positions, got.Columns), above(byMass(rows, r), byMass(columns, c)), 1e-7)
			p.sameValues("inertia", []float64{got.TotalInertia}, []float64{math.Pow(mat.Norm(residuals, 2), 2)}, 1e-10)
		}
		for _, name := range []string{job.Correspondence, job.Joint} {
			got := p.embed(dataset(counts), job.Embedding{Method: name, Scale: job.ScaleSpectral, Dim: dim, Tol: exact})
			rows, columns, _ := svd(balanced(counts, job.ScaleSpectral), dim, 0.5)
			p.sameGeometry(name, p.stack(got.Positions, got.Columns), above(rows, columns), 1e-7)
		}
	})
}

func TestIndependentTableHasNoAxes(t *testing.T) {
	p := here(t)
	got := p.embed(dataset(matrixOf(600, 5, func(i, j int) float64 { return float64((1 + i%7) * (2 + j)) })), job.Embedding{Method: job.Correspondence, Dim: 2})
	if size := mat.Norm(p.stack(got.Positions, got.Columns), 2); size != 0 {
		t.Fatalf("rounding errors came out as positions of size %g", size)
	}
}

func TestEmptyAndTinyGraphsGiveNumbers(t *testing.T) {
	p, edge := here(t), matrixOf(2, 2, func(i, j int) float64 { return indicator(i != j) })
	for _, name := range []string{job.Joint, job.Separate, job.Aligned, job.Omnibus, job.MDS, job.MASE, job.Centroid, job.Correspondence} {
		all := []*graph.Dataset{
			dataset(mat.NewDense(1, 1, nil)), dataset(edge), dataset(mat.NewDense(9, 9, nil), mat.NewDense(9, 9, nil)),
			dataset(mat.NewDense(9, 9, nil), randomAdjacency(seeded(1), 9, true, true), randomAdjacency(seeded(2), 9, false, false)),
			dataset(mat.NewDense(3, 2, nil)), dataset(randomCounts(seeded(1), 5, 2)),
		}
		if name == job.Correspondence {
			all = all[4:]
		}
		for i, data := range all {
			for _, settings := range []job.Embedding{{Method: name}, {Method: name, Dim: 12, Scale: job.ScaleNone}} {
				got := p.embed(data, settings)
				if total := mat.Sum(p.stack(got.Positions)) + floats.Sum(got.Values); math.IsNaN(total - total) {
					t.Fatalf("%s on input %d gave %v", name, i, total)
				}
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	square, negative := randomAdjacency(seeded(1), 9, true, false), randomCounts(seeded(1), 9, 4)
	negative.Set(2, 1, -1)
	for _, c := range []struct {
		data     *graph.Dataset
		settings job.Embedding
		word     string
	}{
		{dataset(negative), job.Embedding{Method: job.Correspondence}, `row "2" has a negative count`},
		{dataset(square), job.Embedding{Method: job.Correspondence}, "--two-mode"},
		{dataset(square, negative), job.Embedding{Method: job.Omnibus}, "two-mode"},
		{dataset(square), job.Embedding{BlockWeights: []float64{1, 2}}, "2 numbers for 1 inputs"},
		{dataset(square), job.Embedding{Method: job.Centroid, Vectors: job.VectorsBoth}, "--covariates"},
		{dataset(square), job.Embedding{Method: job.Centroid, Combine: "product", Rounds: 20}, "range of a float64"},
		{dataset(square), job.Embedding{Reference: t.TempDir()}, "--save-basis"},
	} {
		if _, err := method.Embed(t.Context(), method.Env{}, c.data, c.settings); !job.CodeOf(err).UsersFault() || !strings.Contains(err.Error(), c.word) {
			t.Errorf("got %v, want a refusal with %q", err, c.word)
		}
	}
}

func TestTooLargeAJobIsRefusedWithItsEstimate(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(200e6))
	data := &graph.Dataset{IDs: graph.Numbered(50000), Graphs: []graph.Graph{graph.FromEdges("g", graph.Undirected, 50000, []int32{0}, []int32{1}, nil)}}
	_, err := method.Embed(t.Context(), method.Env{}, data, job.Embedding{Dim: 2000})
	if job.CodeOf(err) != job.InsufficientMemory || !strings.Contains(err.Error(), "200 MB") {
		t.Fatalf("got %v", err)
	}
}

package method_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
)

type edge struct {
	members []int
	weight  float64
}

// edgesOf lists a graph's edges, or the columns of an incidence matrix, with weights divided by the mean vertex strength.
func edgesOf(a *mat.Dense) (edges []edge) {
	n, columns := a.Dims()
	symmetric, total := mat.Equal(a, a.T()), 0.0
	for j := range columns {
		var members []int
		for i := range n {
			if members = append(members, i); a.At(i, j) == 0 {
				members = members[:len(members)-1]
			} else if n == columns && (i < j || !symmetric) {
				edges = append(edges, edge{[]int{i, j}, a.At(i, j)})
			}
		}
		if n != columns && len(members) > 0 {
			edges = append(edges, edge{members, 1})
		}
	}
	for _, e := range edges {
		total += math.Abs(e.weight) * float64(len(e.members))
	}
	for i := range edges {
		edges[i].weight /= total / float64(n)
	}
	return edges
}

var combiners = map[string]func([]float64) float64{
	"mean":       func(x []float64) float64 { return stat.Mean(x, nil) },
	"product":    floats.Prod,
	"difference": func(x []float64) float64 { return floats.Max(x) - floats.Min(x) },
}

func centroidRound(edges []edge, u *mat.Dense, combine string, ego bool) *mat.Dense {
	n, _ := u.Dims()
	near := mat.NewDense(n, n, nil)
	for _, e := range edges {
		for _, a := range e.members {
			for _, b := range e.members {
				near.Set(a, b, 1)
			}
		}
	}
	return mapped(u, func(v, c int, own float64) float64 {
		var sum, mass float64
		for _, e := range edges {
			if slices.Contains(e.members, v) || (ego && !slices.ContainsFunc(e.members, func(m int) bool { return near.At(v, m) == 0 })) {
				var terms []float64
				for _, m := range e.members {
					terms = append(terms, u.At(m, c))
				}
				sum, mass = sum+e.weight*combiners[combine](terms), mass+math.Abs(e.weight)
			}
		}
		if mass == 0 {
			return combiners[combine]([]float64{own, own})
		}
		return sum / mass
	})
}

func vectorsFile(t *testing.T, u *mat.Dense) string {
	n, d := u.Dims()
	text := "id"
	for c := range d {
		text += fmt.Sprint(",x", c+1)
	}
	for v := n - 1; v >= 0; v-- {
		text += fmt.Sprintf("\n%d,%s", v, strings.ReplaceAll(strings.Trim(fmt.Sprint(u.RawRowView(v)), "[]"), " ", ","))
	}
	path := filepath.Join(t.TempDir(), "u.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCentroid(t *testing.T) {
	const n = 25
	rng := seeded(1)
	g, h := randomAdjacency(rng, n, false, false), randomAdjacency(rng, n, true, true)
	h.Set(0, 1, -1.5)
	hyper := matrixOf(n, 6, func(v, _ int) float64 { return indicator(v < n-1 && rng.IntN(6) == 0) })
	u := matrixOf(n, 11, func(_, _ int) float64 { return rng.NormFloat64() })
	data, edges, file := dataset(g, h, hyper), slices.Concat(edgesOf(g), edgesOf(h), edgesOf(hyper)), vectorsFile(t, u)
	everywhere(t, func(p place) {
		for combine, g := range combiners {
			for _, subgraph := range []string{"incident", "ego"} {
				want := u
				for range 2 {
					want = mapped(centroidRound(edges, want, combine, subgraph == "ego"), func(v, c int, x float64) float64 { return 0.75*x + 0.25*u.At(v, c) })
				}
				settings := job.Embedding{Method: job.Centroid, Combine: combine, Subgraph: subgraph, Vectors: file, Rounds: 2, Keep: 0.25}
				p.near(combine+" "+subgraph, p.stack(p.embed(data, settings).Positions), want, 1e-12)

				settings.Combine, settings.CombineFunc = "", func(edge []float64, members [][]float64) {
					for c := range edge {
						edge[c] = g(mat.Col(nil, c, matrixOf(len(members), len(edge), func(i, j int) float64 { return members[i][j] })))
					}
				}
				p.near("a function for "+combine, p.stack(p.embed(data, settings).Positions), want, 1e-12)
			}
		}
	})
}

func TestCentroidFromCovariates(t *testing.T) {
	const n = 30
	g := randomAdjacency(seeded(1), n, true, false)
	data := dataset(g)
	z := addTable(seeded(2), data, job.ScaleDegree)
	components, _, _ := svd(z, 3, 1)
	unit := mapped(components, func(v, _ int, x float64) float64 { return x / floats.Norm(components.RawRowView(v), 2) })
	everywhere(t, func(p place) {
		for isUnit, want := range map[bool]*mat.Dense{false: embedding(z, 3), true: unit} {
			for range 4 {
				want = centroidRound(edgesOf(g), want, "mean", false)
			}
			settings := job.Embedding{Method: job.Centroid, Dim: 3, Unit: isUnit, Tol: exact}
			p.sameGeometry("covariates", p.stack(p.embed(data, settings).Positions), want, 1e-7)

			settings.Vectors = job.VectorsBoth
			both := p.stack(p.embed(data, settings).Positions)
			settings.Vectors, settings.Rounds = job.VectorsRandom, 4
			p.sameGeometry("both", both, beside(want, p.stack(p.embed(dataset(g), settings).Positions)), 1e-7)
		}
	})
}

// randomVectors returns the starting vectors themselves, which isolated vertices keep.
func randomVectors(p place, ids *graph.IDs, seed int64) *mat.Dense {
	data := &graph.Dataset{IDs: ids, Graphs: []graph.Graph{graph.FromEdges("empty", graph.Undirected, ids.Len(), nil, nil, nil)}}
	return p.stack(p.embed(data, job.Embedding{Method: job.Centroid, Dim: 16, Seed: seed}).Positions)
}

func TestRandomVectorsAreNormalAndFollowTheirIDs(t *testing.T) {
	const n = 4000
	p := here(t)
	u := randomVectors(p, graph.Numbered(n), 0)
	p.near("by id", randomVectors(p, graph.NewIDs([]string{"new", "7"}), 0).RowView(1), u.RowView(7), 0)
	both := beside(u, randomVectors(p, graph.Numbered(n), 1))
	p.near("covariance", scaled(1.0/n, times(both.T(), both)), matrixOf(32, 32, func(i, j int) float64 { return indicator(i == j) }), 1.2*math.Sqrt(33.0/n))
	draws := slices.Sorted(slices.Values(u.RawMatrix().Data))
	for i, x := range draws {
		if gap := math.Abs(distuv.UnitNormal.CDF(x) - float64(i)/float64(len(draws))); gap > 1.63/math.Sqrt(float64(len(draws))) {
			t.Fatalf("the distribution is off by %g at %g", gap, x)
		}
	}
}

func TestLargeHyperedgeDoesNotVanish(t *testing.T) {
	const n = 600
	p, members := here(t), matrixOf(n, 1, func(v, _ int) float64 { return indicator(v < 80) })
	file := vectorsFile(t, matrixOf(n, 2, func(_, _ int) float64 { return 0.01 }))
	got := p.stack(p.embed(dataset(members), job.Embedding{Method: job.Centroid, Combine: "product", Vectors: file}).Positions)
	p.sameValues("product", []float64{got.At(0, 0) * 1e160}, []float64{1}, 1e-10)
}

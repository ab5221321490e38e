package method_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/coordinator/remote"
	"github.com/graphfuse/graphfuse/shared/batch"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/method"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/worker"
)

// exact is a tolerance at which results can be compared with dense ones to many digits.
const exact = 1e-10

var scales = []string{job.ScaleNone, job.ScaleSpectral, job.ScaleDegree}

// place is somewhere to embed.
type place struct {
	*testing.T
	ctx context.Context
	env method.Env
}

func here(t *testing.T) place { return place{t, t.Context(), method.Env{}} }

// everywhere runs a test by direct call, and on three workers over NATS.
func everywhere(t *testing.T, test func(p place)) {
	t.Run("direct", func(t *testing.T) { test(place{t, t.Context(), method.Env{Blocks: 2}}) })
	t.Run("nats", func(t *testing.T) {
		pool, err := worker.StartPool(t.Context(), 3)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(pool.Close)
		fleet := remote.New(pool)
		test(place{t, batch.With(t.Context(), fleet), method.Env{Fleet: fleet, Blocks: 5}})
	})
}

func (p place) embed(data *graph.Dataset, settings job.Embedding) *result.Embedding {
	p.Helper()
	embedding, err := method.Embed(p.ctx, p.env, data, settings)
	if err != nil {
		p.Fatalf("%+v: %v", settings, err)
	}
	p.Cleanup(embedding.Release)
	return embedding
}

// stack returns some matrices one under another.
func (p place) stack(all ...result.Rows) *mat.Dense {
	p.Helper()
	var data []float64
	for _, rows := range all {
		dense, err := result.Gather(p.ctx, rows)
		if err != nil {
			p.Fatal(err)
		}
		data = append(data, dense.Data...)
	}
	_, columns := all[0].Dims()
	return mat.NewDense(len(data)/columns, columns, data)
}

func (p place) views(e *result.Embedding) *mat.Dense {
	var all []result.Rows
	for _, view := range e.Views {
		all = append(all, view.Positions)
	}
	return p.stack(all...)
}

func (p place) near(what string, got, want mat.Matrix, tol float64) {
	p.Helper()
	var difference mat.Dense
	difference.Sub(got, want)
	if off := mat.Norm(&difference, 2) / mat.Norm(want, 2); !(off <= tol) {
		p.Fatalf("%s: off by %.2g", what, off)
	}
}

// sameGeometry compares all dot products, which signs and rotations leave alone.
func (p place) sameGeometry(what string, got, want mat.Matrix, tol float64) {
	p.Helper()
	if _, columns := got.Dims(); columns != mat.DenseCopyOf(want).RawMatrix().Cols {
		p.Fatalf("%s: %d columns", what, columns)
	}
	p.near(what, times(got, got.T()), times(want, want.T()), tol)
}

func (p place) sameValues(what string, got, want []float64, tol float64) {
	p.Helper()
	p.near(what+" values", mat.NewVecDense(len(got), got), mat.NewVecDense(len(want), want), tol)
}

// randomAdjacency has three groups, and leaves the last vertex isolated.
func randomAdjacency(rng *rand.Rand, n int, weighted, directed bool) *mat.Dense {
	a := mat.NewDense(n, n, nil)
	for u := range n - 1 {
		for v := range n - 1 {
			chance := 3 / float64(n)
			if u%3 == v%3 {
				chance *= 5 + float64(u%3)
			}
			if u == v || (u > v && !directed) || rng.Float64() > chance {
				continue
			}
			a.Set(u, v, 1)
			if weighted {
				a.Set(u, v, rng.ExpFloat64()+0.1)
			}
			if !directed {
				a.Set(v, u, a.At(u, v))
			}
		}
	}
	return a
}

func randomCounts(rng *rand.Rand, rows, columns int) *mat.Dense {
	return matrixOf(rows, columns, func(i, j int) float64 {
		if i == rows-1 || j == columns-1 {
			return 0
		}
		return float64(rng.IntN(3) * rng.IntN(2+2*((i+j)%2)))
	})
}

func sparse(m mat.Matrix) *graph.CSR {
	rows, columns := m.Dims()
	var is, js []int32
	var weights []float64
	weighted := false
	for i := range rows {
		for j := range columns {
			if x := m.At(i, j); x != 0 {
				is, js, weights, weighted = append(is, int32(i)), append(js, int32(j)), append(weights, x), weighted || x != 1
			}
		}
	}
	if !weighted {
		weights = nil
	}
	return graph.FromEntries(rows, columns, is, js, weights)
}

// dataset takes each matrix as a graph of the shape that it has.
func dataset(adjacencies ...*mat.Dense) *graph.Dataset {
	n, _ := adjacencies[0].Dims()
	data := &graph.Dataset{IDs: graph.Numbered(n)}
	for i, a := range adjacencies {
		g := graph.Graph{Name: fmt.Sprint("g", i), Shape: graph.Directed, Out: sparse(a), In: sparse(a.T())}
		if _, columns := a.Dims(); columns != n {
			g.Shape, data.Columns = graph.TwoMode, graph.Numbered(columns)
		} else if mat.Equal(a, a.T()) {
			g.Shape, g.In = graph.Undirected, g.Out
		}
		data.Graphs = append(data.Graphs, g)
	}
	return data
}

// addTable adds two numbers, one of them with a gap, and a category with a gap. It returns their block.
func addTable(rng *rand.Rand, data *graph.Dataset, scale string) *mat.Dense {
	n := data.IDs.Len()
	age, income, team := make([]float64, n), make([]float64, n), make([]int32, n)
	var known float64
	for v := range n {
		age[v], income[v], team[v] = 3+rng.NormFloat64(), float64(v%3)+rng.Float64(), rng.Int32N(3)
		known += income[v] * float64(min(v, 1))
	}
	income[0], team[1] = known/float64(n-1), -1
	z := matrixOf(n, 5, func(v, c int) float64 {
		return []float64{age[v], income[v], indicator(team[v] == 0), indicator(team[v] == 1), indicator(team[v] == 2)}[c]
	})
	income[0] = math.NaN()
	data.Tables = append(data.Tables, graph.Table{
		Name: "people", Numbers: []graph.Numbers{{Name: "age", Values: age}, {Name: "income", Values: income}},
		Categories: []graph.Categories{{Name: "team", Levels: []string{"a", "b", "c"}, Codes: team}},
	})
	return tableBlock(z, 2, scale)
}

func addFeatures(data *graph.Dataset, counts *mat.Dense) {
	_, columns := counts.Dims()
	data.Features = append(data.Features, graph.Features{Name: "words", Names: graph.Numbered(columns), ByVertex: sparse(counts), ByFeature: sparse(counts.T())})
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

package edges_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/analysis/edges"
	"github.com/graphfuse/graphfuse/shared/graph"
)

const order = 9

func randomNetwork(t *testing.T, random *rand.Rand, shape graph.Shape) edges.Network {
	var source, target []int32
	var weights []float64
	for u := range int32(order) {
		for v := range int32(order) {
			if (u < v || u > v && shape == graph.Directed) && random.IntN(3) == 0 {
				source, target, weights = append(source, u), append(target, v), append(weights, []float64{1, 1, 1, -2, 3}[random.IntN(5)])
			}
		}
	}
	network, err := edges.Load(graph.FromEdges("g", shape, order, source, target, weights))
	if err != nil {
		t.Fatal(err)
	}
	return network
}

func dense(m *graph.CSR) *mat.Dense {
	rows, columns := m.Dims()
	d := mat.NewDense(rows, columns, nil)
	for i := range rows {
		js, weights := m.Row(i)
		for k, j := range js {
			d.Set(i, int(j), graph.Weight(weights, k))
		}
	}
	return d
}

func expect(t *testing.T, what string, got edges.Network, entry func(u, v int) float64) {
	t.Helper()
	want := dense(got.Out)
	want.Apply(func(u, v int, _ float64) float64 { return entry(u, v) }, want)
	if !mat.Equal(dense(got.Out), want) || !mat.Equal(dense(got.Transpose()), want.T()) {
		t.Errorf("%s is\n%v\nwant\n%v", what, mat.Formatted(dense(got.Out)), mat.Formatted(want))
	}
}

func TestOperationsMatchDenseOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for run := range 20 {
		shape := graph.Shape(run % 2)
		a, b, c := randomNetwork(t, random, shape), randomNetwork(t, random, shape), randomNetwork(t, random, graph.Undirected)
		da, db, dc := dense(a.Out), dense(b.Out), dense(c.Out)
		expect(t, "Sum", edges.Sum([]edges.Network{c, a, b}), func(u, v int) float64 {
			return math.Abs(da.At(u, v)) + math.Abs(db.At(u, v)) + math.Abs(dc.At(u, v))
		})
		coin := func(u, v int) float64 { return float64((u + v + u*int(shape)) % 2) }
		expect(t, "Reweigh", a.Reweigh(func(u, v int, w float64) float64 { return w * coin(u, v) }), func(u, v int) float64 { return da.At(u, v) * coin(u, v) })
		rest, dropped, err := a.Without(t.Context(), func(u, v int) bool { return coin(u, v) == 0 })
		if err != nil || rest.Count()+len(dropped) != a.Count() {
			t.Errorf("of %d edges, %d are left and %d dropped (%v)", a.Count(), rest.Count(), len(dropped), err)
		}
		expect(t, "Without", rest, func(u, v int) float64 { return da.At(u, v) * coin(u, v) })
		if rewired := a.Rewire(random); rewired.Count() > a.Count() || rewired.Count() < a.Count()/2 || mat.Equal(dense(rewired.Out), da) ||
			!mat.Equal(dense(rewired.Transpose()), dense(rewired.Out).T()) {
			t.Errorf("rewiring %d edges gave\n%v", a.Count(), mat.Formatted(dense(rewired.Out)))
		}
		first, second := edges.Exchange(a, b, func(u, v int) bool { return coin(u, v) == 1 })
		expect(t, "Exchange", first, func(u, v int) float64 { return da.At(u, v) + coin(u, v)*(db.At(u, v)-da.At(u, v)) })
		expect(t, "Exchange", second, func(u, v int) float64 { return db.At(u, v) + coin(u, v)*(da.At(u, v)-db.At(u, v)) })
		expect(t, "Square", edges.Network{Shape: graph.TwoMode, Out: a.Out, In: a.Transpose()}.Square(), func(u, v int) float64 {
			if u, v = min(u, v), max(u, v); u < order && v >= order {
				return da.At(u, v-order)
			}
			return 0
		})
	}
}

package path

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	gonumpath "gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/graphfuse/graphfuse/shared/graph"
)

func TestDistancesAgreeWithGonum(t *testing.T) {
	const n = 150
	for seed := range uint64(6) {
		rng, reference := rand.New(rand.NewPCG(seed, 0)), simple.NewWeightedUndirectedGraph(0, math.Inf(1))
		var source, target []int32
		var weights []float64
		for v := range n {
			reference.AddNode(simple.Node(v))
		}
		for len(source) < 200 {
			u, v, weight := rng.Int64N(n), rng.Int64N(n), 1.0
			if u == v || reference.HasEdgeBetween(u, v) {
				continue
			}
			if seed%2 == 1 {
				weight = rng.NormFloat64()
				weights = append(weights, weight)
			}
			source, target = append(source, int32(u)), append(target, int32(v))
			reference.SetWeightedEdge(reference.NewWeightedEdge(simple.Node(u), simple.Node(v), 1/math.Abs(weight)))
		}
		search := NewSearch(graph.FromEntries(n, n, source, target, weights), graph.FromEntries(n, n, target, source, weights))
		for from := range 5 {
			search.From(from)
			want, reached := gonumpath.DijkstraFrom(simple.Node(from), reference), []float64{}
			for v, got := range search.Distance {
				if distance := want.WeightTo(int64(v)); got != distance && !(math.Abs(got-distance) < 1e-9) {
					t.Fatalf("seed %d: %d to %d is %v, want %v", seed, from, v, got, distance)
				} else if !math.IsInf(got, 1) {
					reached = append(reached, got)
				}
			}
			slices.Sort(reached)
			if !slices.EqualFunc(search.Order, reached, func(v int32, d float64) bool { return search.Distance[v] == d }) {
				t.Fatalf("seed %d: the order is not every reached vertex, nearest first", seed)
			}
		}
	}
}

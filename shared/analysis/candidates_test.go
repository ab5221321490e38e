package analysis

import (
	"math/rand/v2"
	"testing"

	"github.com/graphfuse/graphfuse/shared/analysis/edges"
	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/graph"
)

// Twins point the same way, but are too idle to be among the busiest and share no neighbour.
func TestSearchFindsAlignedPairsAmongManyVertices(t *testing.T) {
	const n, d, twins = 3 * busiest, 16, 50
	random := rand.New(rand.NewPCG(1, 1))
	x := tall.New(n, 1).Map(d, func(_ int, _, row []float64) {
		for j := range row {
			row[j] = random.NormFloat64()
		}
	})
	for v := n - 2*twins; v < n; v += 2 {
		row := x.Row(v, make([]float64, d))
		row[0] += 0.3
		x.SetRow(v+1, row)
	}
	network, _ := edges.Load(graph.FromEdges("g", graph.Undirected, n, []int32{0}, []int32{1}, nil))
	p, err := newPairs(t.Context(), network, x, true)
	if err != nil {
		t.Fatal(err)
	}
	best, err := likeliest(t.Context(), linkModel{p, &clues{clueCosine: 1}}, twins, 1)
	if err != nil || len(best) != twins {
		t.Fatalf("got %d pairs (%v)", len(best), err)
	}
	for _, pair := range best {
		if pair.u < n-2*twins || pair.v != pair.u+1 {
			t.Errorf("%+v are no twins", pair)
		}
	}
}

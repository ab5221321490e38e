package edges

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/graphfuse/graphfuse/shared/graph"
)

type edge struct {
	source, target int32
	weight         float64
}

// Rewire returns the network after edges of like weight have traded their ends
// at random. Degrees and strengths stay about as they were: a few edges become
// repeats, or loops, which are dropped.
func (n Network) Rewire(random *rand.Rand) Network {
	const strata, fewest = 16, 32
	list := n.list(random)
	stratum := max(1, len(list))
	if n.Out.Weighted() {
		slices.SortStableFunc(list, func(a, b edge) int { return cmp.Compare(math.Abs(a.weight), math.Abs(b.weight)) })
		stratum = max(fewest, len(list)/strata+1)
	}
	var source, target []int32
	var weights []float64
	for like := range slices.Chunk(list, stratum) {
		random.Shuffle(len(like), func(a, b int) { like[a].target, like[b].target = like[b].target, like[a].target })
		for _, e := range like {
			if e.source != e.target || !n.OneMode() {
				source, target, weights = append(source, e.source), append(target, e.target), append(weights, e.weight)
			}
		}
	}
	if !n.Out.Weighted() {
		weights = nil
	}
	rows, columns := n.Out.Dims()
	if n.Shape == graph.Undirected {
		return Network{Out: graph.FromEntries(rows, rows, slices.Concat(source, target), slices.Concat(target, source), slices.Concat(weights, weights))}
	}
	return Network{n.Shape, graph.FromEntries(rows, columns, source, target, weights), graph.FromEntries(columns, rows, target, source, weights)}
}

// list returns each edge once, in random order, and an undirected one pointing either way.
func (n Network) list(random *rand.Rand) []edge {
	list := make([]edge, 0, n.Count())
	for u := range int32(len(n.Out.Offsets) - 1) {
		columns, weights := n.Out.Row(int(u))
		for k, v := range columns {
			e := edge{u, v, graph.Weight(weights, k)}
			if n.Shape == graph.Undirected {
				if u > v {
					continue
				}
				if random.IntN(2) == 0 {
					e.source, e.target = v, u
				}
			}
			list = append(list, e)
		}
	}
	random.Shuffle(len(list), func(a, b int) { list[a], list[b] = list[b], list[a] })
	return list
}

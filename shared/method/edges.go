package method

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/machine"
	"github.com/graphfuse/graphfuse/shared/parallel"
)

// edgeList is edges and hyperedges one by one, on the coordinator. Ego subgraphs and Go functions need it.
type edgeList struct {
	offsets []int64
	members []int32
	weights []float64
}

func (l *edgeList) add(ctx context.Context, g *graph.Graph, factor float64) error {
	add := func(weight float64, members ...int32) {
		l.offsets = append(l.offsets, int64(len(l.members)))
		l.members, l.weights = append(l.members, members...), append(l.weights, factor*weight)
	}
	if g.Shape == graph.Undirected || g.Shape == graph.Directed {
		return eachEntry(ctx, g.Out, func(u, v int32, weight float64) {
			if g.Shape == graph.Directed || u <= v {
				add(weight, min(u, v), max(u, v))
			}
		})
	}
	return eachRow(parallel.WithThreads(ctx, 1), g.In, func(_ int, members []int32, weights []float64) {
		if weights != nil && len(members) > 0 {
			add(meanOf(weights), members...)
		} else if len(members) > 0 {
			add(1, members...)
		}
	})
}

// addTo makes the list a group of the pool. An edge counts for its members, or with ego for each vertex next to all of them.
func (l *edgeList) addTo(ctx context.Context, p *pool, ego bool) error {
	n := len(p.mass)
	members := &graph.CSR{Width: n, Offsets: append(l.offsets, int64(len(l.members))), Columns: l.members}
	viewers := func(into, members []int32) []int32 { return append(into, slices.Compact(slices.Clone(members))...) }
	if ego {
		near, err := closedNeighbourhoods(members)
		if err != nil {
			return err
		}
		viewers = func(into, members []int32) []int32 { return commonNeighbours(into, near, members) }
	}
	bands, total := make([]entries, (len(l.weights)+bandRows-1)/bandRows), atomic.Int64{}
	err := parallel.Ranges(ctx, len(l.weights), bandRows, func(_, lo, hi int) error {
		band := &bands[lo/bandRows]
		for e := lo; e < hi; e++ {
			own, _ := members.Row(e)
			for band.rows = viewers(band.rows, own); len(band.columns) < len(band.rows); {
				band.columns, band.weights = append(band.columns, int32(e)), append(band.weights, l.weights[e])
			}
		}
		return checkPairs(total.Add(int64(len(band.rows))))
	})
	if err != nil {
		return err
	}
	var all entries
	for _, band := range bands {
		all = entries{append(all.rows, band.rows...), append(all.columns, band.columns...), append(all.weights, band.weights...)}
	}
	for k, v := range all.rows {
		p.mass[v] += math.Abs(all.weights[k])
	}
	p.groups = append(p.groups, group{members, weighted{graph.FromEntries(n, len(l.weights), all.rows, all.columns, all.weights), 1}})
	return nil
}

// checkPairs refuses a list of pairs that would not fit, with the copies that sorting it takes.
func checkPairs(count int64) error {
	if need := 64 * count; need > machine.Memory() {
		return job.Errorf(job.InsufficientMemory, "the ego subgraphs need over %s of memory, and %s is available: use --subgraph incident",
			machine.Size(need), machine.Size(machine.Memory()))
	}
	return nil
}

func closedNeighbourhoods(members *graph.CSR) (*graph.CSR, error) {
	count, n := members.Dims()
	var pairs entries
	for v := range int32(n) {
		pairs.rows, pairs.columns = append(pairs.rows, v), append(pairs.columns, v)
	}
	for e := range count {
		own, _ := members.Row(e)
		if len(own) > 2 {
			if err := checkPairs(int64(len(pairs.rows)) + int64(len(own))*int64(len(own))); err != nil {
				return nil, err
			}
		}
		for i, u := range own {
			for _, v := range own[:i] {
				pairs.rows, pairs.columns = append(pairs.rows, u, v), append(pairs.columns, v, u)
			}
		}
	}
	return graph.FromEntries(n, n, pairs.rows, pairs.columns, nil), nil
}

// commonNeighbours appends the vertices that are near every member. It looks
// through the smallest neighbourhood, so a hub costs only a logarithm.
func commonNeighbours(into []int32, near *graph.CSR, members []int32) []int32 {
	smallest, _ := near.Row(int(members[0]))
	for _, member := range members[1:] {
		if row, _ := near.Row(int(member)); len(row) < len(smallest) {
			smallest = row
		}
	}
	start := len(into)
	into = append(into, smallest...)
	for _, member := range members {
		if row, _ := near.Row(int(member)); &row[0] != &smallest[0] {
			into = into[:start+len(slices.DeleteFunc(into[start:], func(v int32) bool {
				_, found := slices.BinarySearch(row, v)
				return !found
			}))]
		}
	}
	return into
}

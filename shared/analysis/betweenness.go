package analysis

import (
	"context"
	"math"
	"slices"

	"github.com/graphfuse/graphfuse/shared/analysis/edges"
	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/batch"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/path"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/raw"
)

// searches is the input of a batch of path searches. Item i takes every Items-th source from the i-th.
type searches struct {
	Network edges.Network
	Sources raw.Slice[int32]
	Items   int
}

// traffic counts the shortest paths through each vertex, and along each entry of the network's transpose.
type traffic struct {
	Vertices, Entries raw.Slice[float32]
}

var countPaths = batch.Define("paths", func(ctx context.Context, in *searches, item int) (traffic, error) {
	n, _ := in.Network.Out.Dims()
	counter := pathCounter{
		Network: in.Network, search: path.NewSearch(in.Network.Out), logPaths: graph.Large[float64](n), onward: graph.Large[float64](n),
		traffic: traffic{make([]float32, n), graph.Large[float32](len(in.Network.Out.Columns))},
	}
	counter.steps = make([]step, 0, min(4*n, len(in.Network.Out.Columns)))
	for i := item; i < len(in.Sources) && ctx.Err() == nil; i += in.Items {
		counter.search.From(int(in.Sources[i]))
		counter.findSteps()
		counter.sendBack()
	}
	return counter.traffic, context.Cause(ctx)
})

// pathCounter runs Brandes's algorithm.
type pathCounter struct {
	edges.Network
	traffic
	search   *path.Search
	logPaths []float64 // the count of shortest paths overflows on a large lattice
	onward   []float64 // the paths that go on from each vertex
	steps    []step

	places []int // scratch
	shares []float64
}

// step is an edge on a shortest path, and the share of the paths to its end that take it.
type step struct {
	from, to int32
	entry    int64
	share    float64
}

// findSteps lists the last search's steps, by the distance of their ends.
func (c *pathCounter) findSteps() {
	order, distance := c.search.Order, c.search.Distance
	c.steps, c.logPaths[order[0]] = c.steps[:0], 0
	nearer := make([]uint64, len(distance)/64+1) // a bit for each vertex stays in cache
	for lo, hi := 0, 0; lo < len(order); lo = hi {
		for here := distance[order[lo]]; hi < len(order) && distance[order[hi]] == here; {
			hi++
		}
		ring := order[lo:hi]
		slices.Sort(ring) // rows are then read in the order of memory
		for _, to := range ring {
			c.findStepsTo(to, nearer)
		}
		for _, v := range ring {
			nearer[v/64] |= 1 << (v % 64)
		}
	}
}

func (c *pathCounter) findStepsTo(to int32, nearer []uint64) {
	const tie = 1e-12 // relative; equal lengths summed in another order
	in, distance := c.Transpose(), c.search.Distance
	before, weights := in.Row(int(to))
	places, count := slices.Grow(c.places[:0], len(before)+1)[:len(before)+1], 0
	for k, from := range before {
		places[count] = k
		count += int(nearer[uint32(from)/64] >> (uint32(from) % 64) & 1)
	}
	first, shares := len(c.steps), c.shares[:0]
	for _, k := range places[:count] {
		if from := before[k]; weights == nil || distance[from]+path.Length(weights, k) <= distance[to]*(1+tie) {
			c.steps, shares = append(c.steps, step{from, to, in.Start(int(to)) + int64(k), 1}), append(shares, c.logPaths[from])
		}
	}
	if c.places, c.shares = places, shares; len(shares) == 1 {
		c.logPaths[to] = shares[0]
	} else if len(shares) > 1 {
		c.logPaths[to] = tall.Softmax(shares)
		for i, share := range shares {
			c.steps[first+i].share = share
		}
	}
}

// sendBack credits each step and vertex with the paths that use it. In an
// undirected graph each path could be found from either end, so it counts by
// how far along it the vertex lies: that leaves the total as it is, and keeps
// a sampled source from flattering its neighbours (Geisberger's linear scaling).
func (c *pathCounter) sendBack() {
	clear(c.onward)
	distance := c.search.Distance
	for _, s := range slices.Backward(c.steps) {
		own, forEdge := 1.0, 1.0
		if c.Shape == graph.Undirected {
			own, forEdge = 1/distance[s.to], distance[s.from]+distance[s.to]
		}
		flow := s.share * (own + c.onward[s.to])
		c.onward[s.from] += flow
		c.Entries[s.entry] += float32(flow * forEdge)
	}
	for v, onward := range c.onward {
		if onward > 0 && c.Shape == graph.Undirected {
			onward *= 2 * distance[v]
		}
		if distance[v] > 0 {
			c.Vertices[v] += float32(onward)
		}
	}
}

// searchCount returns how many sources a fixed amount of work affords.
func searchCount(network edges.Network) int {
	const work, fewest, weightedCost = 200_000_000, 8, 2
	n, _ := network.Out.Dims()
	count := max(fewest, work/(len(network.Out.Columns)+4*n))
	if network.Out.Weighted() {
		count /= weightedCost
	}
	return count
}

// betweenness estimates, from searches at the sources, each vertex's share of
// the shortest paths between other vertices, and the edges with the highest shares.
func betweenness(ctx context.Context, network edges.Network, sources []int32, topEdges int) (vertices []float64, busiest []entry, err error) {
	const perItem, mostItems = 6, 32
	in := &searches{network, sources, min(mostItems, (len(sources)+perItem-1)/perItem)}
	var total traffic
	waiting, next := map[int]traffic{}, 0
	err = countPaths.Map(ctx, in, in.Items, func(item int, part traffic) error {
		for waiting[item] = part; waiting[next].Vertices != nil; next++ {
			total.add(waiting[next])
			delete(waiting, next)
			progress.Report(ctx, progress.Solve, float64(next+1)/float64(in.Items))
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	n := float64(len(total.Vertices))
	perPair := 1 / float64(len(sources)) / max(1, n-1)
	for _, count := range total.Vertices {
		vertices = append(vertices, min(1, float64(count)*perPair*n/max(1, n-2)))
	}
	return vertices, total.busiest(network, topEdges, perPair), nil
}

func (t *traffic) add(other traffic) {
	if t.Vertices == nil {
		*t = other
		return
	}
	for v, count := range other.Vertices {
		t.Vertices[v] += count
	}
	for k, count := range other.Entries {
		t.Entries[k] += count
	}
}

// busiest returns the edges that carry most, with an undirected edge's two directions together.
func (t *traffic) busiest(network edges.Network, count int, scale float64) []entry {
	in, best := network.Transpose(), newLeaders(count)
	for to := range int32(len(t.Vertices)) {
		for k, from := range neighbours(in, to) {
			e := entry{scale * float64(t.Entries[in.Start(int(to))+int64(k)]), from, to}
			if network.Shape == graph.Undirected {
				// Only the busier direction offers the edge, so most need not look up their twin.
				if 2*e.score < best.bar || e.score == 0 && from > to {
					continue
				}
				at, _ := slices.BinarySearch(neighbours(in, from), to)
				twin := scale * float64(t.Entries[in.Start(int(from))+int64(at)])
				if twin > e.score || twin == e.score && from > to {
					continue
				}
				e = entry{e.score + twin, min(from, to), max(from, to)}
			}
			best.offer(e)
		}
	}
	return best.sorted()
}

// route returns a shortest path and its length, or nil if there is none.
func route(network edges.Network, start, end int) ([]int32, float64) {
	n, _ := network.Out.Dims()
	c := pathCounter{Network: network, search: path.NewSearch(network.Out), logPaths: make([]float64, n)}
	if c.search.From(start); math.IsInf(c.search.Distance[end], 1) {
		return nil, 0
	}
	c.findSteps()
	stops := []int32{int32(end)}
	for _, s := range slices.Backward(c.steps) {
		if s.to == stops[len(stops)-1] {
			stops = append(stops, s.from)
		}
	}
	slices.Reverse(stops)
	return stops, c.search.Distance[end]
}

package analysis

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/parallel"
)

// The work that the search for likely links may do.
const (
	busiest      = 2000       // vertices, all of whose pairs are scored
	hubPartners  = 100_000    // the k-th busiest vertex also meets the busiest hubPartners/k
	nearPairs    = 1_500_000  // scored for sharing neighbours, and as many for pointing the same way
	twoStepPaths = 50_000_000 // followed to find shared neighbours
)

func nearPerVertex(n int) int { return max(1, nearPairs/n) }

// search looks for high scores among the pairs that have a reason for one: both
// ends are busy, they share neighbours, or they point the same way.
type search struct {
	linkModel
	best []*leaders // for each thread
}

// likeliest returns up to top unlinked pairs, from the highest score down.
func likeliest(ctx context.Context, model linkModel, top int, seed uint64) ([]entry, error) {
	s := search{model, make([]*leaders, parallel.Threads(ctx))}
	const reasons = 3 // a pair may be kept once for each, under different estimates
	for thread := range s.best {
		s.best[thread] = newLeaders(reasons * top)
	}
	if err := cmp.Or(s.sharingPairs(ctx), s.busyPairs(ctx), s.alignedPairs(ctx, seed)); err != nil {
		return nil, err
	}
	for _, other := range s.best[1:] {
		for _, e := range other.entries {
			s.best[0].offer(e)
		}
	}
	final := &leaders{size: top, entries: s.best[0].sorted()}
	err := rescore(ctx, model, final.entries)
	return final.sorted(), err
}

// consider offers a pair at the lower of its estimate and its score, which is
// only worked out if the estimate is high. So the outcome does not depend on timing.
func (s search) consider(thread int, u, v int32, shared float64) {
	if s.Shape == graph.Undirected && u > v {
		u, v = v, u
	}
	if estimate := s.estimate(u, v, shared); estimate >= s.best[thread].bar && (u != v || !s.OneMode()) && !s.linked(u, v) {
		s.best[thread].offer(entry{min(estimate, s.score(u, v)), u, v})
	}
}

func (s search) busyPairs(ctx context.Context) error {
	busy := func(m *graph.CSR) []entry {
		most := newLeaders(hubPartners)
		for v := range int32(len(m.Offsets) - 1) {
			most.offer(entry{score: degree(m, v), u: v})
		}
		return most.sorted()
	}
	sources := busy(s.Out)
	targets := sources
	if s.Shape != graph.Undirected {
		targets = busy(s.In)
	}
	return parallel.For(ctx, len(sources), func(thread, i int) error {
		count := hubPartners / (i + 1)
		if i < busiest {
			count = max(count, busiest)
		}
		if s.Shape == graph.Undirected {
			count = min(count, i)
		}
		for _, other := range targets[:min(count, len(targets))] {
			s.consider(thread, sources[i].u, other.u, 0)
		}
		return nil
	})
}

// sharingPairs considers, for each vertex, those with which it shares most neighbours, and those that link to it.
func (s search) sharingPairs(ctx context.Context) error {
	if !s.OneMode() {
		return nil
	}
	n, _ := s.Out.Dims()
	passable, tallies := s.passable(), make([][]float32, len(s.best))
	return parallel.Ranges(ctx, n, 256, func(thread, lo, hi int) error {
		if tallies[thread] == nil {
			tallies[thread] = graph.Large[float32](n)
		}
		tally, reached := tallies[thread], []int32(nil)
		for u := int32(lo); u < int32(hi); u++ {
			reached = s.twoSteps(u, passable, tally, reached[:0])
			for _, v := range neighbours(s.Out, u) {
				tally[v] = 0
			}
			for _, v := range mostShared(reached, tally, nearPerVertex(n)) {
				s.consider(thread, u, v, float64(tally[v]))
			}
			for _, v := range reached {
				tally[v] = 0
			}
			if s.Shape == graph.Directed {
				for _, v := range neighbours(s.In, u) {
					s.consider(thread, u, v, 0)
				}
			}
		}
		return nil
	})
}

// passable marks the vertices that paths are followed through: the least busy, which count for most.
func (s search) passable() []bool {
	n, _ := s.Out.Dims()
	paths := make([]float64, n+1) // through the vertices of each degree
	for w := range int32(n) {
		paths[int(degree(s.Out, w))] += degree(s.Out, w) * degree(s.Transpose(), w)
	}
	limit := 0
	for total := 0.0; limit <= n && total+paths[limit] <= twoStepPaths; limit++ {
		total += paths[limit]
	}
	passable := make([]bool, n)
	for w := range passable {
		passable[w] = int(degree(s.Out, int32(w))) < limit
	}
	return passable
}

// twoSteps adds up 1/degree(w) over the paths u → w → v, and lists each v. An undirected pair belongs to its lower end.
func (s search) twoSteps(u int32, passable []bool, tally []float32, reached []int32) []int32 {
	for _, w := range neighbours(s.Out, u) {
		if !passable[w] {
			continue
		}
		beyond := neighbours(s.Out, w)
		weight := 1 / float32(len(beyond))
		for k := len(beyond) - 1; k >= 0 && (beyond[k] > u || s.Shape == graph.Directed); k-- {
			if tally[beyond[k]] == 0 {
				reached = append(reached, beyond[k])
			}
			tally[beyond[k]] += weight
		}
	}
	return reached
}

// mostShared moves the count vertices with the highest tallies to the front, and returns them.
func mostShared(reached []int32, tally []float32, count int) []int32 {
	if len(reached) <= count {
		return reached
	}
	descending := func(a, b int32) int { return cmp.Compare(tally[b], tally[a]) }
	best := reached[:count]
	slices.SortFunc(best, descending)
	for i := count; i < len(reached); i++ {
		if v, last := reached[i], best[count-1]; tally[v] > tally[last] {
			at, _ := slices.BinarySearchFunc(best, v, descending)
			copy(best[at+1:], best[at:])
			best[at], reached[i] = v, last
		}
	}
	return best
}

// alignedPairs sorts the directions by the sides that they take of random
// planes, and considers the pairs that end up close together.
func (s search) alignedPairs(ctx context.Context, seed uint64) error {
	n, m := s.Out.Dims()
	if max(n, m) <= busiest {
		return nil
	}
	const planes, mostRounds = 32, 8
	perVertex := nearPerVertex(n)
	rounds := min(mostRounds, max(1, perVertex/8))
	for round := range rounds {
		random, normals := rand.New(rand.NewPCG(seed, uint64(round))), mat.NewDense(s.sources.d, planes, nil)
		normals.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, normals)
		sources, err := s.sources.sortedBySides(ctx, n, tall.NewFactor(normals))
		targets := sources
		if err == nil && !s.OneMode() {
			targets, err = s.targets.sortedBySides(ctx, m, tall.NewFactor(normals))
		}
		if err := cmp.Or(err, s.closePairs(ctx, sources, targets, perVertex/rounds)); err != nil {
			return err
		}
	}
	return nil
}

func (s search) closePairs(ctx context.Context, sources, targets []uint64, window int) error {
	return parallel.Ranges(ctx, len(sources), 256, func(thread, lo, hi int) error {
		for i := lo; i < hi; i++ {
			from := i + 1
			if s.Shape != graph.Undirected {
				from, _ = slices.BinarySearch(targets, sources[i])
				from = max(0, from-window/2)
			}
			for _, target := range targets[from:min(len(targets), from+window)] {
				s.consider(thread, int32(sources[i]), int32(target), 0)
			}
		}
		return nil
	})
}

// sortedBySides returns each vertex in the low half of a number whose high half has a bit for each plane.
func (e end) sortedBySides(ctx context.Context, n int, normals tall.Factor) ([]uint64, error) {
	codes := make([]uint64, n)
	err := parallel.Ranges(ctx, n, tall.Chunk, func(_, lo, hi int) error {
		heights := tall.New(hi-lo, e.d).Map(e.d, func(i int, _, to []float64) {
			for j, value := range e.part(int32(lo+i), directionPart) {
				to[j] = float64(value)
			}
		}).Times(normals)
		row := make([]float64, heights.D)
		for v := lo; v < hi; v++ {
			for _, height := range heights.Row(v-lo, row) {
				codes[v] = codes[v]<<1 | math.Float64bits(height)>>63
			}
			codes[v] = codes[v]<<32 | uint64(v)
		}
		return nil
	})
	slices.Sort(codes)
	return codes, err
}

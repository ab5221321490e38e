package path

import (
	"math"

	"github.com/graphfuse/graphfuse/shared/graph"
)

// Search finds the paths from one vertex at a time, reusing its memory.
type Search struct {
	// Distance is each vertex's distance from the last source, or +Inf.
	Distance []float64
	// Order lists the vertices that were reached, nearest first.
	Order []int32

	arcs  []*graph.CSR
	queue queue
}

// NewSearch returns a search that follows the rows of each matrix. Give a
// directed graph's matrix and its transpose to ignore direction.
func NewSearch(arcs ...*graph.CSR) *Search {
	n, _ := arcs[0].Dims()
	return &Search{Distance: make([]float64, n), Order: make([]int32, 0, n), arcs: arcs}
}

// Length returns the length of entry k of a row with these weights.
func Length(weights []float64, k int) float64 { return 1 / math.Abs(graph.Weight(weights, k)) }

// From fills Distance and Order.
func (s *Search) From(source int) {
	for v := range s.Distance {
		s.Distance[v] = math.Inf(1)
	}
	s.Distance[source], s.Order = 0, s.Order[:0]
	if s.arcs[0].Weighted() {
		s.dijkstra(int32(source))
	} else {
		s.breadthFirst(int32(source))
	}
}

func (s *Search) breadthFirst(source int32) {
	// A bit per vertex stays in cache where the distances do not.
	seen := make([]uint64, len(s.Distance)/64+1)
	seen[source/64] = 1 << (source % 64)
	s.Order = append(s.Order, source)
	for next := 0; next < len(s.Order) && len(s.Order) < len(s.Distance); next++ {
		u := s.Order[next]
		for _, m := range s.arcs {
			neighbours, _ := m.Row(int(u))
			for _, v := range neighbours {
				if word, bit := uint32(v)/64, uint64(1)<<(uint32(v)%64); seen[word]&bit == 0 {
					seen[word] |= bit
					s.Distance[v], s.Order = s.Distance[u]+1, append(s.Order, v)
				}
			}
		}
	}
}

func (s *Search) dijkstra(source int32) {
	s.queue.reset()
	s.queue.push(item{0, source})
	for nearest, ok := s.queue.pop(); ok; nearest, ok = s.queue.pop() {
		if nearest.distance > s.Distance[nearest.vertex] {
			continue // a shorter path was queued later
		}
		s.Order = append(s.Order, nearest.vertex)
		for _, m := range s.arcs {
			neighbours, weights := m.Row(int(nearest.vertex))
			for k, v := range neighbours {
				if through := nearest.distance + Length(weights, k); through < s.Distance[v] {
					s.Distance[v] = through
					s.queue.push(item{through, v})
				}
			}
		}
	}
}

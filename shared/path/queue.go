package path

import (
	"math"
	"math/bits"
)

type item struct {
	distance float64
	vertex   int32
}

// queue is a radix heap: a priority queue for distances that never fall below
// the last one popped. An item waits in the bucket of the highest bit in which
// it differs from that one, so all its moves are sequential in memory.
type queue struct {
	buckets [65][]item
	last    uint64
}

func (q *queue) reset() { q.last = 0 }

func (q *queue) push(it item) {
	b := bits.Len64(math.Float64bits(it.distance) ^ q.last)
	q.buckets[b] = append(q.buckets[b], it)
}

func (q *queue) pop() (item, bool) {
	for b := 1; len(q.buckets[0]) == 0; b++ {
		if b == len(q.buckets) {
			return item{}, false
		}
		q.spread(b)
	}
	top := len(q.buckets[0]) - 1
	it := q.buckets[0][top]
	q.buckets[0] = q.buckets[0][:top]
	return it, true
}

// spread makes bucket b's least distance the last one, which sends its items to lower buckets.
func (q *queue) spread(b int) {
	items := q.buckets[b]
	if len(items) == 0 {
		return
	}
	q.buckets[b], q.last = items[:0], math.MaxUint64
	for _, it := range items {
		q.last = min(q.last, math.Float64bits(it.distance))
	}
	for _, it := range items {
		q.push(it)
	}
}

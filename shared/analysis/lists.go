package analysis

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/result"
)

// shown is how many items a line of the answer names.
const shown = 5

// listed joins up to most items, and counts the rest.
func listed(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}

// firstFew joins the descriptions of the first of count items.
func firstFew(count int, describe func(i int) string) string {
	items := make([]string, min(count, shown))
	for i := range items {
		items[i] = describe(i)
	}
	return cmp.Or(listed(items, shown), "none")
}

func numbers(name string, values []float64) result.Column {
	return result.Column{Name: name, Number: func(row int) float64 { return values[row] }}
}

// idKeys returns a random number for each id that depends on the id and the seed alone.
func idKeys(ids *graph.IDs, seed int64) []uint64 {
	keys := graph.Large[uint64](ids.Len())
	var text []byte
	for i := range keys {
		text = ids.Append(text[:0], i)
		keys[i] = xxh3.HashSeed(text, uint64(seed))
	}
	return keys
}

// shuffled returns the vertices in the order of their keys.
func shuffled(keys []uint64) []int32 {
	// A key's low bits give way to its vertex, so that plain integers are sorted.
	mask := uint64(1)<<bits.Len(uint(len(keys))) - 1
	packed := make([]uint64, len(keys))
	for v, key := range keys {
		packed[v] = key&^mask | uint64(v)
	}
	slices.Sort(packed)
	order := make([]int32, len(keys))
	for i, p := range packed {
		order[i] = int32(p & mask)
	}
	return order
}

// order returns the vertices in an order that the seed fixes.
func (s *study) order() []int32 { return shuffled(idKeys(s.data.IDs, s.job.Seed)) }

// scramble spreads every bit of x over the result (the finaliser of SplitMix64).
func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// entry is a scored vertex, or pair of vertices.
type entry struct {
	score float64
	u, v  int32
}

// leaders keeps the highest of the entries that it is offered, each once.
type leaders struct {
	size    int
	entries []entry
	bar     float64 // nothing lower can get in
}

func newLeaders(size int) *leaders { return &leaders{size: size, bar: math.Inf(-1)} }

func (l *leaders) offer(e entry) {
	if e.score >= l.bar {
		if l.entries = append(l.entries, e); len(l.entries) > 2*l.size+64 {
			l.sorted()
		}
	}
}

// sorted returns the entries from the highest down.
func (l *leaders) sorted() []entry {
	slices.SortFunc(l.entries, func(a, b entry) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Or(cmp.Compare(a.u, b.u), cmp.Compare(a.v, b.v))
	})
	if l.entries = slices.Compact(l.entries); len(l.entries) >= l.size {
		l.entries, l.bar = l.entries[:l.size], l.entries[l.size-1].score
	}
	return l.entries
}

// highestOf returns up to count of the highest positive values, with their places.
func highestOf(values []float64, count int) []entry {
	best := newLeaders(count)
	for v, value := range values {
		if value > 0 {
			best.offer(entry{score: value, u: int32(v)})
		}
	}
	return best.sorted()
}

// highest names the vertices with the highest positive values.
func highest(ids *graph.IDs, values []float64) string {
	top := highestOf(values, shown)
	return firstFew(len(top), func(i int) string { return ids.At(int(top[i].u)) })
}

// pairColumns returns the source, target and score of each entry.
func pairColumns(entries []entry, sources, targets *graph.IDs, score string) []result.Column {
	return []result.Column{
		{Name: "source", Text: func(row int) string { return sources.At(int(entries[row].u)) }},
		{Name: "target", Text: func(row int) string { return targets.At(int(entries[row].v)) }},
		{Name: score, Number: func(row int) float64 { return entries[row].score }},
	}
}

package graph

import (
	"math"
	"math/bits"
	"unsafe"
)

// A run is one matrix's part of a merged band.
type run struct {
	matrix int
	end    int   // in words of the band
	at     int64 // in entries of the matrix
	census
}

// census is what merging found in some entries.
type census struct {
	entries, loops    int64
	repeats, bothWays int64
	unequal           bool // some pair has another weight each way
	weighted          bool // some weight is not 1
}

func (c *census) add(other census) {
	c.entries += other.entries
	c.loops += other.loops
	c.repeats += other.repeats
	c.bothWays += other.bothWays
	c.unequal = c.unequal || other.unequal
	c.weighted = c.weighted || other.weighted
}

// workbench is one thread's scratch memory.
type workbench struct {
	words, spare []uint64
	counts       []uint32
	columns      []int32
	weights      []float64
}

func entriesOf[E entry](words []uint64) []E {
	var e E
	return unsafe.Slice((*E)(unsafe.Pointer(unsafe.SliceData(words))), len(words)/len(e))
}

// mergeBand sorts a band's entries, and makes one of all that share a place.
func mergeBand[E entry](b *band, s *Space, w *workbench) (err error) {
	if w.words, err = b.load(s, w.words); err != nil {
		return err
	}
	sortEntries[E](w)
	entries := entriesOf[E](w.words)
	stride := len(w.words) / len(entries)
	for from, to := 0, 0; from < len(entries); {
		r := run{matrix: int(entries[from][0] >> matrixShift)}
		from, r.census = mergeRun(entries, from, to, b.base)
		to += int(r.entries)
		r.end = to * stride
		b.runs = append(b.runs, r)
	}
	return b.store(s, w.words[:b.size()])
}

// sortEntries sorts w.words by place, keeping the order of arrival among
// equals: that makes sums of repeats reproducible, and exactly symmetric.
func sortEntries[E entry](w *workbench) {
	entries := entriesOf[E](w.words)
	var varying uint64
	for i := range entries {
		varying |= entries[i][0] ^ entries[0][0]
	}
	w.spare = roomFor(w.spare[:0], len(w.words))[:len(w.words)]
	widest := min(max(bits.Len(uint(len(entries))), 4), 13)
	for _, field := range []uint64{varying & (1<<rowShift - 1) &^ flag, varying >> rowShift << rowShift} {
		lo, hi := bits.TrailingZeros64(field), bits.Len64(field)
		for lo < hi {
			passes := (hi - lo + widest - 1) / widest
			width := (hi - lo + passes - 1) / passes
			w.counts = roomFor(w.counts[:0], 1<<width)[:1<<width]
			countingSort(entriesOf[E](w.spare), entriesOf[E](w.words), w.counts, uint(lo))
			w.words, w.spare = w.spare, w.words
			lo += width
		}
	}
}

// countingSort orders entries by the digit at shift, which has len(counts) values.
func countingSort[E entry](to, from []E, counts []uint32, shift uint) {
	clear(counts)
	mask := uint64(len(counts) - 1)
	for i := range from {
		counts[from[i][0]>>(shift&63)&mask]++
	}
	var sum uint32
	for digit, count := range counts {
		counts[digit] = sum
		sum += count
	}
	for i := range from {
		next := &counts[from[i][0]>>(shift&63)&mask]
		to[*next] = from[i]
		*next++
	}
}

// mergeRun merges the sorted entries of the matrix that starts at from, writes
// them from to on, and returns where the next matrix starts.
func mergeRun[E entry](entries []E, from, to, base int) (next int, c census) {
	matrix, first := entries[from][0]>>matrixShift, to
	for from < len(entries) && entries[from][0]>>matrixShift == matrix {
		e := entries[from]
		e[0] &^= flag
		end := from + 1
		for end < len(entries) && entries[end][0]&^flag == e[0] {
			end++
		}
		if end > from+1 {
			e = mergeRepeats(entries[from:end], &c)
		}
		from = end
		weight := weightOf(e)
		if weight == 0 {
			continue
		}
		if len(e) > 1 && weight != float64(1+e[0]&flag) { // a pair listed both ways holds the sum of both
			c.weighted = true
		}
		if int(columnOf(e[0])) == base+rowOf(e[0]) {
			c.loops++
		}
		entries[to] = e
		to++
	}
	c.entries = int64(to - first)
	return from, c
}

// mergeRepeats returns the sum of entries at one place, flagged if the pair was listed both ways.
func mergeRepeats[E entry](entries []E, c *census) E {
	var (
		sum    [2]float64
		listed [2]int64
	)
	for _, e := range entries {
		sum[e[0]&flag] += weightOf(e)
		listed[e[0]&flag]++
	}
	merged := entries[0]
	merged[0] &^= flag
	c.repeats += max(listed[0]-1, 0)
	if sum[0] != 0 && sum[1] != 0 {
		merged[0] |= flag
		c.bothWays++
		c.unequal = c.unequal || len(merged) > 1 && !near(sum[0], sum[1])
	}
	if len(merged) > 1 {
		merged[len(merged)-1] = math.Float64bits(sum[0] + sum[1])
	}
	return merged
}

func weightOf[E entry](e E) float64 {
	if len(e) == 1 {
		return 1
	}
	return math.Float64frombits(e[len(e)-1])
}

// near reports whether two weights differ by no more than rounding.
func near(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Abs(a) }

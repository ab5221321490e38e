package graph

import (
	"math"
	"strconv"
)

// MaxIDs is the most ids that one numbering holds.
const MaxIDs = math.MaxInt32 - 1<<25

// IDs numbers distinct names from 0, in the order in which they were first
// added. Two spellings of the same accented letters are one name, and the
// first is kept. The zero value is empty. Any number of goroutines may read
// while none adds.
type IDs struct {
	text []byte  // the names, end to end
	ends []int64 // where each ends in text
	index
}

// NewIDs numbers the names, which must be distinct, in order.
func NewIDs(names []string) *IDs {
	return listed(len(names), func(text []byte, i int) []byte { return append(text, names[i]...) })
}

// Numbered returns the ids "0" to n−1.
func Numbered(n int) *IDs {
	return listed(n, func(text []byte, i int) []byte { return strconv.AppendInt(text, int64(i), 10) })
}

func listed(n int, appendName func(text []byte, i int) []byte) *IDs {
	ids := &IDs{ends: make([]int64, n)}
	for i := range n {
		ids.text = appendName(ids.text, i)
		ids.ends[i] = int64(len(ids.text))
	}
	ids.reindex()
	return ids
}

// Len returns how many ids there are.
func (ids *IDs) Len() int { return len(ids.ends) }

// At returns id i.
func (ids *IDs) At(i int) string { return string(ids.name(i)) }

// Append appends id i to text.
func (ids *IDs) Append(text []byte, i int) []byte { return append(text, ids.name(i)...) }

func (ids *IDs) name(i int) []byte {
	if i == 0 {
		return ids.text[:ids.ends[0]]
	}
	return ids.text[ids.ends[i-1]:ids.ends[i]]
}

// Lookup returns an id's number.
func (ids *IDs) Lookup(id string) (int, bool) {
	name := []byte(id)
	number := ids.find(keyOf(name), name)
	return max(int(number), 0), number >= 0
}

// Add returns a name's number, which is Len() if the name is new.
func (ids *IDs) Add(name []byte) int32 { return ids.add(keyOf(name), name) }

func (ids *IDs) add(k key, name []byte) int32 {
	if number := ids.find(k, name); number >= 0 {
		return number
	}
	number := int32(len(ids.ends))
	ids.text = append(roomFor(ids.text, len(name)), name...)
	ids.ends = append(roomFor(ids.ends, 1), int64(len(ids.text)))
	if ids.full(k) {
		ids.reindex()
	} else {
		ids.insert(k, number)
	}
	return number
}

// Names is a batch of names on their way into an [IDs]. Filling it does the
// part of the work that can run in parallel.
type Names struct {
	Text    []byte // what the names are cut from
	items   []item
	pending []int32
}

type item struct {
	key    key
	lo, hi uint32
}

// Reset empties the batch.
func (n *Names) Reset(text []byte) { n.Text, n.items = text, n.items[:0] }

// Len returns how many names the batch holds.
func (n *Names) Len() int { return len(n.items) }

// Cut adds the name Text[lo:hi].
func (n *Names) Cut(lo, hi uint32) { n.items = append(n.items, item{keyOf(n.Text[lo:hi]), lo, hi}) }

// AddAll adds the names in order, and returns their numbers in the memory of numbers.
func (ids *IDs) AddAll(names *Names, numbers []int32) []int32 {
	numbers = roomFor(numbers[:0], len(names.items))[:len(names.items)]
	pending, direct := names.pending[:0], ids.direct
	for i, it := range names.items {
		numbers[i] = -1
		if it.key < key(len(direct)) {
			numbers[i] = direct[it.key] - 1
		}
	}
	for i, number := range numbers {
		if number < 0 {
			pending = append(pending, int32(i))
		}
	}
	names.pending = pending
	for len(pending) > 0 {
		group := pending[:min(len(pending), groupSize)]
		pending = pending[len(group):]
		ids.guess(names.items, group, numbers)
		for _, i := range group {
			it := names.items[i]
			name := names.Text[it.lo:it.hi]
			if guess := numbers[i]; guess < 0 || !it.key.decimal() && string(ids.name(int(guess))) != string(name) {
				numbers[i] = ids.add(it.key, name)
			}
		}
	}
	return numbers
}

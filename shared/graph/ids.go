package graph

import (
	"math"
	"strconv"
	"sync"
)

// MaxIDs is the most ids that one numbering holds.
const MaxIDs = math.MaxInt32 - 1<<25

// IDs numbers distinct names from 0, in the order in which they were first
// added. Two spellings of the same accented letters are one name, and the
// first is kept. The zero value is empty. Any number of goroutines may read
// while none adds, and [IDs.Find] may also run beside [IDs.AddAll].
type IDs struct {
	text []byte  // the names, end to end
	ends []int64 // where each ends in text
	index
	adding sync.RWMutex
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

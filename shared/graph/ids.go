package graph

import "strconv"

// IDs numbers distinct names from 0.
type IDs struct {
	names   []string
	numbers map[string]int
}

// NewIDs numbers the names, which must be distinct, in order.
func NewIDs(names []string) *IDs {
	ids := &IDs{names, make(map[string]int, len(names))}
	for i, name := range names {
		ids.numbers[name] = i
	}
	return ids
}

// Numbered returns the ids "0" to n−1.
func Numbered(n int) *IDs {
	names := make([]string, n)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	return NewIDs(names)
}

// Len returns how many ids there are.
func (ids *IDs) Len() int { return len(ids.names) }

// At returns id i.
func (ids *IDs) At(i int) string { return ids.names[i] }

// Append appends id i to text.
func (ids *IDs) Append(text []byte, i int) []byte { return append(text, ids.names[i]...) }

// Lookup returns an id's number.
func (ids *IDs) Lookup(id string) (int, bool) {
	i, ok := ids.numbers[id]
	return i, ok
}

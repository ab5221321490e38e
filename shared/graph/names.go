package graph

import "slices"

// Names is a batch of names on their way into an [IDs].
type Names struct {
	Text []byte // what the names are cut from

	items   []item
	numbers []int32 // −1 where unknown
	pending []int32 // the items without a number
	sought  bool
}

type item struct {
	key    key
	lo, hi uint32
}

// Reset empties the batch.
func (n *Names) Reset(text []byte) { n.Text, n.items, n.sought = text, n.items[:0], false }

// Len returns how many names the batch holds.
func (n *Names) Len() int { return len(n.items) }

// Cut adds the name Text[lo:hi].
func (n *Names) Cut(lo, hi uint32) { n.items = append(n.items, item{keyOf(n.Text[lo:hi]), lo, hi}) }

// Find looks up the names that are known, which leaves AddAll only the others.
// That is most of the work, and batches can do it in any order.
func (ids *IDs) Find(names *Names) {
	numbers := roomFor(names.numbers[:0], len(names.items))[:len(names.items)]
	ids.adding.RLock()
	direct := ids.direct
	for i, it := range names.items {
		numbers[i] = -1
		if it.key < key(len(direct)) {
			numbers[i] = direct[it.key] - 1
		}
	}
	ids.adding.RUnlock()
	pending := names.pending[:0]
	for i, number := range numbers {
		if number < 0 {
			pending = append(pending, int32(i))
		}
	}
	names.numbers, names.pending, names.sought = numbers, pending[:0], true
	for group := range slices.Chunk(pending, groupSize) {
		ids.adding.RLock()
		ids.guess(names.items, group, numbers)
		for _, i := range group {
			if !ids.confirms(names, i) {
				names.pending = append(names.pending, i)
			}
		}
		ids.adding.RUnlock()
	}
}

// confirms reports whether item i's guessed number is right.
func (ids *IDs) confirms(names *Names, i int32) bool {
	it, guess := names.items[i], names.numbers[i]
	return guess >= 0 && (it.key.decimal() || string(ids.name(int(guess))) == string(names.Text[it.lo:it.hi]))
}

// AddAll adds the names in order, and returns their numbers, which last until the batch is reset.
func (ids *IDs) AddAll(names *Names) []int32 {
	if !names.sought {
		ids.Find(names)
	}
	if len(names.pending) == 0 {
		return names.numbers
	}
	ids.adding.Lock()
	defer ids.adding.Unlock()
	for group := range slices.Chunk(names.pending, groupSize) {
		ids.guess(names.items, group, names.numbers)
		for _, i := range group {
			if it := names.items[i]; !ids.confirms(names, i) {
				names.numbers[i] = ids.add(it.key, names.Text[it.lo:it.hi])
			}
		}
	}
	return names.numbers
}

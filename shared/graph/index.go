package graph

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"runtime"

	"golang.org/x/text/unicode/norm"
)

// A key is the value of a canonical decimal of up to nine digits, and for any
// other name a hash with textBits set. Its low half is the name's tag.
type key uint64

const textBits key = 1<<63 | 1<<31

func (k key) decimal() bool { return k&textBits == 0 }

// The hashes are secret so that no file can be made to collide. They never decide a number.
var (
	textSeed = maphash.MakeSeed()
	slotSeed = rand.Uint64()
)

const everyByte = 0x0101010101010101

func keyOf(name []byte) key {
	n := len(name)
	if n == 0 || n > 9 || name[0]-'0' > 9 || name[0] == '0' && n > 1 {
		return hashOf(name)
	}
	if n > 8 || cap(name) < 8 {
		return longKeyOf(name)
	}
	// All digits at once, right-aligned in one word.
	w := (binary.LittleEndian.Uint64(name[:8]) ^ '0'*everyByte) << (uint(64-8*n) & 63)
	if (w|(w+0x76*everyByte))&(0x80*everyByte) != 0 {
		return hashOf(name)
	}
	w = (w * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	w = (w * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return key(w * (10000<<32 + 1) >> 32)
}

func longKeyOf(name []byte) (value key) {
	for _, c := range name {
		if c-'0' > 9 {
			return hashOf(name)
		}
		value = value*10 + key(c-'0')
	}
	return value
}

func hashOf(name []byte) key {
	if !ascii(name) {
		name = canonical(name)
	}
	return key(maphash.Bytes(textSeed, name)) | textBits
}

func ascii(text []byte) bool {
	var all uint64
	if len(text) < 8 {
		for _, c := range text {
			all |= uint64(c)
		}
		return all < 0x80
	}
	for i := 0; i+8 < len(text); i += 8 {
		all |= binary.LittleEndian.Uint64(text[i:])
	}
	return (all|binary.LittleEndian.Uint64(text[len(text)-8:]))&(0x80*everyByte) == 0
}

// index finds a name's number. Both tables hold the number plus one, so that zero is empty.
type index struct {
	direct []int32  // by value, for the decimals below its length
	slots  []uint64 // tag<<32 | number+1, by linear probing, for the rest
	hashed int      // slots in use
}

func (x *index) home(k key) uint64 {
	hi, lo := bits.Mul64(uint64(k)^slotSeed, 0x9e3779b97f4a7c15)
	slot, _ := bits.Mul64(hi^lo, uint64(len(x.slots)))
	return slot
}

// probe returns the first slot from at that is empty or has k's tag, and its number or −1.
func (x *index) probe(k key, at uint64) (uint64, int32) {
	mask := uint64(len(x.slots) - 1)
	for ; ; at++ {
		if slot := x.slots[at&mask]; slot == 0 || uint32(slot>>32) == uint32(k) {
			return at & mask, int32(slot) - 1
		}
	}
}

func (x *index) full(k key) bool { return k >= key(len(x.direct)) && 8*(x.hashed+1) > 5*len(x.slots) }

func (x *index) insert(k key, number int32) {
	if k < key(len(x.direct)) {
		x.direct[k] = number + 1
		return
	}
	at := x.home(k)
	for x.slots[at] != 0 {
		at = (at + 1) & uint64(len(x.slots)-1)
	}
	x.slots[at] = uint64(k)<<32 | uint64(number+1)
	x.hashed++
}

// find returns a name's number, or −1.
func (ids *IDs) find(k key, name []byte) int32 {
	if k < key(len(ids.direct)) {
		return ids.direct[k] - 1
	}
	if ids.hashed == 0 {
		return -1
	}
	for at, number := ids.probe(k, ids.home(k)); ; at, number = ids.probe(k, at+1) {
		if number < 0 || k.decimal() || sameName(ids.name(int(number)), name) {
			return number
		}
	}
}

func sameName(a, b []byte) bool {
	return bytes.Equal(a, b) || bytes.Equal(canonical(a), canonical(b))
}

// canonical gives one spelling to names that look the same: composed accents, and plain spaces for no-break ones.
func canonical(name []byte) []byte {
	if noBreak := []byte("\u00a0"); bytes.Contains(name, noBreak) {
		name = bytes.ReplaceAll(name, noBreak, []byte(" "))
	}
	return norm.NFC.Bytes(name)
}

// groupSize is how many look-ups wait for memory together.
const groupSize = 256

// guess sets the numbers of a group of items by their tags alone, and brings
// the names that they must be compared with into cache. A look-up is three
// dependent loads; a loop for each lets the processor overlap the misses.
func (ids *IDs) guess(items []item, group, numbers []int32) {
	if ids.hashed == 0 {
		return
	}
	var (
		at      [groupSize]uint64
		touched uint64
	)
	for g, i := range group {
		at[g] = ids.home(items[i].key)
		touched += ids.slots[at[g]]
	}
	for g, i := range group {
		_, numbers[i] = ids.probe(items[i].key, at[g])
	}
	if !items[group[0]].key.decimal() && len(ids.text) > 0 {
		for g, i := range group {
			at[g] = uint64(ids.ends[max(numbers[i], 1)-1])
		}
		last := uint64(len(ids.text) - 1)
		for _, start := range at[:len(group)] {
			touched += uint64(ids.text[min(start, last)]) + uint64(ids.text[min(start+15, last)])
		}
	}
	runtime.KeepAlive(touched)
}

// reindex rebuilds both tables with room to grow. The direct table covers the
// widest range of decimals of which at least one in sixteen is an id.
func (ids *IDs) reindex() {
	keys := make([]key, ids.Len())
	var byLength [65]int
	for i := range keys {
		keys[i] = keyOf(ids.name(i))
		byLength[bits.Len64(uint64(keys[i]))]++
	}
	size, covered, below := 0, 0, byLength[0]
	for length := 1; length <= 30; length++ {
		below += byLength[length]
		if 16*below >= 1<<length && byLength[length]+byLength[length-1] > 0 {
			size, covered = 1<<length, below
		}
	}
	slots := max(2*(len(keys)-covered), len(keys)/4, 32)
	ids.index = index{direct: Large[int32](size), slots: Large[uint64](1 << bits.Len(uint(slots)))}
	for i, k := range keys {
		ids.insert(k, int32(i))
	}
}

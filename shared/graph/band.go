package graph

import "slices"

// An entry is one word, followed by its weight's bits if it has one. From the
// top, the word holds 20 bits of matrix number, 12 of row within the band, 31
// of column, and a flag. Before merging, the flag marks the mirror image of an
// undirected edge; afterwards, a pair that was listed both ways.
type entry interface{ [1]uint64 | [2]uint64 }

const (
	bandBits    = 12
	bandRows    = 1 << bandBits
	rowShift    = 32
	matrixShift = rowShift + bandBits
	flag        = 1

	// A band of more words is split, which bounds the memory of sorting it.
	maxBandWords = 1 << 21
)

func rowOf(word uint64) int      { return int(word >> rowShift & (bandRows - 1)) }
func columnOf(word uint64) int32 { return int32(uint32(word) >> 1) }

// A band holds the entries of neighbouring rows, in the order of their arrival until it is merged.
type band struct {
	tail  []uint64 // the words after the pages
	pages []page
	base  int   // the row that its entries count from
	runs  []run // once merged
}

func (b *band) size() int {
	if b.runs == nil {
		return len(b.pages)*pageWords + len(b.tail)
	}
	return b.runs[len(b.runs)-1].end
}

// extend makes room in a full tail. It starts small, so that a small graph takes little.
func (b *band) extend(s *Space) error {
	if len(b.tail) < pageWords {
		b.tail = append(make([]uint64, 0, max(4*len(b.tail), pageWords/64)), b.tail...)
		return nil
	}
	full, tail, err := s.seal(b.tail)
	b.pages, b.tail = append(b.pages, full), tail
	return err
}

// load returns the band's words in the memory of buffer.
func (b *band) load(s *Space, buffer []uint64) ([]uint64, error) {
	words := roomFor(buffer[:0], b.size())[:b.size()]
	return words, b.transfer(words, s.read, func(rest []uint64) { copy(rest, b.tail) })
}

// store overwrites the band's first words.
func (b *band) store(s *Space, words []uint64) error {
	return b.transfer(words, s.write, func(rest []uint64) { copy(b.tail, rest) })
}

func (b *band) transfer(words []uint64, paged func(page, []uint64) error, tail func([]uint64)) error {
	for _, p := range b.pages {
		n := min(len(words), pageWords)
		if err := paged(p, words[:n]); err != nil {
			return err
		}
		words = words[n:]
	}
	tail(words)
	return nil
}

// split returns the band as bands of at most maxBandWords, or of one row each, in row order.
func (b *band) split(s *Space, stride, rowBits int) ([]band, error) {
	const step = bandBits / 2
	if b.size() == 0 {
		return nil, nil
	}
	if b.size() <= maxBandWords || rowBits == 0 {
		return []band{*b}, nil
	}
	parts := slices.Repeat([]band{{base: b.base}}, 1<<step)
	deal := func(words []uint64) error {
		for ; len(words) > 0; words = words[stride:] {
			part := &parts[rowOf(words[0])>>(rowBits-step)%len(parts)]
			if len(part.tail) == cap(part.tail) {
				if err := part.extend(s); err != nil {
					return err
				}
			}
			part.tail = append(part.tail, words[:stride]...)
		}
		return nil
	}
	buffer := make([]uint64, pageWords)
	for i, p := range b.pages {
		if err := s.read(p, buffer); err != nil {
			return nil, err
		}
		s.giveBack(b.pages[i : i+1])
		if err := deal(buffer); err != nil {
			return nil, err
		}
	}
	if err := deal(b.tail); err != nil {
		return nil, err
	}
	var bands []band
	for i := range parts {
		some, err := parts[i].split(s, stride, rowBits-step)
		if err != nil {
			return nil, err
		}
		bands = append(bands, some...)
	}
	return bands, nil
}

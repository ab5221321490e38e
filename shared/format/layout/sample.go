package layout

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/graphfuse/graphfuse/shared/format/cell"
	"github.com/graphfuse/graphfuse/shared/format/rows"
)

// sampleRows is how many rows a decision looks at.
const sampleRows = 200

// Kind is what a cell, or most of a column, holds.
type Kind int

// The kinds.
const (
	Empty Kind = iota
	Number
	Date
	Text
)

func kindOf(text []byte) Kind {
	if _, _, ok := cell.Number(text, cell.Habits{}); ok {
		return Number
	}
	if cell.Missing(text) {
		return Empty
	}
	if _, _, ok := cell.Date(text, cell.Habits{}); ok {
		return Date
	}
	return Text
}

// sample is some rows near the top of a table.
type sample struct {
	*rows.Batch
	lo, hi int
}

// from returns the sample that starts at row lo of the head.
func from(t *rows.Table, lo int) sample {
	return sample{t.Head, lo, max(lo, min(len(t.Head.Rows), lo+sampleRows))}
}

// KindOf returns what most of the filled cells of a column hold, in a table's first rows.
func KindOf(t *rows.Table, column int) Kind { return from(t, 0).kind(column) }

// All reports whether every filled cell of a column passes a test, in a table's first rows.
func All(t *rows.Table, column int, test func([]byte) bool) bool { return from(t, 0).all(column, test) }

func (s sample) kind(column int) Kind {
	var counts [Text + 1]int
	for i := s.lo; i < s.hi; i++ {
		counts[kindOf(s.Cell(i, column))]++
	}
	for _, kind := range []Kind{Number, Date} {
		if 2*counts[kind] > s.hi-s.lo-counts[Empty] {
			return kind
		}
	}
	return Text * Kind(min(counts[Text]+counts[Number]+counts[Date], 1))
}

func (s sample) all(column int, test func([]byte) bool) bool {
	for i := s.lo; i < s.hi; i++ {
		if text := s.Cell(i, column); len(text) > 0 && !test(text) {
			return false
		}
	}
	return true
}

// numeric reports whether columns lo to hi−1 hold nothing but numbers and gaps.
func (s sample) numeric(lo, hi int) bool {
	for column := lo; column < hi; column++ {
		if !s.all(column, func(text []byte) bool { return kindOf(text) <= Number }) {
			return false
		}
	}
	return true
}

// resembles reports whether the first two columns have an id that is one of
// the names, but for a number at its end. A repeat of the names themselves does not count.
func (s sample) resembles(names []string) bool {
	const digits = "0123456789"
	for i := s.lo; i < s.hi; i++ {
		if string(s.Cell(i, 0)) == names[0] && string(s.Cell(i, len(names)-1)) == names[len(names)-1] {
			continue
		}
		for _, name := range names {
			for column := range 2 {
				if stem := strings.TrimRight(name, digits); string(bytes.TrimRight(s.Cell(i, column), digits)) == stem && (stem != "" || string(s.Cell(i, column)) == name) {
					return true
				}
			}
		}
	}
	return false
}

func (s sample) distinct(column int) bool {
	seen := map[string]bool{}
	return s.all(column, func(text []byte) bool {
		defer func() { seen[string(text)] = true }()
		return !seen[string(text)]
	})
}

// width returns the most common count of cells, and the first of those in a tie.
func (s sample) width() (width int) {
	counts := map[int]int{}
	for _, row := range s.Rows[min(s.lo, len(s.Rows)):min(s.hi, len(s.Rows))] {
		if counts[int(row.Count)]++; counts[int(row.Count)] > counts[width] {
			width = int(row.Count)
		}
	}
	return width
}

// extent returns how many columns are in use among the rows of the given width.
func (s sample) extent(width int) (extent int) {
	for i := s.lo; i < s.hi; i++ {
		if int(s.Rows[i].Count) == width {
			extent = max(extent, s.Extent(i))
		}
	}
	return extent
}

func filled(b *rows.Batch, i int) (n int) {
	for column := range int(b.Rows[i].Count) {
		n += min(len(b.Cell(i, column)), 1)
	}
	return n
}

// counting reports whether names are 0, 1, 2 and so on, as pandas calls unnamed columns.
func counting(names []string) bool {
	for i, name := range names {
		if name != strconv.Itoa(i) {
			return false
		}
	}
	return len(names) > 0
}

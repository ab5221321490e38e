package rows

import (
	"io"
	"strconv"
)

// BatchCells is about how many cells a reader should put in a batch.
const BatchCells = 1 << 14

// Generate returns a table of count rows from memory. Fill adds row i's cells, from several goroutines.
func Generate(file, format, unit string, names []string, count int, fill func(b *Batch, i int)) *Table {
	next, size := 0, max(BatchCells/max(len(names), 1), 1)
	t := &Table{File: file, Format: format, Names: names, Progress: func() float64 { return float64(next) / float64(max(count, 1)) }}
	t.Next = func(b *Batch) error {
		lo, hi := next, min(next+size, count)
		if next = hi; lo == hi {
			return io.EOF
		}
		b.File, b.Unit, b.Line = file, unit, int64(lo+1)
		b.Finish = func(b *Batch) error {
			for i := lo; i < hi; i++ {
				fill(b, i)
				b.EndRow(i - lo)
			}
			return nil
		}
		return nil
	}
	_ = t.Start() // nothing above fails
	if next == count {
		t.Next = nil
	}
	return t
}

// Labels names Count things in order.
type Labels struct {
	Count  int
	Append func(text []byte, i int) []byte
}

// Counting returns count labels that are the numbers from first.
func Counting(first, count int) Labels {
	return Labels{count, func(text []byte, i int) []byte { return strconv.AppendInt(text, int64(first+i), 10) }}
}

// Listing returns the given labels.
func Listing(names []string) Labels {
	return Labels{len(names), func(text []byte, i int) []byte { return append(text, names[i]...) }}
}

// EdgeNames are the columns of a network's edges.
var EdgeNames = []string{"source", "target", "weight"}

// Entries are the cells of a matrix that are not zero.
type Entries struct {
	Rows, Columns Labels
	Row, Column   []int32
	Weight        []float64
}

// Add appends an entry, unless it is zero.
func (e *Entries) Add(row, column int, weight float64) {
	if weight != 0 {
		e.Row, e.Column, e.Weight = append(e.Row, int32(row)), append(e.Column, int32(column)), append(e.Weight, weight)
	}
}

// Table returns the entries as edges, which are directed if the matrix is not symmetric.
func (e *Entries) Table(file, format string, twoMode bool) *Table {
	t := Generate(file, format, "entry", EdgeNames, len(e.Row), func(b *Batch, k int) {
		b.EndCell(e.Rows.Append(b.Text, int(e.Row[k])))
		b.EndCell(e.Columns.Append(b.Text, int(e.Column[k])))
		b.AddFloat(e.Weight[k])
	})
	t.Declared = Declared{Network: true, Direction: IfAsymmetric, TwoMode: twoMode, Vertices: e.Rows, Columns: e.Columns}
	return t
}

package rows

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/graphfuse/graphfuse/shared/job"
)

// Span is the place of a cell in a batch's text.
type Span struct{ Lo, Hi uint32 }

// Row is the place of a row among a batch's cells, and its line after the batch's own.
type Row struct{ First, Count, Line uint32 }

// Batch is some consecutive rows. Its cells are trimmed, and valid UTF-8 if they were read as text.
type Batch struct {
	Text  []byte
	Cells []Span
	Rows  []Row

	File      string
	Unit      string // what Line counts; "" for lines
	Line      int64
	Skipped   int64 // titles, comments and repeated headers
	Multiline bool  // some cell holds a line break

	// Finish, if set, does the part of reading that can run beside other batches.
	Finish func(*Batch) error

	ended uint32 // cells in the rows that EndRow made
}

// Reset empties the batch, and keeps its memory.
func (b *Batch) Reset() { *b = Batch{Text: b.Text[:0], Cells: b.Cells[:0], Rows: b.Rows[:0]} }

// Clone returns a copy that shares no memory with b.
func (b *Batch) Clone() *Batch {
	c := *b
	c.Text, c.Cells, c.Rows = slices.Clone(b.Text), slices.Clone(b.Cells), slices.Clone(b.Rows)
	return &c
}

// Span returns the place of a cell that row i has.
func (b *Batch) Span(i, column int) Span { return b.Cells[int(b.Rows[i].First)+column] }

// Cell returns a cell of row i, which is empty past the row's end.
func (b *Batch) Cell(i, column int) []byte {
	if column >= int(b.Rows[i].Count) {
		return nil
	}
	span := b.Span(i, column)
	return b.Text[span.Lo:span.Hi]
}

// Strings returns the cells of row i.
func (b *Batch) Strings(i int) []string {
	cells := make([]string, b.Rows[i].Count)
	for column := range cells {
		cells[column] = string(b.Cell(i, column))
	}
	return cells
}

// Extent returns how many cells row i has, without the empty ones at its end.
func (b *Batch) Extent(i int) int {
	n := int(b.Rows[i].Count)
	for n > 0 && len(b.Cell(i, n-1)) == 0 {
		n--
	}
	return n
}

// Add appends a cell to the row being built.
func (b *Batch) Add(text string) { b.EndCell(append(b.Text, text...)) }

// AddFloat appends a number.
func (b *Batch) AddFloat(x float64) { b.EndCell(AppendFloat(b.Text, x)) }

// AppendFloat writes a number so that it reads back exactly, and a whole one as an id would be.
func AppendFloat(text []byte, x float64) []byte {
	if x == math.Trunc(x) && math.Abs(x) < 1<<53 {
		return strconv.AppendInt(text, int64(x), 10)
	}
	return strconv.AppendFloat(text, x, 'g', -1, 64)
}

// EndCell takes b.Text with one cell appended to it.
func (b *Batch) EndCell(text []byte) {
	b.Cells = append(b.Cells, Span{uint32(len(b.Text)), uint32(len(text))})
	b.Text = text
}

// EndRow makes a row of the cells added since the last one.
func (b *Batch) EndRow(line int) {
	b.Rows = append(b.Rows, Row{b.ended, uint32(len(b.Cells)) - b.ended, uint32(line)})
	b.ended = uint32(len(b.Cells))
}

// Where names the file and line of row i.
func (b *Batch) Where(i int) string {
	return fmt.Sprintf("%s, %s %d", b.File, cmp.Or(b.Unit, "line"), b.Line+int64(b.Rows[i].Line))
}

// Errorf returns an error about row i.
func (b *Batch) Errorf(i int, format string, args ...any) error {
	return Errorf(b.Where(i), format, args...)
}

// Errorf returns an error about a file, or a place in one.
func Errorf(where, format string, args ...any) error {
	return job.Errorf(job.BadInput, "%s: %s", where, fmt.Sprintf(format, args...))
}

// Quote returns a user's text as it should stand in a message.
func Quote[T ~string | ~[]byte](text T) string {
	const longest = 60
	if len(text) > longest {
		return fmt.Sprintf("%.*q...", longest, string(text[:min(len(text), 4*longest)]))
	}
	return strconv.Quote(string(text))
}

// Mirror adds, for each chosen row whose first two cells differ, a copy with those two swapped.
func (b *Batch) Mirror(chosen func(i int) bool) {
	for i, row := range b.Rows {
		if chosen(i) && string(b.Cell(i, 0)) != string(b.Cell(i, 1)) {
			first := len(b.Cells)
			b.Cells = append(b.Cells, b.Cells[row.First:row.First+row.Count]...)
			b.Cells[first], b.Cells[first+1] = b.Cells[first+1], b.Cells[first]
			b.Rows = append(b.Rows, Row{uint32(first), row.Count, row.Line})
		}
	}
}

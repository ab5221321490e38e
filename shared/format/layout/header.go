package layout

import (
	"bytes"
	"slices"

	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/job"
)

// maxTitles is how many rows may stand above a header.
const maxTitles = 30

// A judge knows the headers of one kind of table.
type judge struct {
	// known reports whether a row has names that make it a header.
	known func(cells []string) bool
	// likely reports whether row i is a header by its looks.
	likely func(t *rows.Table, i int) bool
}

func (j judge) isHeader(t *rows.Table, i int) bool {
	return j.known(t.Head.Strings(i)) || j.likely(t, i)
}

// dropTitles drops what stands above the table itself.
func (j judge) dropTitles(t *rows.Table) {
	if len(t.Head.Rows) > 0 && bytes.HasPrefix(t.Head.Cell(0, 0), []byte("sep=")) { // a hint for Excel
		skip(t, 1)
	}
	skip(t, leadingComments(t, j))
	skip(t, j.titles(t))
}

func skip(t *rows.Table, n int) {
	t.Head.Rows, t.Head.Skipped = t.Head.Rows[n:], t.Head.Skipped+int64(n)
}

func marked(text []byte) bool { return len(text) > 0 && (text[0] == '#' || text[0] == '%') }

// leadingComments counts the first rows that start with # or %, if no later row does and they are no header.
func leadingComments(t *rows.Table, j judge) (n int) {
	head := t.Head
	for n < len(head.Rows) && marked(head.Cell(n, 0)) {
		n++
	}
	rest := from(t, n)
	switch {
	case n == 0 || n == len(head.Rows) || !rest.all(0, func(text []byte) bool { return !marked(text) }):
		return 0
	case int(head.Rows[n-1].Count) != rest.width():
		return n
	case j.known(head.Strings(n-1)) || rest.kind(0) != Number:
		return n - 1
	}
	return n
}

// titles counts the rows above a known header that are narrower than it or set
// off by an empty line, or else the narrow rows above a likely header or an empty line.
func (j judge) titles(t *rows.Table) int {
	head, widest, gaps := t.Head, 0, 0
	gapAbove := func(i int) bool { return head.Rows[i].Line > head.Rows[i-1].Line+1 && !head.Multiline }
	limit := min(len(head.Rows), maxTitles+1)
	for i := range limit {
		setOff := i > 0 && gapAbove(i) && gaps == 0
		if (setOff || filled(head, i) > widest) && j.known(head.Strings(i)) {
			return i
		}
		if widest = max(widest, filled(head, i)); setOff {
			gaps++
		}
	}
	widest = 0
	for i := 1; i < limit; i++ {
		widest = max(widest, filled(head, i-1))
		if next := filled(head, i); widest < next && gapAbove(i) || 2*widest <= next && j.likely(t, i) {
			return i
		}
	}
	return 0
}

// takeHeader settles whether the first row is a header, and holds all rows to one width.
func (j judge) takeHeader(t *rows.Table, setting job.YesNo) error {
	if t.Names != nil {
		return conform(t, len(t.Names), len(t.Names))
	}
	head := t.Head
	header := len(head.Rows) > 0 && (setting == job.Yes || setting == "" && j.isHeader(t, 0))
	t.Header = &header
	if !header {
		body := from(t, 0)
		width := body.width()
		if setting == "" && len(t.Comment) == width && j.known(t.Comment) {
			t.Names = t.Comment
		}
		return conform(t, body.extent(width), width)
	}
	t.Names = head.Strings(0)
	if hasRowNames(t) {
		t.Names = slices.Insert(t.Names, 0, "")
	}
	width := len(t.Names)
	extent := max(from(t, 0).extent(width), head.Extent(0)+width-int(head.Rows[0].Count))
	head.Rows, t.Names = head.Rows[1:], t.Names[:extent]
	return conform(t, extent, width)
}

// hasRowNames reports whether the rows start with a cell that the header does
// not name, as R writes them: in quotes, like the header, and each different.
func hasRowNames(t *rows.Table) bool {
	head, body := t.Head, from(t, 1)
	quoted := func(i int) bool { lo := head.Span(i, 0).Lo; return lo > 0 && head.Text[lo-1] == '"' }
	width := int(head.Rows[0].Count) + 1
	return body.width() == width && body.extent(width) == width && quoted(0) && quoted(1) && body.distinct(0)
}

// conform makes rows of fewer than width cells, or more than most, an error. It drops repeats of the header.
func conform(t *rows.Table, width, most int) error {
	if width > rows.MaxColumns {
		return rows.Errorf(t.File, "it has %d columns, and the limit is %d", width, rows.MaxColumns)
	}
	t.Width = width
	var header []string
	if t.Header != nil && *t.Header && slices.ContainsFunc(t.Names, func(name string) bool { return kindOf([]byte(name)) == Text }) {
		header = t.Names
	}
	return t.Rewrite(func(b *rows.Batch) error {
		kept := plainRows(b, width, header)
		for i := kept; i < len(b.Rows); i++ {
			count := int(b.Rows[i].Count)
			misfit := count < width || count > most && b.Extent(i) > most
			switch {
			case misfit && !marked(b.Cell(i, 0)):
				return misfitError(b, i, width)
			case misfit || header != nil && string(b.Cell(i, 0)) == header[0] && slices.Equal(b.Strings(i)[:width], header):
				b.Skipped++
			default:
				b.Rows[kept] = b.Rows[i]
				kept++
			}
		}
		b.Rows = b.Rows[:kept]
		return nil
	})
}

// plainRows counts the first rows that have the right width, and do not start like the header.
func plainRows(b *rows.Batch, width int, header []string) int {
	text, cells, name := b.Text, b.Cells, ""
	if header != nil {
		name = header[0]
	}
	for i, row := range b.Rows {
		first := cells[row.First]
		// The byte comes first because it rarely matches, so the branch is predictable.
		if int(row.Count) != width || name == "" && first.Lo == first.Hi ||
			name != "" && int(first.Lo) < len(text) && text[first.Lo] == name[0] && string(text[first.Lo:first.Hi]) == name {
			return i
		}
	}
	return len(b.Rows)
}

func misfitError(b *rows.Batch, i, width int) error {
	remedy := "complete or remove it"
	if int(b.Rows[i].Count) > width {
		remedy = "put quotes around any cell that holds the separator"
	}
	return b.Errorf(i, "the row that starts with %s has %d cells, and the table has %d columns: %s; if rows are lists of vertices, pass --layout adjlist or --layout hyperedges",
		rows.Quote(b.Cell(i, 0)), b.Rows[i].Count, width, remedy)
}

// contrast counts the columns where row i has text above numbers or dates, and those where it is like them.
func contrast(t *rows.Table, i int) (differs, alike int) {
	below := from(t, i+1)
	for column := range min(int(t.Head.Rows[i].Count), 50) {
		own := kindOf(t.Head.Cell(i, column))
		if kind := below.kind(column); kind != Number && kind != Date {
			continue
		} else if own == Text {
			differs++
		} else if own == kind {
			alike++
		}
	}
	return differs, alike
}

// likelyEdgeHeader judges a row above edges. Where all is text, a header is
// made of names that no edge uses, and that are usual words or look unlike the ids.
func likelyEdgeHeader(t *rows.Table, i int) bool {
	head, below := t.Head, from(t, i+1)
	names := head.Strings(i)
	differs, alike := contrast(t, i)
	switch {
	case len(names) < 2 || names[0] == "":
		return len(names) > 2 && names[1] != "" && (alike == 0 || counting(names[1:]))
	case counting(names):
		return below.kind(0) == Text && below.kind(1) == Text
	case differs+alike > 0:
		return alike == 0 && (differs > 1 || !below.resembles(names[:2]) || Named(names, WeightNames...) >= 0)
	}
	return couldBeHeader(t, i) && (vertexWord(names[0]) || vertexWord(names[1]) || unlike(below, i, 0) && unlike(below, i, 1))
}

// couldBeHeader reports whether a row starts with two words that are like no id below them.
func couldBeHeader(t *rows.Table, i int) bool {
	_, alike := contrast(t, i)
	return alike == 0 && kindOf(t.Head.Cell(i, 0)) == Text && kindOf(t.Head.Cell(i, 1)) == Text && !from(t, i+1).resembles(t.Head.Strings(i)[:2])
}

// unlike reports whether a cell of row i lacks a trait that all of many cells below it have.
func unlike(below sample, i, column int) bool {
	traits := []func([]byte) bool{
		func(text []byte) bool { return bytes.ContainsAny(text, "0123456789") },
		func(text []byte) bool { return bytes.ContainsAny(text, "@./") },
		func(text []byte) bool { return bytes.Equal(text, bytes.ToUpper(text)) },
	}
	return below.hi-below.lo >= 5 && slices.ContainsFunc(traits, func(has func([]byte) bool) bool {
		return !has(below.Cell(i, column)) && below.all(column, has)
	})
}

// namesAny reports whether a row holds one of the columns that the user named.
func namesAny(cells []string, columns ...string) bool {
	return slices.ContainsFunc(columns, func(column string) bool {
		return kindOf([]byte(column)) == Text && slices.ContainsFunc(cells, is(Fold(column)))
	})
}

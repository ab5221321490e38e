package layout

import (
	"context"
	"slices"
	"strings"

	"github.com/graphfuse/graphfuse/shared/format/cell"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/job"
)

// margins is a guess at a matrix's labels.
type margins struct {
	names    []string // of the columns with the corner, or nil
	labelled bool     // the first column names the rows
	body     sample
	width    int
}

// marginsOf finds the labels of a table that is a matrix.
func marginsOf(t *rows.Table, setting job.YesNo) (m margins) {
	m.names, m.body = t.Names, from(t, 0)
	if t.Names == nil && len(t.Head.Rows) > 0 && (setting == job.Yes || setting == "" && likelyMatrixHeader(t)) {
		m.names, m.body = t.Head.Strings(0), from(t, 1)
	}
	count := m.body.width()
	if m.names != nil && len(m.names) == count-1 && m.body.extent(count) == count {
		m.names = slices.Concat([]string{""}, m.names)
	}
	for m.width = len(m.names); m.width > 0 && m.names[m.width-1] == ""; {
		m.width--
	}
	m.width = max(m.width, m.body.extent(count))
	m.labelled = m.body.kind(0) > Number
	if m.names != nil && m.width > 1 {
		m.names = append(slices.Clone(m.names), make([]string, m.width)...)[:m.width]
		corner := m.names[0]
		m.labelled = m.labelled || Index(corner) || Named(m.names[:1], IDNames...) == 0 ||
			kindOf([]byte(corner)) == Text && (m.rowsAmongColumns() || vertexWord(corner) && !vertexWord(m.names[1]))
	}
	return m
}

func likelyMatrixHeader(t *rows.Table) bool {
	names, body := t.Head.Strings(0), from(t, 1)
	if names[0] == "" && body.kind(0) != Empty && body.distinct(0) && len(body.Cell(min(1, len(t.Head.Rows)-1), 0)) > 0 && filled(t.Head, 0) == len(names)-1 {
		return true
	}
	if len(names) == body.width()-1 || counting(names) && len(names) > 2 && (t.Next != nil || len(t.Head.Rows) != len(names)) {
		return true
	}
	isText := func(name string) bool { return kindOf([]byte(name)) > Number }
	return slices.ContainsFunc(names[1:], isText) || isText(names[0]) && (body.kind(0) == Number || vertexWord(names[0]) && yearsOrCounts(names[1:]))
}

// rowsAmongColumns reports whether the first column holds different names that the header has too.
func (m margins) rowsAmongColumns() bool {
	if len(m.names) < 2 || m.body.hi == m.body.lo {
		return false
	}
	columns := map[string]bool{}
	for _, name := range m.names[1:] {
		columns[Fold(name)], columns[unmangled(name)] = true, true
	}
	return m.body.distinct(0) && m.body.all(0, func(text []byte) bool { return columns[Fold(string(text))] })
}

// unmangled undoes what R does to a column's name: X7 for 7, and V1 for no name.
func unmangled(name string) string {
	if len(name) > 1 && (name[0] == 'X' || name[0] == 'V') && name[1]-'0' <= 9 {
		name = name[1:]
	}
	return Fold(name)
}

// looksLikeMatrix reports whether a table makes sense as a matrix, and little as a list of edges.
func looksLikeMatrix(t *rows.Table, j judge) bool {
	if len(t.Head.Rows) < 2 || t.Head.Rows[1].Count < 3 {
		return false
	}
	m := marginsOf(t, "")
	count := len(t.Head.Rows) - m.body.lo
	if m.width >= 3 && m.labelled && m.rowsAmongColumns() && (count == m.width-1 || m.width > 8) {
		return m.body.kind(1) <= Number
	}
	if m.width < 3 || !m.body.numeric(1, m.width) {
		return false
	}
	if m.labelled || j.known(m.names) {
		return m.names != nil && Index(m.names[0]) && m.body.kind(0) == Text && m.body.distinct(0) && !j.known(m.names)
	}
	if t.Next != nil {
		return m.width > 8 && count <= m.width
	}
	return count == m.width && (count > 3 || m.zeroDiagonal() || !m.body.all(1, whole))
}

func whole(text []byte) bool { return !strings.ContainsAny(string(text), ".,") }

func (m margins) zeroDiagonal() bool {
	for i := range m.width {
		if x, _, _ := cell.Number(m.body.Cell(m.body.lo+i, i), cell.Habits{}); x != 0 {
			return false
		}
	}
	return true
}

// matrix reads a whole table as a matrix. One that was only guessed to be a matrix must have labels or be square.
func matrix(ctx context.Context, t *rows.Table, r job.Reading, guessed bool) (*rows.Table, error) {
	m := marginsOf(t, r.Header)
	if t.Names == nil {
		header := m.names != nil
		t.Header, t.Head.Rows = &header, t.Head.Rows[m.body.lo:]
	}
	t.Names = m.names
	if err := conform(t, m.width, max(m.width, from(t, 0).width())); err != nil {
		return nil, err
	}
	g := &grid{table: t, reading: cell.For(t, r)}
	if m.labelled {
		g.first = 1
	}
	if err := g.read(ctx); err != nil {
		return nil, err
	}
	twoMode, err := g.label(r.TwoMode)
	if err != nil {
		return nil, err
	}
	if guessed && twoMode && !m.labelled && g.Rows.Count != g.Columns.Count {
		return nil, rows.Errorf(t.File, "it has %d rows of %d numbers: pass --layout matrix for a two-mode matrix, --layout hyperedges, or --layout edges with --source and --target", g.Rows.Count, g.Columns.Count)
	}
	edges := g.Table(t.File, t.Format, twoMode)
	edges.Separator, edges.Header, edges.Layout = t.Separator, t.Header, job.LayoutMatrix
	edges.Head.Skipped, edges.Notes = g.skipped, t.Notes
	return edges, nil
}

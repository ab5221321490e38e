package ingest

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/graphfuse/graphfuse/shared/format/cell"
	"github.com/graphfuse/graphfuse/shared/format/layout"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
)

// checkFirstRow stops at a first row that could be a header, if it turned out to join two words that no other row has.
func (e *edgeReader) checkFirstRow() error {
	head := e.table.Head
	if !e.table.MaybeHeader {
		return nil
	}
	source, _ := e.sources.Lookup(string(head.Cell(0, e.source)))
	target, _ := e.targets.Lookup(string(head.Cell(0, e.target)))
	var entries int64
	count := func(m graph.Matrix, row int) { entries += m.Start(row+1) - m.Start(row) }
	for _, p := range e.parts {
		count(p.built.Out, source)
		count(p.built.In, target)
		if p.built.Shape == graph.Directed {
			count(p.built.In, source)
			count(p.built.Out, target)
		}
	}
	if entries != 2 || min(len(head.Cell(0, e.source)), len(head.Cell(0, e.target))) < 2 {
		return nil
	}
	return head.Errorf(0, "%s and %s are in no other row, so they could be a header or an edge: pass --header yes or --header no",
		rows.Quote(head.Cell(0, e.source)), rows.Quote(head.Cell(0, e.target)))
}

// checkSpareColumns stops at a column without a name or a role that is full
// of vertices, as in a list of hyperedges. It notes any other such column.
func (r *reader) checkSpareColumns(e *edgeReader) error {
	t := e.table
	for column := range t.Width {
		if t.Names != nil || e.uses(column) || layout.KindOf(t, column) != layout.Text {
			continue
		}
		if e.reading.Layout == "" && e.reading.Source == "" && r.mostlyVertices(t, column) {
			return rows.Errorf(t.File, "column %d holds vertices too: pass --layout hyperedges, --layout adjlist, or --layout edges to ignore it", column+1)
		}
		r.notef(t.File, "did not use column %d; --layer %[1]d makes a graph for each of its values", column+1)
	}
	return nil
}

// checkSpellings looks for ids that differ as text, but that their writer surely meant as one.
func (r *reader) checkSpellings() error {
	if r.IDs.Len() <= 100_000 {
		r.noteCaseTwins()
	}
	var (
		id    []byte
		twins error
		gap   string
	)
	for i := range r.IDs.Len() {
		id = r.IDs.Append(id[:0], i)
		if _, whole := cell.Whole(id); whole {
			continue
		}
		x, _, ok := cell.Number(id, cell.Habits{})
		switch plain := strconv.FormatFloat(x, 'f', -1, 64); {
		case cell.Blank(id):
			gap = string(id)
		case !ok || x != math.Trunc(x):
			return nil // not every id is a whole number
		case twins == nil && (bytes.Contains(id, []byte(".0")) || bytes.Contains(bytes.ToLower(id), []byte("e+"))) && r.isVertex([]byte(plain)):
			twins = job.Errorf(job.BadInput, "the ids %s and %s would be two vertices, since ids are text: save every id as a plain whole number", rows.Quote(id), rows.Quote(plain))
		}
	}
	if gap != "" && r.IDs.Len() > 10 {
		r.notef("ids", "%s is a vertex among whole numbers; remove its rows if it marks a missing id", rows.Quote(gap))
	}
	return twins
}

func (r *reader) noteCaseTwins() {
	var id []byte
	lower := map[string]int{}
	for i := range r.IDs.Len() {
		if id = r.IDs.Append(id[:0], i); !bytes.ContainsFunc(id, unicode.IsUpper) {
			continue
		}
		folded := strings.ToLower(string(id))
		twin, found := lower[folded]
		if !found {
			twin, found = r.IDs.Lookup(folded)
		}
		if lower[folded] = i; found && twin != i {
			r.notef("ids", "%s and %s differ only in case, and are two vertices", rows.Quote(r.IDs.At(twin)), rows.Quote(id))
			return
		}
	}
}

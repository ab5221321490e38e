package layout

import (
	"context"
	"fmt"
	"slices"

	"github.com/graphfuse/graphfuse/shared/format/cell"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/job"
)

// grid gathers the cells of a matrix.
type grid struct {
	rows.Entries
	table   *rows.Table
	reading job.Reading
	first   int // column of numbers
	labels  []string
	count   int // of rows
	skipped int64
}

type gridBatch struct {
	rows.Entries
	evidence cell.Evidence
	gaps     int
}

func (g *grid) read(ctx context.Context) error {
	t := g.table
	columns := make([]int, t.Width)
	for i := range columns {
		columns[i] = i
	}
	columns = columns[min(g.first, len(columns)):]
	if last := len(t.Names) - 1; last > g.first && Total(t.Names[last]) {
		columns = columns[:len(columns)-1]
		t.Notes = append(t.Notes, fmt.Sprintf("left out the last column, %s", rows.Quote(t.Names[last])))
	}
	g.Columns = rows.Counting(0, len(columns))
	evidence, gaps := cell.Glance(t.Head, columns...), 0
	habits := evidence.Habits(g.reading)
	parse := func(s *gridBatch, b *rows.Batch) error { return s.parse(b, columns, habits) }
	err := rows.Scan(ctx, t, parse, func(s *gridBatch, b *rows.Batch) error {
		for k, i := range s.Row {
			g.Add(g.count+int(i), int(s.Column[k]), s.Weight[k])
		}
		for i := range len(b.Rows) * g.first {
			if g.labels = append(g.labels, string(b.Cell(i, 0))); len(b.Cell(i, 0)) == 0 {
				return b.Errorf(i, "the row has no label")
			}
		}
		g.count, g.skipped, gaps = g.count+len(b.Rows), g.skipped+b.Skipped, gaps+s.gaps
		evidence.Merge(s.evidence)
		return nil
	})
	if gaps > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("%d missing cells are no edges", gaps))
	}
	if err != nil {
		return err
	}
	return evidence.CheckRead(habits, g.reading, t)
}

func (s *gridBatch) parse(b *rows.Batch, columns []int, habits cell.Habits) error {
	s.Row, s.Column, s.Weight, s.gaps = s.Row[:0], s.Column[:0], s.Weight[:0], 0
	for i := range b.Rows {
		for j, column := range columns {
			text := b.Cell(i, column)
			x, clue, ok := cell.Number(text, habits)
			if !ok && !cell.Missing(text) {
				return b.Errorf(i, "%s in column %d is not a finite number: a matrix has labels only in its first row and column", rows.Quote(text), column+1)
			}
			if !ok && len(text) > 0 {
				s.gaps++
			}
			s.evidence.See(clue, b, i, column)
			s.Add(i, j, x)
		}
	}
	return nil
}

// Total reports whether a label marks a row or column of sums.
func Total(label string) bool {
	return slices.Contains([]string{"total", "totals", "sum", "grandtotal"}, Fold(label))
}

// label names the rows and columns, and reports whether they are two modes.
func (g *grid) label(twoMode bool) (bool, error) {
	t := g.table
	if last := len(g.labels) - 1; last > 0 && Total(g.labels[last]) {
		t.Notes = append(t.Notes, fmt.Sprintf("left out the last row, %s", rows.Quote(g.labels[last])))
		kept, _ := slices.BinarySearch(g.Row, int32(last))
		g.Row, g.labels, g.count = g.Row[:kept], g.labels[:last], last
	}
	var names []string
	if t.Names != nil {
		names = t.Names[g.first:][:g.Columns.Count]
	}
	for _, list := range [][]string{g.labels, names} {
		sorted := slices.Sorted(slices.Values(list))
		for i, name := range sorted {
			if name == "" || i > 0 && name == sorted[i-1] {
				return false, rows.Errorf(t.File, "the matrix has the label %s twice, or an empty one: give each row and column its own", rows.Quote(name))
			}
		}
	}
	square := g.count == g.Columns.Count
	switch {
	case twoMode:
	case g.labels == nil && square:
		g.labels = names
	case square && (names == nil || slices.EqualFunc(g.labels, names, func(row, column string) bool { return Fold(row) == unmangled(column) || Fold(row) == Fold(column) })):
		names = g.labels
	default:
		twoMode = !overlap(g.labels, names)
	}
	if g.Rows = rows.Counting(0, g.count); g.labels != nil {
		g.Rows = rows.Listing(g.labels)
	}
	if names != nil {
		g.Columns = rows.Listing(names)
	}
	return twoMode, nil
}

// overlap reports whether rows and columns name the same things: all of them, or, unless they are numbers, half of the fewer.
func overlap(labels, names []string) bool {
	sorted, shared := slices.Sorted(slices.Values(labels)), 0
	for _, name := range names {
		if _, found := slices.BinarySearch(sorted, name); found {
			shared++
		}
	}
	return shared > 0 && (shared == max(len(labels), len(names)) || 2*shared >= min(len(labels), len(names)) && kindOf([]byte(names[0])) != Number)
}

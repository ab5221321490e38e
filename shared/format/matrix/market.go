package matrix

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/graphfuse/graphfuse/shared/format/cell"
	"github.com/graphfuse/graphfuse/shared/format/delimited"
	"github.com/graphfuse/graphfuse/shared/format/rows"
)

const marketFormat = "Matrix Market"

// market is the head of a Matrix Market file.
type market struct {
	dense, pattern, symmetric, skew bool
	rows, columns, entries          int64
}

// Market reads a Matrix Market file whose first line is banner. Size is that of the stored file, or −1.
func Market(ctx context.Context, file, banner string, in io.Reader, size int64) (*rows.Table, error) {
	m, err := parseBanner(file, banner)
	if err != nil {
		return nil, err
	}
	t, err := delimited.Open(file, in, delimited.Options{Separator: delimited.Blanks})
	if err != nil {
		return nil, err
	}
	if err := t.Rewrite(dropComments); err != nil {
		return nil, err
	}
	if err := m.parseSize(t, size); err != nil {
		return nil, err
	}
	if m.dense {
		return m.readArray(ctx, t)
	}
	t.Format, t.Separator, t.Names = marketFormat, "", rows.EdgeNames
	if m.pattern {
		t.Names = t.Names[:2]
	}
	t.Declared = rows.Declared{
		Network: true, Direction: rows.IfAsymmetric, TwoMode: m.rows != m.columns,
		Vertices: rows.Counting(1, int(m.rows)), Columns: rows.Counting(1, int(m.columns)),
	}
	if m.symmetric {
		t.Direction = rows.Undirected
	}
	var seen atomic.Int64
	t.Verify = func() error { return m.checkCount(file, seen.Load()) }
	return t, t.Rewrite(func(b *rows.Batch) error {
		seen.Add(int64(len(b.Rows)))
		return m.checkEntries(b)
	})
}

func dropComments(b *rows.Batch) error {
	b.Rows, b.Skipped = slices.DeleteFunc(b.Rows, func(row rows.Row) bool { return b.Text[b.Cells[row.First].Lo] == '%' }), 0
	return nil
}

func parseBanner(file, banner string) (*market, error) {
	words := append(strings.Fields(strings.ToLower(banner)), "", "", "", "")
	object, layout, field, symmetry := words[1], words[2], words[3], words[4]
	if object != "matrix" || layout != "coordinate" && layout != "array" ||
		!slices.Contains([]string{"real", "double", "integer", "unsigned-integer", "pattern"}, field) ||
		!slices.Contains([]string{"general", "symmetric", "skew-symmetric", "hermitian"}, symmetry) {
		return nil, rows.Errorf(file+", line 1", "%s is not supported: give a coordinate or array matrix of real, integer or pattern entries", rows.Quote(banner))
	}
	return &market{
		dense: layout == "array", pattern: field == "pattern",
		symmetric: symmetry == "symmetric" || symmetry == "hermitian", skew: symmetry == "skew-symmetric",
	}, nil
}

// parseSize takes the first row, which gives the shape.
func (m *market) parseSize(t *rows.Table, size int64) error {
	head, fields := t.Head, []*int64{&m.rows, &m.columns, &m.entries}
	if m.dense {
		fields = fields[:2]
	}
	if len(head.Rows) == 0 {
		return rows.Errorf(t.File, "the line with the matrix's size is missing")
	}
	for i, field := range fields {
		var err error
		if *field, err = strconv.ParseInt(string(head.Cell(0, i)), 10, 64); err != nil || int(head.Rows[0].Count) != len(fields) {
			return head.Errorf(0, "the matrix's size must be %d whole numbers", len(fields))
		}
	}
	if err := cmp.Or(rows.CheckClaim(t.File, m.rows, size), rows.CheckClaim(t.File, m.columns, size)); err != nil {
		return err
	}
	if (m.symmetric || m.skew) && m.rows != m.columns {
		return head.Errorf(0, "a symmetric matrix must be square")
	}
	head.Rows = head.Rows[1:]
	return nil
}

func (m *market) checkCount(file string, found int64) error {
	if found != m.entries {
		return rows.Errorf(file, "its size line promises %d entries, and it has %d: is it cut short?", m.entries, found)
	}
	return nil
}

// checkEntries holds the indices to the matrix's shape, and adds the other half of a skew-symmetric one.
func (m *market) checkEntries(b *rows.Batch) error {
	for i, row := range b.Rows {
		for column, most := range [2]int64{m.rows, m.columns} {
			text := b.Cell(i, column)
			digits := bytes.TrimLeft(text, "0")
			if n, ok := cell.Whole(digits); !ok || n > most {
				return b.Errorf(i, "%s is not an index from 1 to %d", rows.Quote(text), most)
			}
			b.Cells[int(row.First)+column].Lo += uint32(len(text) - len(digits))
		}
	}
	if !m.skew || m.pattern {
		return nil
	}
	listed := len(b.Rows)
	b.Mirror(func(i int) bool { return b.Rows[i].Count == 3 })
	for i := listed; i < len(b.Rows); i++ {
		x, _, _ := cell.Number(b.Cell(i, 2), cell.Habits{}) // the listed row raises any error
		b.AddFloat(-x)
		b.Cells[b.Rows[i].First+2] = b.Cells[len(b.Cells)-1]
	}
	return nil
}

// readArray reads values column by column: all of them, or those of the lower triangle.
func (m *market) readArray(ctx context.Context, t *rows.Table) (*rows.Table, error) {
	e := rows.Entries{Rows: rows.Counting(1, int(m.rows)), Columns: rows.Counting(1, int(m.columns))}
	top, sign := func(int) int { return 0 }, 0.0
	m.entries = m.rows * m.columns
	if m.symmetric {
		top, sign, m.entries = func(column int) int { return column }, 1, m.rows*(m.rows+1)/2
	} else if m.skew {
		top, sign, m.entries = func(column int) int { return column + 1 }, -1, m.rows*(m.rows-1)/2
	}
	row, column, found := top(0), 0, int64(0)
	err := rows.Each(ctx, t, func(b *rows.Batch) error {
		for i := range b.Rows {
			for k := range int(b.Rows[i].Count) {
				x, _, ok := cell.Number(b.Cell(i, k), cell.Habits{})
				if !ok {
					return b.Errorf(i, "%s is not a finite number", rows.Quote(b.Cell(i, k)))
				}
				if found++; found > m.entries {
					continue
				}
				if e.Add(row, column, x); row != column {
					e.Add(column, row, sign*x)
				}
				if row++; row == int(m.rows) {
					column++
					row = top(column)
				}
			}
		}
		return nil
	})
	return e.Table(t.File, marketFormat, m.rows != m.columns), cmp.Or(err, m.checkCount(t.File, found))
}

package ingest

import (
	"context"
	"strings"

	"github.com/graphfuse/graphfuse/shared/format"
	"github.com/graphfuse/graphfuse/shared/format/cell"
	"github.com/graphfuse/graphfuse/shared/format/layout"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/machine"
	"github.com/graphfuse/graphfuse/shared/store"
)

// keyed is a table with a row for each id or window. It is held as text until its columns' types are known.
type keyed struct {
	*rows.Table
	reading job.Reading
	batches []*rows.Batch
	origin  graph.Origin
}

// openKeyed opens a table and settles its header.
func openKeyed(ctx context.Context, source store.Source, in job.Input, reading job.Reading, isKey func([]byte) bool) (*keyed, error) {
	t, err := openInput(ctx, source, in, reading, format.Vertices)
	if err != nil {
		return nil, err
	}
	if t.Network {
		err = rows.Errorf(t.File, "a %s file holds no table of vertices: give a matrix of attributes as --features", t.Format)
	} else if err = layout.Keyed(t, reading, isKey); err == nil && len(t.Head.Rows) == 0 && t.Next == nil {
		err = rows.Errorf(t.File, "the table has no rows")
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return &keyed{Table: t, reading: cell.For(t, reading), origin: originOf(t)}, nil
}

// namedKey returns the column that --id names or that has an id's usual name, or none.
// A table without the column of the shared setting may still have the usual one.
func namedKey(t *rows.Table, own, reading job.Reading) (int, error) {
	usual := layout.Named(t.Names, layout.IDNames...)
	if column, _ := findColumn(t, string(reading.IDColumn)); reading.IDColumn == "" || column == none && own.IDColumn == "" && usual != none {
		return usual, nil
	}
	return needColumn(t, "id", string(reading.IDColumn))
}

// load reads the rest of the table.
func (k *keyed) load(ctx context.Context) error {
	room := machine.Memory()
	clone := func(kept **rows.Batch, b *rows.Batch) error { *kept = b.Clone(); return nil }
	return rows.Scan(ctx, k.Table, clone, func(kept **rows.Batch, b *rows.Batch) error {
		k.batches = append(k.batches, *kept)
		k.origin.Rows, k.origin.Skipped = k.origin.Rows+int64(len(b.Rows)), k.origin.Skipped+b.Skipped
		// Each cell takes its text, its place, and later its value twice.
		if room -= int64(len(b.Text) + 24*len(b.Cells)); room < 0 {
			return tooLarge(k.File, k.origin.Rows)
		}
		return nil
	})
}

// keep drops the rows that fail a test, and returns how many.
func (k *keyed) keep(test func(b *rows.Batch, i int) bool) (dropped int) {
	for _, b := range k.batches {
		kept := 0
		for i, row := range b.Rows {
			if test(b, i) {
				b.Rows[kept] = row
				kept++
			}
		}
		dropped += len(b.Rows) - kept
		b.Rows = b.Rows[:kept]
	}
	return dropped
}

// row finds a row by its number in the whole table.
func (k *keyed) row(n int) (*rows.Batch, int) {
	for _, b := range k.batches {
		if n < len(b.Rows) {
			return b, n
		}
		n -= len(b.Rows)
	}
	return nil, 0
}

func (k *keyed) count() (n int) {
	for _, b := range k.batches {
		n += len(b.Rows)
	}
	return n
}

// number adds the cells of a column to ids, and returns their numbers. Those that skip takes get −1.
func (k *keyed) number(column int, ids *graph.IDs, skip func([]byte) bool) []int32 {
	var names graph.Names
	numbers := make([]int32, 0, k.count())
	for _, b := range k.batches {
		names.Reset(b.Text)
		start := len(numbers)
		for i := range b.Rows {
			span := b.Span(i, column)
			if numbers = append(numbers, none); !skip(b.Text[span.Lo:span.Hi]) {
				names.Cut(span.Lo, span.Hi)
				numbers[start+i] = 0
			}
		}
		some := ids.AddAll(&names)
		for i, next := start, 0; i < len(numbers); i++ {
			if numbers[i] != none {
				numbers[i] = some[next]
				next++
			}
		}
	}
	return numbers
}

// keys adds a column of ids to ids, and returns their numbers.
func (k *keyed) keys(column int, ids *graph.IDs) ([]int32, error) {
	for _, b := range k.batches {
		for i := range b.Rows {
			if err := checkID(k.Table, b, i, column); err != nil {
				return nil, err
			}
		}
	}
	return k.number(column, ids, func([]byte) bool { return false }), nil
}

const oneRowEach = "keep one row for each id, or name the column of ids with --id"

// checkDistinct refuses two rows with one place among count.
func (k *keyed) checkDistinct(column, count int, place func(row int) int, remedy string) error {
	seen := make([]uint64, count/64+1)
	for row := range k.count() {
		at := place(row)
		if seen[at/64]>>(at%64)&1 == 0 {
			seen[at/64] |= 1 << (at % 64)
			continue
		}
		first := 0
		for place(first) != at {
			first++
		}
		b, i := k.row(row)
		earlier, j := k.row(first)
		return b.Errorf(i, "%s in column %s repeats %s: %s",
			rows.Quote(b.Cell(i, column)), rows.Quote(columnName(k.Table, column)), strings.TrimPrefix(earlier.Where(j), b.File+", "), remedy)
	}
	return nil
}

package columnar

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go"

	"github.com/graphfuse/graphfuse/shared/format/rows"
)

// Parquet starts reading a file that was stored in so many bytes. Guard wraps each later use of the decoder.
func Parquet(file string, content *io.SectionReader, stored int64, guard func(func() error) error) (*rows.Table, error) {
	if err := auditFooter(file, content); err != nil {
		return nil, err
	}
	f, err := parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(32<<10))
	if err != nil {
		return nil, err
	}
	r := &reader{file: file, stored: stored, groups: f.RowGroups()}
	t := &rows.Table{File: file, Format: "Parquet", Names: []string{}}
	for _, c := range f.Root().Columns() {
		switch {
		case !c.Leaf() || c.Repeated():
			t.Notes = append(t.Notes, fmt.Sprintf("left out the column %s, which holds lists or records", rows.Quote(c.Name())))
		case c.Name() == "__index_level_0__": // where pandas keeps its row labels
			r.columns, t.Names = slices.Insert(r.columns, 0, columnOf(c)), slices.Insert(t.Names, 0, "")
		default:
			r.columns, t.Names = append(r.columns, columnOf(c)), append(t.Names, c.Name())
		}
	}
	if len(r.columns) == 0 {
		return nil, rows.Errorf(file, "it has no plain column of numbers or text")
	}
	if err := r.auditPages(content, f.Metadata()); err != nil {
		return nil, err
	}
	t.Closers = append(t.Closers, r.closeGroup)
	t.Progress = func() float64 { return float64(r.line) / float64(max(f.NumRows(), 1)) }
	t.Next = func(b *rows.Batch) error {
		if err := guard(func() error { return r.read(b) }); err != nil || b.Finish != nil {
			return err
		}
		return io.EOF
	}
	return t, t.Start()
}

type reader struct {
	file         string
	stored, text int64 // bytes in the file, and of text read from it
	columns      []column
	groups       []parquet.RowGroup // still to be read
	left, line   int64              // rows in the open group, and before it
	spare        sync.Pool
}

func (r *reader) closeGroup() (err error) {
	for i := range r.columns {
		if c := &r.columns[i]; c.values != nil {
			err, c.values = errors.Join(err, c.values.Close()), nil
		}
	}
	return err
}

func (r *reader) openGroup() error {
	err := r.closeGroup()
	chunks := r.groups[0].ColumnChunks()
	for i := range r.columns {
		r.columns[i].values = parquet.NewColumnChunkValueReader(chunks[r.columns[i].index])
	}
	r.left, r.groups = r.groups[0].NumRows(), r.groups[1:]
	return err
}

// read decodes the next rows, and leaves the writing of their numbers for later.
func (r *reader) read(b *rows.Batch) error {
	for r.left <= 0 && len(r.groups) > 0 {
		if err := r.openGroup(); err != nil {
			return err
		}
	}
	width := len(r.columns)
	n := int(min(r.left, int64(max(rows.BatchCells/width, 16))))
	if n <= 0 {
		return nil
	}
	values, _ := r.spare.Get().(*[]parquet.Value)
	if values == nil || len(*values) < n*width {
		values = new(make([]parquet.Value, n*width))
	}
	b.Cells = slices.Grow(b.Cells, n*width)[:n*width]
	for c := range r.columns {
		if err := r.readColumn(b, c, (*values)[c*n:][:n]); err != nil {
			return err
		}
	}
	b.File, b.Unit, b.Line = r.file, "row", r.line+1
	r.left, r.line, r.text = r.left-int64(n), r.line+int64(n), r.text+int64(len(b.Text))
	b.Finish = func(b *rows.Batch) error {
		defer r.spare.Put(values)
		for c := range r.columns {
			if column := &r.columns[c]; !column.bytes {
				column.write(b, (*values)[c*n:][:n], c, width)
			}
		}
		for i := range n {
			b.Rows = append(b.Rows, rows.Row{First: uint32(i * width), Count: uint32(width), Line: uint32(i)})
		}
		return nil
	}
	return rows.CheckExpansion(r.file, r.text/8, r.stored) // a dictionary rightly stands for much text
}

// readColumn fills values. Strings are written at once, since the next page takes their memory.
func (r *reader) readColumn(b *rows.Batch, c int, values []parquet.Value) error {
	column, width := &r.columns[c], len(r.columns)
	for done := 0; done < len(values); {
		n, err := column.values.ReadValues(values[done:])
		if n == 0 {
			return fmt.Errorf("a column ends early: %w", cmp.Or(err, io.ErrNoProgress))
		}
		if column.bytes {
			size := len(b.Text)
			for _, v := range values[done : done+n] {
				size += len(v.ByteArray())
			}
			if size > 16*rows.MaxLine {
				return rows.Errorf(r.file, "its cells are too long: %d rows may hold up to %d MiB", len(values), 16*rows.MaxLine>>20)
			}
			column.write(b, values[done:done+n], done*width+c, width)
		}
		done += n
	}
	return nil
}

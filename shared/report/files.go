package report

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/graphfuse/graphfuse/shared/format"
	"github.com/graphfuse/graphfuse/shared/format/layout"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/job"
)

// files shows a folder to the readers of inputs, with its files' names as their addresses.
type files struct{ folder Folder }

func (f files) Open(ctx context.Context, name string) (io.ReadCloser, int64, error) {
	return f.folder.Open(ctx, name)
}

func (files) List(context.Context, string) ([]string, error) { return nil, nil }

// file returns the name that a table has in the folder, or "".
func (f Folder) file(table string) string {
	for _, extension := range []string{job.CSV, job.Parquet, job.NPY} {
		if name := table + "." + extension; slices.Contains(f.Summary.Files, name) {
			return name
		}
	}
	return ""
}

// record is one row of a table. It is valid only during the call that receives it.
type record struct {
	names []string
	batch *rows.Batch
	row   int
}

// cell returns the cell under a name, which is empty if there is no such column.
func (r record) cell(name string) []byte {
	if column := slices.Index(r.names, name); column >= 0 {
		return r.batch.Cell(r.row, column)
	}
	return nil
}

func (r record) number(name string) float64 { return parse(string(r.cell(name))) }

// parse returns NaN for a cell that holds no finite number.
func parse(cell string) float64 {
	if x, err := strconv.ParseFloat(cell, 64); err == nil && !math.IsInf(x, 0) {
		return x
	}
	return math.NaN()
}

// scan visits the rows of a CSV or Parquet file.
func (f Folder) scan(ctx context.Context, file string, visit func(record)) error {
	var reading job.Reading
	if strings.HasSuffix(file, job.CSV) {
		reading = job.Reading{Header: job.Yes, Separator: ","}
	}
	table, err := format.Open(ctx, files{f}, file, reading, format.Vertices)
	if err != nil {
		return err
	}
	defer table.Close()
	if err := layout.Keyed(table, reading, nil); err != nil {
		return err
	}
	return rows.Each(ctx, table, func(batch *rows.Batch) error {
		for row := range batch.Rows {
			visit(record{table.Names, batch, row})
		}
		return nil
	})
}

// maxAxes is how many of the leading columns of a vector are read.
const maxAxes = 128

// vector is a row of an embedding or of a view.
type vector struct {
	id, view string
	values   []float64
}

// vectors returns the chosen rows of a table of vectors. An npy file has its ids in idsFile.
func (f Folder) vectors(ctx context.Context, table, idsFile string, chosen func(id []byte) bool) (found []vector, err error) {
	file := f.file(table)
	switch {
	case file == "":
		return nil, nil
	case strings.HasSuffix(file, job.NPY):
		return f.arrayVectors(ctx, file, idsFile, chosen)
	}
	err = f.scan(ctx, file, func(r record) {
		if first := slices.Index(r.names, "x1"); first >= 0 && chosen(r.cell("id")) {
			v := vector{string(r.cell("id")), string(r.cell("view")), make([]float64, min(maxAxes, len(r.names)-first))}
			for k := range v.values {
				v.values[k] = parse(string(r.batch.Cell(r.row, first+k)))
			}
			found = append(found, v)
		}
	})
	return found, err
}

func (f Folder) arrayVectors(ctx context.Context, name, idsFile string, chosen func(id []byte) bool) (found []vector, err error) {
	ids, n, err := f.chosenLines(ctx, idsFile, chosen)
	if err != nil {
		return nil, err
	}
	file, size, err := f.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := bufio.NewReaderSize(file, 1<<16)
	array, err := npy.NewReader(data)
	if err != nil {
		return nil, rows.Errorf(name, "%v", err)
	}
	views, shape := []string{""}, array.Header.Descr.Shape
	if len(shape) == 3 {
		views, shape = f.Summary.Views, shape[1:]
	}
	if len(shape) != 2 || shape[0] != n || shape[1] < 1 || int64(shape[1]) > size {
		return nil, rows.Errorf(name, "its shape does not match the %d lines of %s", n, idsFile)
	}
	width, value := 4, func(b []byte) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(b))) }
	if strings.Contains(array.Header.Descr.Type, "f8") {
		width, value = 8, func(b []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(b)) }
	}
	line := make([]byte, width*shape[1])
	for row := range len(views) * n {
		if _, err := io.ReadFull(data, line); err != nil {
			return nil, fmt.Errorf("reading %s: %w", name, err)
		}
		if id, ok := ids[row%n]; ok {
			v := vector{id, views[row/n], make([]float64, min(maxAxes, shape[1]))}
			for k := range v.values {
				v.values[k] = value(line[k*width:])
			}
			found = append(found, v)
		}
	}
	return found, nil
}

// chosenLines returns some of a file's lines by their number from 0, and the count of all.
func (f Folder) chosenLines(ctx context.Context, name string, chosen func(line []byte) bool) (found map[int]string, n int, err error) {
	file, _, err := f.Open(ctx, name)
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	found = map[int]string{}
	lines := bufio.NewScanner(file)
	for lines.Buffer(nil, rows.MaxLine); lines.Scan(); n++ {
		if chosen(lines.Bytes()) {
			found[n] = lines.Text()
		}
	}
	return found, n, lines.Err()
}

package format

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/graphfuse/graphfuse/shared/format/cell"
	"github.com/graphfuse/graphfuse/shared/format/layout"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/job"
)

// maxWorkbook bounds a workbook's unpacked size, since it is held in memory.
const maxWorkbook = 1 << 30

// sheet reads a worksheet's stored values, which are not rounded as the shown ones are.
type sheet struct {
	file    *file
	rows    *excelize.Rows
	line    int
	cells   int64
	width   int
	restore map[int]func(float64) string // by column
}

func (f *file) workbook(content io.Reader, unpacked int64, r job.Reading, want Content) (*rows.Table, error) {
	if unpacked > maxWorkbook {
		return nil, rows.Errorf(f.name, "the workbook unpacks to more than the limit of %d GiB: save the sheet as CSV", maxWorkbook>>30)
	}
	book, err := excelize.OpenReader(content, excelize.Options{UnzipSizeLimit: maxWorkbook, UnzipXMLSizeLimit: maxWorkbook, ShortDatePattern: "yyyy-mm-dd"})
	if err != nil {
		return nil, err
	}
	f.closers = append(f.closers, book.Close)
	t := &rows.Table{File: f.name, Format: "xlsx"}
	name, err := chooseSheet(t, book, string(r.Sheet), want)
	if err != nil {
		return nil, err
	}
	s := &sheet{file: f, restore: map[int]func(float64) string{}}
	if err := s.survey(book, name); err != nil {
		return nil, err
	}
	if s.rows, err = book.Rows(name); err != nil {
		return nil, err
	}
	t.Next = func(b *rows.Batch) error {
		if err := f.guard(func() error { return s.read(b) }); err != nil || len(b.Rows) > 0 {
			return err
		}
		return io.EOF
	}
	return t, t.Start()
}

// chooseSheet returns the sheet that was asked for, or else one with a usual name, or else the first that is shown.
func chooseSheet(t *rows.Table, book *excelize.File, asked string, want Content) (string, error) {
	names := book.GetSheetList()
	if asked != "" {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, asked) })
		if number, err := strconv.Atoi(asked); i < 0 && err == nil {
			i = number - 1
		}
		if i < 0 || i >= len(names) {
			return "", rows.Errorf(t.File, "there is no sheet %s for --sheet; it has %.40q", rows.Quote(asked), names)
		}
		return names[i], nil
	}
	names = slices.DeleteFunc(names, func(name string) bool { shown, _ := book.GetSheetVisible(name); return !shown })
	if len(names) == 0 {
		return "", rows.Errorf(t.File, "the workbook shows no sheet: name one with --sheet")
	}
	usual := map[Content][]string{
		Edges:    {"edges", "edgelist", "links", "ties", "arcs"},
		Vertices: {"vertices", "nodes", "nodelist", "attributes", "covariates"},
	}
	name := names[max(layout.Named(names, usual[want]...), 0)]
	if len(names) > 1 {
		t.Notes = append(t.Notes, fmt.Sprintf("read the sheet %s of %d; --sheet picks another", rows.Quote(name), len(names)))
	}
	return name, nil
}

// survey compares the first rows as shown and as stored, to find the columns
// whose numbers stand for dates, or for ids with leading zeros.
func (s *sheet) survey(book *excelize.File, name string) error {
	var views [2][][]string
	for v := range views {
		all, err := book.Rows(name)
		if err != nil {
			return err
		}
		for len(views[v]) < 200 && all.Next() {
			cells, err := all.Columns(excelize.Options{RawCellValue: v == 0, ShortDatePattern: "yyyy-mm-dd"})
			if err != nil {
				return err
			}
			views[v], s.width = append(views[v], cells), max(s.width, len(cells))
		}
	}
	properties, err := book.GetWorkbookProps()
	from1904 := properties.Date1904 != nil && *properties.Date1904
	for i, stored := range views[0] {
		for column, shown := range views[1][i][:min(len(stored), len(views[1][i]))] {
			if _, err := strconv.ParseFloat(stored[column], 64); err != nil || shown == stored[column] {
				continue
			}
			if _, whole := cell.Whole([]byte(shown)); whole && len(shown) > 1 && shown[0] == '0' {
				s.restore[column] = func(x float64) string { return fmt.Sprintf("%0*.0f", len(shown), x) }
			} else if showsDate(shown) {
				s.restore[column] = func(x float64) string { return serialDate(x, from1904) }
			}
		}
	}
	return err
}

func showsDate(shown string) bool {
	if _, _, number := cell.Number([]byte(shown), cell.Habits{}); number {
		return false
	}
	_, _, date := cell.Date([]byte(shown), cell.Habits{})
	_, _, dayless := cell.Date([]byte("1 "+shown), cell.Habits{}) // as in Jan-24
	return date || dayless || strings.Count(shown, "-") == 2
}

func serialDate(x float64, from1904 bool) string {
	t, err := excelize.ExcelDateToTime(x, from1904)
	if err != nil {
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	return strings.TrimSuffix(t.Round(time.Second).Format(time.DateTime), " 00:00:00")
}

// read fills a batch with the next rows that are not empty.
func (s *sheet) read(b *rows.Batch) error {
	b.File, b.Unit = s.file.name, "row"
	for (len(b.Cells) < rows.BatchCells || len(b.Rows) < 8) && s.rows.Next() {
		s.line++
		cells, err := s.rows.Columns(excelize.Options{RawCellValue: true})
		s.cells += int64(1 + max(len(cells), s.width))
		if err = cmp.Or(err, rows.CheckExpansion(s.file.name, s.cells+int64(len(b.Text)), s.file.storedSize()), context.Cause(s.file.stored.ctx)); err != nil {
			return err
		}
		if !slices.ContainsFunc(cells, func(text string) bool { return strings.TrimSpace(text) != "" }) {
			continue
		}
		for column, text := range cells {
			if restore := s.restore[column]; restore != nil {
				if x, err := strconv.ParseFloat(text, 64); err == nil {
					text = restore(x)
				}
			}
			b.Add(strings.TrimSpace(text))
		}
		for range s.width - len(cells) {
			b.Add("")
		}
		b.EndRow(s.line)
	}
	return s.rows.Error()
}

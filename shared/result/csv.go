package result

import (
	"context"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/graphfuse/graphfuse/shared/format/cell"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/progress"
)

func (s sheet) writeCSV(ctx context.Context, w io.Writer) error {
	var header []byte
	for _, name := range s.names() {
		header = append(AppendText(header, name), ',')
	}
	if _, err := w.Write(append(header[:len(header)-1], '\n')); err != nil {
		return err
	}
	c := newChunks(ctx, s.Rows, s.vectors)
	return parallel.Write(ctx, w, c.count(), func(thread, i int, text []byte) ([]byte, error) {
		lo, hi, values, err := c.read(ctx, thread, i)
		for row := lo; row < hi && err == nil; row++ {
			text = s.appendRow(text, row, values[(row-lo)*c.d:][:c.d])
		}
		progress.Report(ctx, progress.Write, float64(lo)/float64(s.Rows))
		return text, err
	})
}

func (s sheet) appendRow(text []byte, row int, vector []float64) []byte {
	for i := range s.Columns {
		if i > 0 {
			text = append(text, ',')
		}
		text = s.Columns[i].appendCell(text, row)
	}
	if !s.double {
		return append(appendRounded(text, vector), '\n')
	}
	for _, x := range vector {
		text = strconv.AppendFloat(append(text, ','), x, 'g', -1, 64)
	}
	return append(text, '\n')
}

func (c *Column) appendCell(text []byte, row int) []byte {
	switch {
	case c.Text != nil:
		return AppendText(text, c.Text(row))
	case c.Integer != nil:
		return strconv.AppendInt(text, c.Integer(row), 10)
	case c.Flag != nil:
		return strconv.AppendBool(text, c.Flag(row))
	}
	x := c.Number(row)
	if math.IsNaN(x) {
		return text
	}
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return strconv.AppendInt(text, int64(x), 10) // a count reads better without an exponent
	}
	return strconv.AppendFloat(text, x, 'g', -1, 64)
}

// AppendText appends one CSV cell. A cell that a spreadsheet would run gains a leading apostrophe.
func AppendText(text []byte, value string) []byte {
	start := len(text)
	if text = append(text, value...); cell.Formula(text[start:]) {
		text = slices.Insert(text, start, '\'')
	}
	if !needsQuotes(value) {
		return text
	}
	escaped := strings.ReplaceAll(string(text[start:]), `"`, `""`)
	return append(append(append(text[:start], '"'), escaped...), '"')
}

// needsQuotes also covers what other readers take for a separator or a comment.
func needsQuotes(value string) bool {
	for i := range len(value) {
		if c := value[i]; c < ' ' || c == '"' || c == ',' || c == ';' {
			return true
		}
	}
	return value != "" && (value[0] == '#' || value[0] == '%' || value[0] == ' ' || value[len(value)-1] == ' ')
}

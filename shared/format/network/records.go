package network

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/graph"
)

// records holds the attributes of nodes, or of edges.
type records struct {
	names    graph.IDs
	defaults []string
	text     []byte
	values   []value
	starts   []int // of each record, among the values
}

type value struct{ column, lo, hi int }

// column returns an attribute's number.
func (r *records) column(name string) int {
	column := int(r.names.Add([]byte(name)))
	if column == len(r.defaults) {
		r.defaults = append(r.defaults, "")
	}
	return column
}

func (r *records) begin() { r.starts = append(r.starts, len(r.values)) }

// set gives the latest record a value.
func (r *records) set(column int, text string) {
	lo := len(r.text)
	r.text = append(r.text, strings.TrimSpace(text)...)
	r.values = append(r.values, value{column, lo, len(r.text)})
}

func (r *records) of(record int) []value {
	switch {
	case record < 0:
		return nil
	case record+1 < len(r.starts):
		return r.values[r.starts[record]:r.starts[record+1]]
	}
	return r.values[r.starts[record]:]
}

func (r *records) get(record, column int) []byte {
	for _, v := range slices.Backward(r.of(record)) {
		if v.column == column {
			return r.text[v.lo:v.hi]
		}
	}
	return []byte(r.defaults[column])
}

// addCells appends a record's values to the row being built.
func (r *records) addCells(b *rows.Batch, record int) {
	first := len(b.Cells)
	for _, text := range r.defaults {
		b.Add(text)
	}
	for _, v := range r.of(record) {
		b.EndCell(append(b.Text, r.text[v.lo:v.hi]...))
		b.Cells[first+v.column], b.Cells = b.Cells[len(b.Cells)-1], b.Cells[:len(b.Cells)-1]
	}
}

func (r *records) columnNames() []string {
	names := make([]string, r.names.Len())
	for i := range names {
		names[i] = r.names.At(i)
	}
	return names
}

// check refuses attributes that are not text, or that would fill far more cells than the file has.
func (r *records) check(file string, count int) error {
	if r.names.Len() > maxAttributes {
		return rows.Errorf(file, "it has more attributes than the limit of %d", maxAttributes)
	}
	if !utf8.Valid(r.text) {
		return rows.Errorf(file, "it is not UTF-8: name its character set, as in --encoding iso-8859-1")
	}
	row := len(strings.Join(r.defaults, ","))
	if row > 1<<16 {
		return rows.Errorf(file, "its default values are longer than the limit of 64 KiB")
	}
	return rows.CheckExpansion(file, int64(count)*int64(row), int64(count+len(r.text)))
}

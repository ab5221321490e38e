package ingest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/graphfuse/graphfuse/shared/format/cell"
	"github.com/graphfuse/graphfuse/shared/format/layout"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
)

// covariates is a table that waits for the count of vertices.
type covariates struct {
	graph.TableSummary
	columns  []typed
	vertices []int32 // of each row
	windows  []int32 // of each row, from the first; nil if the table has no times
}

func (c *covariates) place(row int) (window, vertex int) {
	if c.windows != nil {
		window = int(c.windows[row])
	}
	return window, int(c.vertices[row])
}

func (r *reader) readCovariates(ctx context.Context, in job.Input) error {
	reading := r.tableReading(in)
	k, err := openKeyed(ctx, r.source, in, reading, r.isVertex)
	if err != nil {
		return err
	}
	defer k.Close()
	key, time, err := r.keyColumns(k, in.Reading)
	if err != nil {
		return err
	}
	if err := k.load(ctx); err != nil {
		return err
	}
	c := &covariates{}
	if err := r.placeRows(k, c, key, time); err != nil {
		return err
	}
	if err := r.chooseColumns(ctx, k, c, in.Reading, key, time); err != nil {
		return err
	}
	c.Name, c.Origin = r.unique(stem(in)), k.origin
	r.noteReading(k.Table, k.origin)
	r.tables = append(r.tables, c)
	return nil
}

// keyColumns finds the ids and, if the table has the graphs' column of times by name, the times.
func (r *reader) keyColumns(k *keyed, own job.Reading) (key, time int, err error) {
	if key, err = namedKey(k.Table, own, k.reading); err != nil {
		return none, none, err
	}
	switch time = none; {
	case own.Time != "":
		time, err = needColumn(k.Table, "time", string(own.Time))
	case k.reading.Time != "":
		time = layout.Named(k.Names, layout.Fold(string(k.reading.Time)))
	}
	if key == none {
		key = 0
		for key+1 < k.Width && (key == time || key == 0 && k.Names != nil && layout.Index(k.Names[0]) && r.mostlyVertices(k.Table, 1) && !r.mostlyVertices(k.Table, 0)) {
			key++
		}
	}
	if k.Width < 2 && k.Format == "delimited" {
		return none, none, rows.Errorf(k.File, "the table has one column, and needs one of ids and others of covariates: check its separator, or pass --separator")
	}
	if k.origin.Used["id"] = columnName(k.Table, key); time != none {
		k.origin.Used["time"] = columnName(k.Table, time)
	}
	return key, time, err
}

// mostlyVertices reports whether most of a column's first cells are ids of vertices.
func (r *reader) mostlyVertices(t *rows.Table, column int) bool {
	known := 0
	for i := range t.Head.Rows {
		if r.isVertex(t.Head.Cell(i, column)) {
			known++
		}
	}
	return 2*known > len(t.Head.Rows)
}

// placeRows finds each row's vertex and window.
func (r *reader) placeRows(k *keyed, c *covariates, key, time int) (err error) {
	r.dropForeignRows(k, key)
	if time != none {
		if c.windows, err = r.placeInWindows(k, time); err != nil {
			return err
		}
	}
	before := r.IDs.Len()
	if c.vertices, err = k.keys(key, r.IDs); err != nil {
		return err
	}
	if before > 0 && !slices.ContainsFunc(c.vertices, func(v int32) bool { return int(v) < before }) {
		return r.sharesNoID(k.Table, r.IDs.At(min(before, r.IDs.Len()-1)), r.suggestKey(k, key))
	}
	r.noteNewVertices(k.Table, before)
	n, windows := r.IDs.Len(), max(len(r.Windows), 1)
	if c.windows == nil {
		windows = 1
	}
	if err := r.checkMemory(k.File, counted(windows*k.Width, "column"), 8*windows*k.Width); err != nil {
		return err
	}
	return k.checkDistinct(key, n*windows, func(row int) int { window, v := c.place(row); return window*n + v },
		oneRowEach)
}

func (r *reader) suggestKey(k *keyed, tried int) string {
	for column := range k.Width {
		if column != tried && r.mostlyVertices(k.Table, column) {
			return fmt.Sprintf(", such as --id %s", shellWord(columnName(k.Table, column)))
		}
	}
	return ""
}

// dropForeignRows drops a last row of totals, and the rows about the second mode.
func (r *reader) dropForeignRows(k *keyed, key int) {
	if b, i := k.row(k.count() - 1); k.count() > 1 && layout.Total(string(b.Cell(i, key))) && !r.isVertex(b.Cell(i, key)) {
		r.notef(k.File, "left out the last row, %s", rows.Quote(b.Cell(i, key)))
		b.Rows = b.Rows[:i]
	}
	if r.Columns == nil || slices.ContainsFunc(r.series, func(s *series) bool { return s.shape == graph.Hypergraph }) {
		return
	}
	dropped := k.keep(func(b *rows.Batch, i int) bool {
		_, column := r.Columns.Lookup(string(b.Cell(i, key)))
		return !column || r.isVertex(b.Cell(i, key))
	})
	if dropped > 0 {
		r.notef(k.File, "left out %s about the second mode", counted(dropped, "row"))
	}
}

// placeInWindows drops the rows outside the graphs' windows, and returns the window of each other row.
// Without windows it only applies --from and --until, and returns nil.
func (r *reader) placeInWindows(k *keyed, column int) (windows []int32, err error) {
	var evidence cell.Evidence
	for _, b := range k.batches {
		for i := range b.Rows {
			if _, _, err := r.calendar.place(b, i, column, cell.Habits{}, &evidence); err != nil {
				return nil, err
			}
		}
	}
	if err := evidence.Check(k.reading, k.Separator); err != nil {
		return nil, err
	}
	habits := evidence.Habits(k.reading)
	k.origin.Outside = int64(k.keep(func(b *rows.Batch, i int) bool {
		window, within, _ := r.calendar.place(b, i, column, habits, &evidence)
		if !r.calendar.splits() {
			return within
		}
		if within = r.span.holds(window); within {
			windows = append(windows, int32(window-r.span.first))
		}
		return within
	}))
	if k.count() == 0 {
		return nil, rows.Errorf(k.File, "no time in column %s falls within the graphs' windows: check its dates", rows.Quote(columnName(k.Table, column)))
	}
	return windows, nil
}

// listed returns the columns that a list names. A table's own list must fit it, and a shared one some table.
func (r *reader) listed(k *keyed, flag string, own, list []string) (columns []int, err error) {
	for _, name := range splitLists(k.Table, list) {
		column, err := findColumn(k.Table, name)
		if own != nil || len(r.job.Covariates) == 1 {
			column, err = needColumn(k.Table, flag, name)
		}
		if err != nil {
			return nil, err
		}
		if r.sought(flag, name, column != none); column != none {
			columns = append(columns, column)
		}
	}
	return columns, nil
}

// chooseColumns reads the columns that are wanted, and sets aside the empty ones and the labels.
func (r *reader) chooseColumns(ctx context.Context, k *keyed, c *covariates, own job.Reading, key, time int) (err error) {
	list := func(flag string, own, all []string) (columns []int) {
		if err == nil {
			columns, err = r.listed(k, flag, own, all)
		}
		return columns
	}
	picked, excluded := list("columns", own.Columns, k.reading.Columns), list("exclude", own.Exclude, k.reading.Exclude)
	categorical, logged := list("categorical", own.Categorical, k.reading.Categorical), list("log", own.Log, k.reading.Log)
	if err != nil {
		return err
	}
	var wanted []int
	for column := range k.Width {
		name := columnName(k.Table, column)
		switch {
		case column == key || column == time || slices.Contains(excluded, column):
		case slices.ContainsFunc(k.reading.Hidden, func(hidden string) bool { return hidden == name || layout.Fold(hidden) == layout.Fold(name) }):
		case slices.Contains(picked, column):
			wanted = append(wanted, column)
		case picked != nil:
		case column < len(k.Names) && rowNumbers(k.Names[column], column):
			c.SetAside = append(c.SetAside, name)
		default:
			wanted = append(wanted, column)
		}
	}
	columns, err := k.typeColumns(ctx, wanted, categorical)
	if err != nil {
		return err
	}
	for i, column := range columns {
		if column.log = slices.Contains(logged, wanted[i]); column.log && column.levels != nil {
			return rows.Errorf(k.File, "--log needs numbers, and column %s holds categories", rows.Quote(column.name))
		}
		if column.filled == 0 || column.levels != nil && !column.chosen && 2*column.levels.Len() > min(column.filled, r.IDs.Len()) {
			c.SetAside = append(c.SetAside, column.name)
		} else {
			c.columns = append(c.columns, column)
		}
	}
	return nil
}

// rowNumbers reports whether a column only numbers the rows, or is an id that is not the key.
func rowNumbers(name string, column int) bool {
	return column == 0 && layout.Index(name) || layout.Named([]string{name}, "id") == 0
}

// assembleTables gives every table a row for each vertex.
func (r *reader) assembleTables() error {
	n := r.IDs.Len()
	for _, c := range r.tables {
		tables := []graph.Table{{Name: c.Name}}
		if c.windows != nil {
			tables = nil
			for _, window := range r.Windows {
				tables = append(tables, graph.Table{Name: join(c.Name, window), Series: c.Name})
			}
		}
		arrange(c.columns, tables, n, c.place)
		c.Columns = summarise(c.columns, n*len(tables))
		r.Tables, r.Description.Covariates = append(r.Tables, tables...), append(r.Description.Covariates, c.TableSummary)
		r.noteColumns(c.TableSummary)
	}
	return nil
}

func (r *reader) noteColumns(t graph.TableSummary) {
	if t.SetAside != nil {
		r.notef(t.File, "set aside as labels, row numbers or empty: %s; --categorical keeps a column", some(t.SetAside, rows.Quote))
	}
	if t.Columns == nil {
		r.notef(t.File, "no column is left to use")
	}
	gappy := slices.DeleteFunc(slices.Clone(t.Columns), func(c graph.ColumnSummary) bool { return c.Missing == 0 })
	if len(gappy) > 0 {
		r.notef(t.File, "missing values take their column's mean, or no category: %s",
			some(gappy, func(c graph.ColumnSummary) string { return fmt.Sprintf("%d in %s", c.Missing, rows.Quote(c.Name)) }))
	}
}

// some lists the first few items.
func some[T any](items []T, text func(T) string) string {
	const few = 8
	var texts []string
	for _, item := range items[:min(len(items), few)] {
		texts = append(texts, text(item))
	}
	if len(items) > few {
		texts = append(texts, fmt.Sprintf("and %d more", len(items)-few))
	}
	return strings.Join(texts, ", ")
}

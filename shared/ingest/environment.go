package ingest

import (
	"cmp"
	"context"

	"github.com/graphfuse/graphfuse/shared/format/layout"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
)

// readEnvironment reads a table with a row for each window.
func (r *reader) readEnvironment(ctx context.Context) error {
	if r.job.Environment == "" {
		return nil
	}
	in := job.Input{URI: r.job.Environment}
	reading := r.tableReading(in)
	reading.IDColumn = "window"
	k, err := openKeyed(ctx, r.source, in, reading, nil)
	if err != nil {
		return err
	}
	defer k.Close()
	key := max(layout.Named(k.Names, "window", layout.Fold(cmp.Or(string(reading.Time), "time")), "time", "date"), 0)
	if err := k.load(ctx); err != nil {
		return err
	}
	windows, err := r.placeInWindows(k, key)
	if err != nil {
		return err
	}
	if err := k.checkDistinct(key, len(r.Windows), func(row int) int { return int(windows[row]) }, "keep one row for each window"); err != nil {
		return err
	}
	columns, err := k.typeColumns(ctx, otherColumns(k.Table, key), nil)
	if err != nil {
		return err
	}
	tables := []graph.Table{{Name: stem(in)}}
	arrange(columns, tables, len(r.Windows), func(row int) (int, int) { return 0, int(windows[row]) })
	k.origin.Used["time"] = columnName(k.Table, key)
	r.noteReading(k.Table, k.origin)
	r.Environment = &tables[0]
	r.Description.Environment = &graph.TableSummary{Name: stem(in), Columns: summarise(columns, len(r.Windows)), Origin: k.origin}
	return nil
}

// otherColumns returns the columns beside the key, without one of row numbers.
func otherColumns(t *rows.Table, key int) (columns []int) {
	for column := range t.Width {
		if column != key && (column >= len(t.Names) || !rowNumbers(t.Names[column], column)) {
			columns = append(columns, column)
		}
	}
	return columns
}

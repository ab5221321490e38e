package ingest

import (
	"context"

	"github.com/graphfuse/graphfuse/shared/format"
	"github.com/graphfuse/graphfuse/shared/format/layout"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/store"
)

// ReadColumns reads the named columns of a table, or all if none is named, with
// a row for each of the table's own ids. It sets no column aside.
func ReadColumns(ctx context.Context, source store.Source, in job.Input, names ...string) (*graph.IDs, *graph.Table, error) {
	k, err := openKeyed(ctx, source, in, in.Reading, nil)
	if err != nil {
		return nil, nil, err
	}
	defer k.Close()
	key, err := namedKey(k.Table, job.Reading{}, in.Reading)
	if err != nil {
		return nil, nil, err
	}
	key = max(key, 0)
	wanted := otherColumns(k.Table, key)
	if names != nil {
		wanted = make([]int, len(names))
	}
	for i, name := range names {
		if wanted[i], err = needColumn(k.Table, "target", name); err != nil {
			return nil, nil, err
		}
	}
	var categorical []int
	for _, name := range splitLists(k.Table, in.Categorical) {
		column, _ := findColumn(k.Table, name) // it may be meant for another table
		categorical = append(categorical, column)
	}
	if err := k.load(ctx); err != nil {
		return nil, nil, err
	}
	ids := &graph.IDs{}
	numbers, err := k.keys(key, ids)
	if err == nil {
		err = k.checkDistinct(key, ids.Len(), func(row int) int { return int(numbers[row]) }, oneRowEach)
	}
	if err != nil {
		return nil, nil, err
	}
	columns, err := k.typeColumns(ctx, wanted, categorical)
	if err != nil {
		return nil, nil, err
	}
	tables := []graph.Table{{Name: stem(in)}}
	arrange(columns, tables, ids.Len(), func(row int) (int, int) { return 0, row })
	return ids, &tables[0], nil
}

// ReadPairs reads the ends of each row of an edge list, in the file's order. Other columns are ignored.
func ReadPairs(ctx context.Context, source store.Source, in job.Input) ([][2]string, error) {
	t, err := openInput(ctx, source, in, in.Reading, format.Edges)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	if err := layout.Pairs(t, in.Reading); err != nil {
		return nil, err
	}
	r := &reader{found: map[string]bool{}}
	reading := job.Reading{Source: in.Source, Target: in.Target, Weight: []string{job.WeightNone}}
	c, err := r.edgeRoles(t, reading, reading)
	if err != nil {
		return nil, err
	}
	var pairs [][2]string
	err = rows.Each(ctx, t, func(b *rows.Batch) error {
		for i := range b.Rows {
			for _, column := range []int{c.source, c.target} {
				if err := checkID(t, b, i, column); err != nil {
					return err
				}
			}
			pairs = append(pairs, [2]string{string(b.Cell(i, c.source)), string(b.Cell(i, c.target))})
		}
		return nil
	})
	return pairs, err
}

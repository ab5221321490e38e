package ingest

import (
	"cmp"
	"context"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/graphfuse/graphfuse/shared/format"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/store"
)

const inMemory = "in-memory"

// openInput returns an input's rows, from a file or from memory.
func openInput(ctx context.Context, source store.Source, in job.Input, reading job.Reading, want format.Content) (*rows.Table, error) {
	switch {
	case in.Edges != nil:
		return memoryEdges(stem(in), in.Edges)
	case in.Table != nil:
		return memoryTable(stem(in), in.Table)
	}
	t, err := format.Open(ctx, source, in.URI, reading, want)
	if err == nil && len(t.Head.Rows) == 0 && t.Names == nil {
		t.Close()
		return nil, rows.Errorf(t.File, "the file is empty: export it again")
	}
	return t, err
}

// stem returns an input's name: its own, or its file's without folders and extensions.
func stem(in job.Input) string {
	switch {
	case in.Name != "":
		return in.Name
	case in.Edges != nil:
		return "edges"
	case in.Table != nil:
		return "table"
	case in.URI == job.Stdin:
		return "stdin"
	}
	name := path.Base(strings.ReplaceAll(in.URI, `\`, "/"))
	if extension := path.Ext(name); slices.Contains([]string{".gz", ".gzip", ".zst", ".zstd", ".zip"}, strings.ToLower(extension)) {
		name = strings.TrimSuffix(name, extension)
	}
	if strings.HasPrefix(name, "out.") && strings.Contains(name, "_") { // KONECT's way
		return name[len("out."):]
	}
	return cmp.Or(strings.TrimSuffix(name, path.Ext(name)), name)
}

func memoryEdges(name string, e *job.Edges) (*rows.Table, error) {
	if len(e.Target) != len(e.Source) || e.Weight != nil && len(e.Weight) != len(e.Source) {
		return nil, rows.Errorf(name, "there are %d sources, %d targets and %d weights: give one of each for every edge", len(e.Source), len(e.Target), len(e.Weight))
	}
	labels, columns := rows.Counting(0, 0), rows.EdgeNames
	if e.IDs != nil {
		labels = rows.Listing(e.IDs)
		for _, ends := range [][]int{e.Source, e.Target} {
			if k := slices.IndexFunc(ends, func(i int) bool { return i < 0 || i >= len(e.IDs) }); k >= 0 {
				return nil, rows.Errorf(name, "edge %d has the end %d, and there are %d ids", k+1, ends[k], len(e.IDs))
			}
		}
	}
	if e.Weight == nil {
		columns = columns[:2]
	}
	t := rows.Generate(name, inMemory, "edge", columns, len(e.Source), func(b *rows.Batch, k int) {
		b.EndCell(labels.Append(b.Text, e.Source[k]))
		b.EndCell(labels.Append(b.Text, e.Target[k]))
		if e.Weight != nil {
			b.AddFloat(e.Weight[k])
		}
	})
	t.Declared = rows.Declared{Network: true, Listed: true, Vertices: labels}
	return t, nil
}

func memoryTable(name string, m *job.Table) (*rows.Table, error) {
	numbers, categories := slices.Sorted(maps.Keys(m.Numbers)), slices.Sorted(maps.Keys(m.Categories))
	columns := slices.Concat([]string{"id"}, numbers, categories)
	labels := rows.Listing(m.IDs)
	for i, column := range columns[1:] {
		n := len(m.Numbers[column]) + len(m.Categories[column])
		if i == 0 && m.IDs == nil {
			labels = rows.Counting(0, n)
		}
		if n != labels.Count {
			return nil, rows.Errorf(name, "column %s has %d values, and there are %d ids", rows.Quote(column), n, labels.Count)
		}
	}
	t := rows.Generate(name, inMemory, "row", columns, labels.Count, func(b *rows.Batch, i int) {
		b.EndCell(labels.Append(b.Text, i))
		for _, column := range numbers {
			if x := m.Numbers[column][i]; math.IsNaN(x) {
				b.Add("")
			} else {
				b.AddFloat(x)
			}
		}
		for _, column := range categories {
			b.Add(m.Categories[column][i])
		}
	})
	t.Categorical = categories
	return t, nil
}

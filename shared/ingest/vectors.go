package ingest

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/graphfuse/graphfuse/shared/format"
	"github.com/graphfuse/graphfuse/shared/format/cell"
	"github.com/graphfuse/graphfuse/shared/format/layout"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/shared/store"
)

// ReadVectors reads a saved embedding: a result folder in any format, or a table of ids and numbers.
func ReadVectors(ctx context.Context, source store.Source, uri string) (*graph.IDs, *result.Dense, error) {
	files, err := source.List(ctx, uri)
	if err != nil {
		return nil, nil, err
	}
	file := func(name string) string {
		i := slices.IndexFunc(files, func(file string) bool { return slices.Equal(format.Below(uri, file), []string{name}) })
		if i < 0 {
			return ""
		}
		return files[i]
	}
	if summary := file("summary.json"); summary != "" {
		if err := checkVersion(ctx, source, summary); err != nil {
			return nil, nil, err
		}
	}
	switch {
	case file("embedding.csv") != "":
		return readVectorTable(ctx, source, file("embedding.csv"), job.Reading{Header: job.Yes, Separator: ","})
	case file("embedding.parquet") != "":
		return readVectorTable(ctx, source, file("embedding.parquet"), job.Reading{})
	case file("embedding.npy") != "":
		return readArray(ctx, source, file("embedding.npy"))
	case file("summary.json") != "":
		return nil, nil, rows.Errorf(uri, "this result holds no embedding: give the folder that graphfuse embed wrote")
	case len(files) == 0 && strings.HasSuffix(uri, ".npy"):
		return readArray(ctx, source, uri)
	}
	return readVectorTable(ctx, source, uri, job.Reading{})
}

func checkVersion(ctx context.Context, source store.Source, uri string) error {
	in, _, err := source.Open(ctx, uri)
	if err != nil {
		return err
	}
	defer in.Close()
	var summary struct{ Format int }
	if err := json.NewDecoder(io.LimitReader(in, 256<<20)).Decode(&summary); err != nil {
		return rows.Errorf(uri, "this is not the summary of a result (%v)", err)
	}
	if summary.Format > result.FormatVersion {
		return rows.Errorf(uri, "the result has format %d, and this release reads up to %d: use a later graphfuse", summary.Format, result.FormatVersion)
	}
	return nil
}

// readArray reads an npy file. A result's rows are named by the ids.txt beside it, and any other's count from 0.
func readArray(ctx context.Context, source store.Source, uri string) (*graph.IDs, *result.Dense, error) {
	n, d, values, err := format.ReadArray(ctx, source, uri)
	if err != nil {
		return nil, nil, err
	}
	vectors := &result.Dense{N: n, D: d, Data: values}
	folder, saved := strings.CutSuffix(uri, "embedding.npy")
	if !saved || folder != "" && !strings.ContainsAny(folder[len(folder)-1:], `/\`) {
		return graph.Numbered(n), vectors, nil
	}
	in, _, err := source.Open(ctx, folder+"ids.txt")
	if err != nil {
		return nil, nil, err
	}
	defer in.Close()
	ids, lines, count := &graph.IDs{}, bufio.NewScanner(in), 0
	for lines.Buffer(nil, rows.MaxLine); count <= n && lines.Scan(); count++ {
		ids.Add(lines.Bytes())
	}
	if lines.Err() == nil && (count != n || ids.Len() != n) {
		return nil, nil, rows.Errorf(folder+"ids.txt", "it must have a different id for each of the %d rows of embedding.npy", n)
	}
	return ids, vectors, lines.Err()
}

type vectorBatch struct {
	names    graph.Names
	values   []float64
	evidence cell.Evidence
}

func readVectorTable(ctx context.Context, source store.Source, uri string, reading job.Reading) (*graph.IDs, *result.Dense, error) {
	k, err := openKeyed(ctx, source, job.Input{URI: uri}, reading, nil)
	if err != nil {
		return nil, nil, err
	}
	defer k.Close()
	key := max(layout.Named(k.Names, layout.IDNames...), 0)
	columns := otherColumns(k.Table, key)
	if len(columns) == 0 {
		return nil, nil, rows.Errorf(k.File, "it has no numbers: give a column of ids and one for each dimension")
	}
	ids, evidence := &graph.IDs{}, cell.Glance(k.Head, columns...)
	habits := evidence.Habits(k.reading)
	var blocks [][]float64
	parse := func(s *vectorBatch, b *rows.Batch) error { return s.parse(k.Table, b, key, columns, habits) }
	err = rows.Scan(ctx, k.Table, parse, func(s *vectorBatch, b *rows.Batch) error {
		before := ids.Len()
		for i, number := range ids.AddAll(&s.names) {
			if int(number) != before+i {
				return b.Errorf(i, "the id %s is repeated: keep one row for each", rows.Quote(b.Cell(i, key)))
			}
		}
		blocks = append(blocks, s.values)
		evidence.Merge(s.evidence)
		return nil
	})
	if err == nil {
		err = evidence.CheckRead(habits, k.reading, k.Table)
	}
	if err != nil {
		return nil, nil, err
	}
	return ids, &result.Dense{N: ids.Len(), D: len(columns), Data: slices.Concat(blocks...)}, nil
}

func (s *vectorBatch) parse(t *rows.Table, b *rows.Batch, key int, columns []int, habits cell.Habits) error {
	s.names.Reset(b.Text)
	s.values = make([]float64, 0, len(b.Rows)*len(columns))
	for i := range b.Rows {
		if err := checkID(t, b, i, key); err != nil {
			return err
		}
		span := b.Span(i, key)
		s.names.Cut(span.Lo, span.Hi)
		for _, column := range columns {
			x, clue, ok := cell.Number(b.Cell(i, column), habits)
			if !ok {
				return b.Errorf(i, "%s in column %s is not a finite number: vectors are an id and numbers", rows.Quote(b.Cell(i, column)), rows.Quote(columnName(t, column)))
			}
			s.evidence.See(clue, b, i, column)
			s.values = append(s.values, x)
		}
	}
	return nil
}

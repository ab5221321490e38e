package format

import (
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/store"
)

// openFolder reads the part files that Spark and its like write.
func openFolder(ctx context.Context, source store.Source, folder string, files []string, r job.Reading, want Content) (*rows.Table, error) {
	files = slices.DeleteFunc(files, func(file string) bool {
		return slices.ContainsFunc(Below(folder, file), func(name string) bool {
			return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
		})
	})
	if len(files) == 0 {
		return nil, rows.Errorf(folder, "the folder holds no part files")
	}
	return rows.Concat(folder, len(files), func(i int) (*rows.Table, error) {
		part, err := openTable(ctx, source, files[i], r, want)
		if err != nil {
			return nil, err
		}
		if part.Network && len(files) > 1 {
			part.Close()
			return nil, rows.Errorf(files[i], "a %s file cannot be one part of a folder: name each file as its own input", part.Format)
		}
		if r.Separator == "" && len(part.Head.Rows) > 0 {
			r.Separator = part.Separator
		}
		return part, addPartitions(part, Below(folder, files[i]))
	})
}

// Below returns the names on the way from a folder to a file in it.
func Below(folder, file string) []string {
	path, err := filepath.Rel(folder, file)
	if err != nil {
		path = filepath.Base(file)
	}
	return strings.Split(filepath.ToSlash(path), "/")
}

// addPartitions gives a part with named columns one more for each folder named KEY=VALUE.
func addPartitions(part *rows.Table, path []string) error {
	var values []string
	for _, name := range path[:len(path)-1] {
		key, value, ok := strings.Cut(name, "=")
		if ok && part.Names != nil && !slices.Contains(part.Names, key) {
			if plain, err := url.PathUnescape(value); err == nil {
				value = plain
			}
			part.Names, values = append(part.Names, key), append(values, strings.TrimPrefix(value, "__HIVE_DEFAULT_PARTITION__"))
		}
	}
	if values == nil {
		return nil
	}
	return part.Rewrite(func(b *rows.Batch) error {
		for _, value := range values {
			b.Add(value)
		}
		extra := b.Cells[len(b.Cells)-len(values):]
		for i, row := range b.Rows {
			b.Rows[i].First, b.Rows[i].Count = uint32(len(b.Cells)), row.Count+uint32(len(extra))
			b.Cells = append(append(b.Cells, b.Cells[row.First:row.First+row.Count]...), extra...)
		}
		return nil
	})
}

package result

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/store"
)

// Complete adds what follows from the embedding: its part of the summary, and the consistency of its views.
func (r *Result) Complete(ctx context.Context) error {
	r.Summary.Format = FormatVersion
	e := r.Embedding
	if e == nil {
		return nil
	}
	r.Summary.Spectrum, r.Summary.Views = &e.Spectrum, nil
	r.Summary.Vertices = e.IDs.Len()
	for _, view := range e.Views {
		r.Summary.Views = append(r.Summary.Views, view.Name)
	}
	if _, has := r.Table(ConsistencyTable); has || len(e.Views) < 2 {
		return nil
	}
	table, err := Consistency(ctx, e.IDs, e.Views)
	r.Tables = append(r.Tables, table)
	return err
}

// Table returns the table with a name, such as "clusters".
func (r *Result) Table(name string) (Table, bool) {
	if i := slices.IndexFunc(r.Tables, func(t Table) bool { return t.Name == name }); i >= 0 {
		return r.Tables[i], true
	}
	return Table{}, false
}

// WriteData writes every file but the summary, in the format of the summary's job, and lists them there.
func (r *Result) WriteData(ctx context.Context, folder store.Staged) error {
	files, cells := r.files(r.Summary.Job.Format), 0
	for _, file := range files {
		cells += file.cells
	}
	done := 0
	r.Summary.Files = []string{store.SummaryFile}
	for _, file := range files {
		part := progress.Part(ctx, float64(done)/float64(cells+1), float64(done+file.cells)/float64(cells+1))
		if err := (File{file.name, func(w io.Writer) error { return file.write(part, w) }}).Save(ctx, folder); err != nil {
			return err
		}
		r.Summary.Files = append(r.Summary.Files, file.name)
		done += file.cells
	}
	return nil
}

// Save writes the file into a staged result.
func (f File) Save(ctx context.Context, folder store.Staged) error {
	w, err := folder.Create(ctx, f.Name)
	if err == nil {
		err = f.Write(w)
		if closing := w.Close(); err == nil {
			err = closing
		}
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", f.Name, err)
	}
	return nil
}

// WriteJSON writes summary.json.
func (s *Summary) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(s)
}

// plannedFile is a file to write, with its share of the work.
type plannedFile struct {
	name  string
	cells int
	write func(ctx context.Context, w io.Writer) error
}

func (r *Result) files(format string) (files []plannedFile) {
	others := r.Files
	if e := r.Embedding; e != nil {
		files = e.files(format)
		if e.Basis != nil {
			others = append(slices.Clip(others), File{BasisFile, e.Basis.Write})
		}
	}
	for _, table := range r.Tables {
		files = append(files, sheet{Table: table}.file(format))
	}
	for _, file := range others {
		files = append(files, plannedFile{file.Name, 0, func(_ context.Context, w io.Writer) error { return file.Write(w) }})
	}
	return files
}

func (e *Embedding) files(format string) (files []plannedFile) {
	add := func(name, idsName string, ids *graph.IDs, m Rows) {
		n, d := m.Dims()
		files = append(files, sheet{Table{name, n, []Column{{Name: "id", Text: ids.At}}}, m, []int{n, d}, e.Double}.file(format))
		if format == job.NPY {
			files = append(files, plannedFile{idsName, n, func(ctx context.Context, w io.Writer) error { return writeIDs(ctx, w, ids) }})
		}
	}
	add("embedding", "ids.txt", e.IDs, e.Positions)
	if e.Columns != nil {
		add("columns", "column_ids.txt", e.ColumnIDs, e.Columns)
	}
	if k := len(e.Views); k > 0 {
		n, d := e.Views[0].Positions.Dims()
		keys := []Column{
			{Name: "id", Text: func(row int) string { return e.IDs.At(row % n) }},
			{Name: "view", Text: func(row int) string { return e.Views[row/n].Name }},
		}
		files = append(files, sheet{Table{"views", k * n, keys}, stack(e.Views), []int{k, n, d}, e.Double}.file(format))
	}
	return files
}

// sheet is a table, with vectors as its last columns if it has any.
type sheet struct {
	Table
	vectors Rows
	shape   []int // of the vectors as an array
	double  bool
}

func (s sheet) names() (names []string) {
	for _, column := range s.Columns {
		names = append(names, column.Name)
	}
	if s.vectors != nil {
		for axis := range s.shape[len(s.shape)-1] {
			names = append(names, "x"+strconv.Itoa(axis+1))
		}
	}
	return names
}

func (s sheet) file(format string) plannedFile {
	cells := s.Rows * len(s.names())
	switch {
	case format == job.Parquet:
		return plannedFile{s.Name + ".parquet", cells, s.writeParquet}
	case format == job.NPY && s.vectors != nil:
		return plannedFile{s.Name + ".npy", cells, s.writeNPY}
	}
	return plannedFile{s.Name + ".csv", cells, s.writeCSV}
}

package ingest

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
)

// files is a store in memory. A file whose name starts with "pipe" cannot seek and has no size.
type files map[string]string

type seekable struct{ *strings.Reader }

func (seekable) Close() error { return nil }

func (f files) Open(_ context.Context, uri string) (io.ReadCloser, int64, error) {
	content, ok := f[uri]
	switch {
	case !ok:
		return nil, 0, job.Errorf(job.BadInput, "%s does not exist", uri)
	case strings.HasPrefix(uri, "pipe"):
		return io.NopCloser(strings.NewReader(content)), -1, nil
	}
	return seekable{strings.NewReader(content)}, int64(len(content)), nil
}

func (f files) List(_ context.Context, uri string) ([]string, error) {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool { return !strings.HasPrefix(name, uri+"/") }), nil
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// jobOf returns a job from the fields of a document. Its graph is the file g, unless they say otherwise.
func jobOf(t testing.TB, fields string) (j job.Job) {
	j, err := job.Parse([]byte("{" + strings.ReplaceAll(fields, "'", `"`) + "}"))
	check(t, err)
	if !strings.Contains(fields, "'graphs'") {
		j.Graphs = []job.Input{{URI: "g"}}
	}
	return j
}

// An example is a graph file g, a table z, settings, and the dataset's rendering or, after a "!", words of the error.
type example struct{ name, g, z, settings, want string }

func run(t *testing.T, examples []example) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) { expect(t, files{"g": e.g, "z": e.z}, e.settings, e.want) })
	}
}

func expect(t *testing.T, source files, settings, want string) {
	t.Helper()
	in, err := Read(t.Context(), source, jobOf(t, settings), Options{})
	if words, refused := strings.CutPrefix(want, "!"); refused {
		expectRefusal(t, err, strings.Split(words, "|")...)
		return
	}
	check(t, err)
	if got := render(t, in.Dataset); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func expectRefusal(t *testing.T, err error, words ...string) {
	t.Helper()
	if err == nil || !job.CodeOf(err).UsersFault() {
		t.Fatalf("got %v, want a refusal that mentions %q", err, words)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not mention %q", err, word)
		}
	}
}

// render writes a dataset as "ids; graph: a-b a>c=2 a~x; table: column[values]".
func render(t testing.TB, d *graph.Dataset) string {
	parts := []string{strings.Join(names(d.IDs), ",")}
	for _, g := range d.Graphs {
		sign, columns := "->~~"[g.Shape], d.IDs
		if g.Shape >= graph.TwoMode {
			columns = d.Columns
		}
		parts = append(parts, g.Name+":"+renderMatrix(t, g.Out, g.In, d.IDs, columns, sign))
	}
	for _, f := range d.Features {
		parts = append(parts, f.Name+":"+renderMatrix(t, f.ByVertex, f.ByFeature, d.IDs, f.Names, '~'))
	}
	for _, table := range d.Tables {
		parts = append(parts, renderTable(table))
	}
	if d.Environment != nil {
		parts = append(parts, renderTable(*d.Environment))
	}
	return strings.Join(parts, "; ")
}

func renderMatrix(t testing.TB, m, transpose graph.Matrix, rows, columns *graph.IDs, sign byte) string {
	whole, err := graph.Whole(m)
	check(t, err)
	n, d := m.Dims()
	if td, tn := transpose.Dims(); n != rows.Len() || d != columns.Len() || tn != n || td != d || graph.Entries(m) != graph.Entries(transpose) {
		t.Fatalf("shapes %d×%d and %d×%d for %d and %d ids", n, d, td, tn, rows.Len(), columns.Len())
	}
	var text strings.Builder
	for i := range n {
		row, weights := whole.Row(i)
		for k, j := range row {
			if sign == '-' && int(j) < i {
				continue
			}
			if fmt.Fprintf(&text, " %s%c%s", rows.At(i), sign, columns.At(int(j))); graph.Weight(weights, k) != 1 {
				fmt.Fprint(&text, "=", weights[k])
			}
		}
	}
	return text.String()
}

func renderTable(table graph.Table) string {
	text := table.Name + ":"
	for _, c := range table.Numbers {
		if text += fmt.Sprint(" ", c.Name, c.Values); c.Log {
			text += "log"
		}
	}
	for _, c := range table.Categories {
		text += fmt.Sprint(" ", c.Name, c.Levels, c.Codes)
	}
	return text
}

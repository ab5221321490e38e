package result_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
	"github.com/parquet-go/parquet-go"
	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/shared/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func normal(seed uint64, n, d int) *result.Dense {
	random, m := rand.New(rand.NewPCG(seed, 0)), &result.Dense{N: n, D: d, Data: make([]float64, n*d)}
	for i := range m.Data {
		m.Data[i] = float64(float32(random.NormFloat64() / 100))
	}
	return m
}

func write(ctx context.Context, folder, format string, r *result.Result) error {
	r.Summary.Job.Format = format
	staged := must(store.Local{}.Stage(ctx, folder))
	defer staged.Discard()
	if err := errors.Join(r.Complete(ctx), r.WriteData(ctx, staged)); err != nil {
		return err
	}
	return staged.Commit(ctx)
}

// written returns the files of a result, by name.
func written(t *testing.T, threads int, format string, r result.Result) map[string][]byte {
	t.Helper()
	folder, files := filepath.Join(t.TempDir(), "out"), map[string][]byte{}
	if err := write(parallel.WithThreads(t.Context(), threads), folder, format, &r); err != nil {
		t.Fatal(err)
	}
	for _, entry := range must(os.ReadDir(folder)) {
		if files[entry.Name()] = must(os.ReadFile(filepath.Join(folder, entry.Name()))); !slices.Contains(r.Summary.Files, entry.Name()) {
			t.Errorf("the summary does not list %s", entry.Name())
		}
	}
	return files
}

// readBack returns a file's header and its cells, through other people's readers.
func readBack(format string, data []byte) (rows [][]string) {
	if format == job.CSV {
		return must(csv.NewReader(bytes.NewReader(data)).ReadAll())
	}
	reader := parquet.NewReader(bytes.NewReader(data))
	rows = [][]string{slices.Concat(reader.Schema().Columns()...)}
	for row := make([]parquet.Row, 1); len(rows) <= int(reader.NumRows()); {
		_, _ = reader.ReadRows(row)
		var cells []string
		for _, value := range row[0] {
			cells = append(cells, value.String())
		}
		rows = append(rows, cells)
	}
	return rows
}

func TestEmbeddingReadsBack(t *testing.T) {
	const n, d = 3001, 12
	first, second := normal(1, n, d), normal(2, n, d)
	r := result.Result{Embedding: &result.Embedding{
		IDs: graph.Numbered(n), Positions: first, ColumnIDs: graph.Numbered(2), Columns: normal(3, 2, d),
		Views: []result.View{{Name: "a", Positions: first}, {Name: "b", Positions: second}},
	}}
	both := slices.Concat(first.Data, second.Data)
	for _, format := range []string{job.CSV, job.Parquet, job.NPY} {
		files := written(t, 3, format, r)
		if !reflect.DeepEqual(files, written(t, 1, format, r)) {
			t.Errorf("%s: the bytes depend on the threads", format)
		}
		var got []float64
		if format == job.NPY {
			reader := must(npy.NewReader(bytes.NewReader(files["views.npy"])))
			var numbers []float32
			if err := reader.Read(&numbers); err != nil || !slices.Equal(reader.Header.Descr.Shape, []int{2, n, d}) {
				t.Fatalf("%v, %v", reader.Header, err)
			}
			for _, x := range numbers {
				got = append(got, float64(x))
			}
			if string(files["column_ids.txt"]) != "0\n1\n" || bytes.Count(files["ids.txt"], []byte("\n")) != n || files["consistency.csv"] == nil {
				t.Error("npy: the files beside the arrays are wrong")
			}
		} else {
			rows := readBack(format, files["views."+format])
			if header, last := rows[0], rows[2*n]; header[1] != "view" || header[3] != "x2" || header[13] != "x12" || last[0] != "3000" || last[1] != "b" {
				t.Errorf("%s: header %q, last row %q", format, header, last)
			}
			for _, row := range rows[1:] {
				for _, cell := range row[2:] {
					got = append(got, must(strconv.ParseFloat(cell, 64)))
				}
			}
		}
		if !floats.EqualFunc(got, both, func(a, b float64) bool { return math.Abs(a-b) <= 1e-7*math.Abs(b) }) {
			t.Errorf("%s: the numbers differ", format)
		}
	}
}

func TestParquetRowGroupsStayInOrder(t *testing.T) {
	const n = 2_200_000
	table := result.Table{Name: "t", Rows: n, Columns: []result.Column{{Name: "row", Integer: func(row int) int64 { return int64(row) }}}}
	data := written(t, 2, job.Parquet, result.Result{Tables: []result.Table{table}})["t.parquet"]
	rows := must(parquet.Read[struct {
		Row int64 `parquet:"row"`
	}](bytes.NewReader(data), int64(len(data))))
	for i := range n {
		if rows[i].Row != int64(i) {
			t.Fatalf("row %d holds %d", i, rows[i].Row)
		}
	}
}

func TestTinyValuesAreNotLost(t *testing.T) {
	e := &result.Embedding{IDs: graph.Numbered(1), Positions: &result.Dense{N: 1, D: 2, Data: []float64{1.0 / 3, -1e-90}}, Double: true}
	r := result.Result{Embedding: e}
	if got := string(written(t, 1, job.CSV, r)["embedding.csv"]); got != "id,x1,x2\n0,0.3333333333333333,-1e-90\n" {
		t.Errorf("csv: %q", got)
	}
	data := written(t, 1, job.Parquet, r)["embedding.parquet"]
	type row struct {
		X2 float64 `parquet:"x2"`
	}
	if rows := must(parquet.Read[row](bytes.NewReader(data), int64(len(data)))); len(rows) != 1 || rows[0].X2 != -1e-90 {
		t.Errorf("parquet: %v", rows)
	}
	var wide []float64
	if err := npy.Read(bytes.NewReader(written(t, 1, job.NPY, r)["embedding.npy"]), &wide); err != nil || wide[1] != -1e-90 {
		t.Errorf("npy: %v, %v", wide, err)
	}
	e.Positions = normal(1, 1, 2)
	if kind := must(npy.NewReader(bytes.NewReader(written(t, 1, job.NPY, r)["embedding.npy"]))).Header.Descr.Type; !strings.Contains(kind, "<f4") {
		t.Errorf("ordinary values are stored as %s", kind)
	}
}

func TestTableCells(t *testing.T) {
	texts := []string{"=SUM(A1)", "@cmd|x", "'=x", "@ann", "-1", "'tis", `a,"b"`, "two\nlines", "#tag"}
	guarded := []string{"'=SUM(A1)", "'@cmd|x", "''=x"}
	r := result.Result{Tables: []result.Table{{Name: "t", Rows: len(texts), Columns: []result.Column{
		{Name: "=name", Text: func(row int) string { return texts[row] }},
		{Name: "number", Number: func(row int) float64 { return []float64{math.NaN(), 0.25, 3e6}[row%3] }},
		{Name: "count", Integer: func(row int) int64 { return int64(-row) }},
		{Name: "flag", Flag: func(row int) bool { return row == 1 }},
	}}}}
	asCSV, asParquet := readBack(job.CSV, written(t, 1, job.NPY, r)["t.csv"]), readBack(job.Parquet, written(t, 1, job.Parquet, r)["t.parquet"])
	for i, want := range slices.Concat(guarded, texts[len(guarded):]) {
		if asCSV[i+1][0] != want || asParquet[i+1][0] != texts[i] {
			t.Errorf("%q is %q in CSV and %q in Parquet", texts[i], asCSV[i+1][0], asParquet[i+1][0])
		}
	}
	if asCSV[0][0] != "'=name" || asCSV[1][1] != "" || asCSV[3][1] != "3000000" || asParquet[1][1] != "<null>" {
		t.Errorf("got %q and %q", asCSV[:4], asParquet[1])
	}
	if want := []string{"0.25", "-1", "true"}; !slices.Equal(asCSV[2][1:], want) || !slices.Equal(asParquet[2][1:], want) {
		t.Errorf("got %q and %q", asCSV[2], asParquet[2])
	}
}

func TestNPYRefusesAnIDOnTwoLines(t *testing.T) {
	for _, id := range []string{"a\nb", "a\u2028b"} {
		r := &result.Result{Embedding: &result.Embedding{IDs: graph.NewIDs([]string{"é", id}), Positions: normal(1, 2, 1)}}
		if err := write(t.Context(), filepath.Join(t.TempDir(), "out"), job.NPY, r); job.CodeOf(err) != job.BadInput {
			t.Errorf("%q: %v", id, err)
		}
	}
}

func TestConsistencyAgainstEveryPair(t *testing.T) {
	const n, d = 700, 50
	for _, k := range []int{2, 3, 5} {
		var views []result.View
		for i := range k {
			m := normal(uint64(i), n, d)
			clear(m.Row(0))
			views = append(views, result.View{Positions: m, Present: append([]bool{false}, slices.Repeat([]bool{true}, n-1)...)})
		}
		columns := must(result.Consistency(t.Context(), graph.Numbered(n), views)).Columns
		if columns[1].Number(0) != 0 || columns[2].Number(0) != 0 || columns[3].Integer(0) != 0 {
			t.Error("a vertex that is nowhere is not all zeros")
		}
		for v := 1; v < n; v++ {
			var apart, sizes float64
			for i := range k {
				for j := range i {
					a, b := views[i].Positions.(*result.Dense).Row(v), views[j].Positions.(*result.Dense).Row(v)
					apart += math.Pow(floats.Distance(a, b, 2), 2)
					sizes += math.Pow(floats.Norm(a, 2)+floats.Norm(b, 2), 2)
				}
			}
			got := []float64{columns[1].Number(v), columns[2].Number(v), float64(columns[3].Integer(v))}
			if want := []float64{math.Sqrt(2 * apart / float64(k*(k-1))), math.Sqrt(apart / sizes), float64(k)}; !floats.EqualApprox(got, want, 1e-12) {
				t.Fatalf("%d views, vertex %d: got %v, want %v", k, v, got, want)
			}
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	r := &result.Result{Embedding: &result.Embedding{IDs: graph.Numbered(1e6), Positions: normal(1, 1e6, 32)}}
	for _, format := range []string{job.NPY, job.CSV, job.Parquet} {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				folder := b.TempDir()
				err := write(b.Context(), filepath.Join(folder, "out"), format, r)
				b.StopTimer()
				if err := errors.Join(err, os.RemoveAll(folder)); err != nil {
					b.Fatal(err)
				}
				b.StartTimer()
			}
		})
	}
}

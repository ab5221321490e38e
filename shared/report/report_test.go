package report

import (
	"bytes"
	"context"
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

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/shared/store"
)

// markup would run, or break the page, were it not kept as text.
const markup = `</script><img src=x onerror="alert(1)"><b>{a} {{.}} =1+1`

func normal(seed uint64, n int) *result.Dense {
	random, m := rand.New(rand.NewPCG(seed, 0)), &result.Dense{N: n, D: 4, Data: make([]float64, 4*n)}
	for i := range m.Data {
		m.Data[i] = math.Round(64*random.NormFloat64()) / 64 // exact in every format
	}
	return m
}

// generated saves a result of n vertices with something for every chart. Its last vertex is the least consistent.
func generated(t *testing.T, n int, format string) Folder {
	t.Helper()
	names, teams := make([]string, n), []byte("id,team\n")
	for v := range n {
		names[v] = "v" + strconv.Itoa(v)
	}
	names[0], names[n-1] = "=SUM(A1)", markup
	for v, name := range names {
		teams = append(result.AppendText(append(result.AppendText(teams, name), ','), []string{"__proto__", markup}[v%2]), '\n')
	}
	out, covariates := filepath.Join(t.TempDir(), "result"), filepath.Join(t.TempDir(), "teams.csv")
	ids, first, second := graph.NewIDs(names), normal(1, n), normal(2, n)
	first.Row(n - 1)[0] = 50 // and far from the rest along x1
	number := func(name string) result.Column {
		return result.Column{Name: name, Number: func(row int) float64 { return float64(row % 3) }}
	}
	text := func(name string) result.Column {
		return result.Column{Name: name, Text: func(int) string { return markup }}
	}
	r := &result.Result{
		Embedding: &result.Embedding{
			IDs: ids, Positions: first, Views: []result.View{{Name: "calls", Positions: first}, {Name: markup, Positions: second}},
			Spectrum: result.Spectrum{Dim: 4, Values: []float64{4, 3, 2, 1}, Shares: []result.Share{{Name: markup, Share: 0.7}, {Name: "calls", Share: 0.3}}},
		},
		Tables: []result.Table{
			{Name: "clusters", Rows: n, Columns: []result.Column{{Name: "id", Text: ids.At}, number("cluster")}},
			{Name: "changes", Rows: 3, Columns: []result.Column{text("window"), number("score"), number("volume")}},
			{Name: "trials", Rows: 3, Columns: []result.Column{text("method"), number("score")}},
			{Name: "anomalies", Columns: []result.Column{text("id"), number("score")}},
		},
	}
	r.Summary.Job = job.Job{Kind: job.Embed, Inputs: job.Inputs{Covariates: []job.Input{{URI: covariates}}}, Output: job.Output{Out: markup, Format: format}}
	r.Summary.Answer, r.Summary.Notes, r.Summary.Graphs = []string{markup}, []string{markup}, []graph.GraphSummary{{Name: markup}}
	ctx := t.Context()
	staged, err := store.Local{}.Stage(ctx, out)
	if err == nil {
		defer staged.Discard()
		err = errors.Join(os.WriteFile(covariates, teams, 0o666), r.Complete(ctx), r.WriteData(ctx, staged),
			result.File{Name: store.SummaryFile, Write: r.Summary.WriteJSON}.Save(ctx, staged), staged.Commit(ctx))
	}
	folder, readErr := Saved(ctx, store.Local{}, out)
	if err := errors.Join(err, readErr); err != nil {
		t.Fatal(err)
	}
	return folder
}

func drawn(t *testing.T, f Folder) *scatter {
	t.Helper()
	var p page
	tablesErr := p.addTables(t.Context(), f)
	s, err := f.scatter(t.Context(), p.Listings)
	if err := errors.Join(tablesErr, err); err != nil {
		t.Fatal(err)
	}
	return s
}

func rendered(ctx context.Context, t *testing.T, f Folder) []byte {
	t.Helper()
	var text bytes.Buffer
	if err := f.Write(ctx, &text); err != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}

func TestEveryFormatDrawsAlike(t *testing.T) {
	want := drawn(t, generated(t, 100, job.CSV))
	if want.Vertices.IDs[0] != "=SUM(A1)" || want.Vertices.At[99][directionAxes] != 50 || len(want.Views) != 2 || want.Movers[0] != markup {
		t.Errorf("drew %+v", want)
	}
	for _, format := range []string{job.NPY, job.Parquet} {
		if got := drawn(t, generated(t, 100, format)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s differs from CSV", format)
		}
	}
}

func TestLargeResultIsSampled(t *testing.T) {
	f := generated(t, 3*maxPoints, job.NPY)
	s := drawn(t, f)
	if count := len(s.Vertices.IDs); math.Abs(float64(count)/maxPoints-1) > 0.05 {
		t.Errorf("the sample has %d vertices", count)
	}
	for _, p := range append(s.Views, s.Vertices) {
		if !slices.Contains(p.IDs, markup) {
			t.Errorf("%q lacks the least consistent vertex", p.Name)
		}
	}
	if !bytes.Contains(rendered(t.Context(), t, f), []byte("of the 60,000 vertices")) {
		t.Error("the page does not say that it shows a sample")
	}
}

func TestLostCovariatesAreOnlyNoted(t *testing.T) {
	f := generated(t, 20, job.CSV)
	f.Summary.Job.Covariates[0].URI += ".moved"
	if notes := drawn(t, f).Notes; len(notes) != 1 || !strings.Contains(notes[0], "teams.csv.moved") {
		t.Errorf("notes: %q", notes)
	}
}

func TestLevels(t *testing.T) {
	amounts := byAmount("", []float64{5, 0, 0, 0, 0, 0, 0, 0, math.NaN(), 1, 2, 3, 4, 6, 7})
	if want := []string{"0", "1 to 2", "3", "4", "5", "6", "7"}; !slices.Equal(amounts.Levels, want) || !slices.Equal(amounts.Codes[7:12], []int{0, -1, 1, 1, 2}) {
		t.Errorf("got %+v", amounts)
	}
	categories := byCategory("", strings.Split("z,z,,10,2,1,3,4,5,6,7,8,9,11,12", ","))
	if got := strings.Join(categories.Levels, " "); got != "z 1 2 3 4 5 6 7 8 9 10 (2 others)" {
		t.Errorf("got %s", got)
	}
	if codes := categories.Codes; codes[2] != -1 || codes[len(codes)-1] != maxLevels-1 {
		t.Errorf("got %v", codes)
	}
}

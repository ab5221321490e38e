package analysis_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/graphfuse/graphfuse/coordinator"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/result"
)

func source(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 99)) }

// draw links each pair with its probability. The ids are 0 to n−1.
func draw(random *rand.Rand, n int, directed bool, probability func(u, v int) float64) job.Input {
	e := &job.Edges{IDs: make([]string, n)}
	for u := range n {
		e.IDs[u] = strconv.Itoa(u)
		for v := range n {
			if (u < v || directed && u > v) && random.Float64() < probability(u, v) {
				e.Source, e.Target = append(e.Source, u), append(e.Target, v)
			}
		}
	}
	return job.Input{Edges: e, Reading: job.Reading{Directed: directed}}
}

// blocks is a block model in which vertex v belongs to group v mod groups, except that the first few movers belong to the next.
func blocks(groups, movers int, within, between float64) func(u, v int) float64 {
	group := func(v int) int {
		if v < movers {
			return (v + 1) % groups
		}
		return v % groups
	}
	return func(u, v int) float64 {
		if group(u) == group(v) {
			return within
		}
		return between
	}
}

// file saves a header and a line for each row, and returns the path.
func file(t *testing.T, name, header string, rows int, line func(row int) string) string {
	t.Helper()
	lines := []string{header}
	for row := range rows {
		lines = append(lines, line(row))
	}
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// people saves a table for n vertices with their group among three, a number that follows it, and noise.
func people(t *testing.T, n int) string {
	random := source(5)
	return file(t, "people.csv", "id,team,pay,noise", n, func(v int) string {
		return fmt.Sprintf("%d,%c,%.3f,%.3f", v, 'a'+v%3, 1000+100*float64(v%3)+30*random.NormFloat64(), random.NormFloat64())
	})
}

func jobOn(kind job.Kind, graphs ...job.Input) job.Job {
	return job.Job{Kind: kind, Inputs: job.Inputs{Graphs: graphs}}
}

func run(t *testing.T, j job.Job, options ...coordinator.Option) *result.Result {
	t.Helper()
	r, err := coordinator.Run(t.Context(), j, options...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// save runs a job into a folder, and returns that.
func save(t *testing.T, j job.Job, options ...coordinator.Option) string {
	t.Helper()
	j.Out = filepath.Join(t.TempDir(), "result")
	run(t, j, options...)
	return j.Out
}

func refused(t *testing.T, j job.Job, words string) {
	t.Helper()
	_, err := coordinator.Run(context.WithoutCancel(t.Context()), j)
	if err == nil || !job.CodeOf(err).UsersFault() || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a refusal that says %q", err, words)
	}
}

// texts returns a column of a table as text.
func texts(t *testing.T, r *result.Result, table, name string) []string {
	t.Helper()
	found := r.Tables[slices.IndexFunc(r.Tables, func(x result.Table) bool { return x.Name == table })]
	column := found.Columns[slices.IndexFunc(found.Columns, func(c result.Column) bool { return c.Name == name })]
	cells := make([]string, found.Rows)
	for row := range cells {
		switch {
		case column.Text != nil:
			cells[row] = column.Text(row)
		case column.Number != nil:
			cells[row] = fmt.Sprint(column.Number(row))
		case column.Integer != nil:
			cells[row] = fmt.Sprint(column.Integer(row))
		default:
			cells[row] = fmt.Sprint(column.Flag(row))
		}
	}
	return cells
}

func values(t *testing.T, r *result.Result, table, name string) (numbers []float64) {
	t.Helper()
	for _, cell := range texts(t, r, table, name) {
		number, err := strconv.ParseFloat(cell, 64)
		if err != nil {
			t.Fatal(err)
		}
		numbers = append(numbers, number)
	}
	return numbers
}

// calibrated fails if p-values drawn with nothing there are small too often, or hardly ever.
func calibrated(t *testing.T, ps []float64) {
	t.Helper()
	for _, level := range []float64{0.05, 0.2, 0.5} {
		share := 0.0
		for _, p := range ps {
			if p <= level {
				share += 1 / float64(len(ps))
			}
		}
		if math.Abs(share-level) > 3*math.Sqrt(level*(1-level)/float64(len(ps))) {
			t.Errorf("%.3f of %d null p-values are at most %g", share, len(ps), level)
		}
	}
}

// manyRuns marks a test of statistics, which repeats what other tests already run.
func manyRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes many runs")
	}
}

package analysis_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/graphfuse/graphfuse/shared/job"
)

// logJob saves a log of edges with a graph for each window.
func logJob(t *testing.T, n, windows int, directed bool, model func(window int) func(u, v int) float64) job.Job {
	var lines []string
	random := source(windows)
	for window := range windows {
		e := draw(random, n, directed, model(window)).Edges
		for i, u := range e.Source {
			lines = append(lines, fmt.Sprint(u, ",", e.Target[i], ",", window))
		}
	}
	j := jobOn(job.Changes, job.Input{URI: file(t, "log.csv", "source,target,time", len(lines), func(i int) string { return lines[i] })})
	j.Time, j.Window, j.Directed = "time", "1", directed
	return j
}

func TestStationaryScoresAreStandard(t *testing.T) {
	manyRuns(t)
	for _, directed := range []bool{false, true} {
		r := run(t, logJob(t, 100, 200, directed, func(int) func(u, v int) float64 { return blocks(3, 0, 0.2, 0.04) }))
		if mean, sd := stat.MeanStdDev(values(t, r, "changes", "score")[1:], nil); math.Abs(mean) > 0.25 || math.Abs(sd-1) > 0.2 || r.Summary.Flagged != nil {
			t.Errorf("directed %v: mean %.2f and deviation %.2f, flagging %v", directed, mean, sd, r.Summary.Flagged)
		}
	}
}

func TestChangesFindTheWindowAndTheMovers(t *testing.T) {
	const movers = 10
	j := logJob(t, 150, 24, false, func(window int) func(u, v int) float64 { return blocks(3, movers*min(1, window/15), 0.4, 0.03) })
	j.Top = movers
	j.Environment = file(t, "environment.csv", "window,score,era", 24, func(w int) string { return fmt.Sprintf("%d,%g,%c", w, 0.1*float64(w), 'a'+w/15) })
	r := run(t, j)
	if !slices.Equal(r.Summary.Flagged, []string{"15"}) {
		t.Error(r.Summary.Answer)
	}
	ids := values(t, r, "anomalies", "id")
	for row, window := range texts(t, r, "anomalies", "window") {
		if window == "15" && ids[row] >= movers {
			t.Errorf("vertex %g did not move", ids[row])
		}
	}
	if c := r.Summary.Correlations; len(c) != 1 || c[0].Name != "era" || c[0].Spearman < 0.3 || values(t, r, "changes", "environment_score")[10] != 1 {
		t.Errorf("correlations are %+v", c)
	}
}

func TestChangesTellSendersFromReceivers(t *testing.T) {
	usual := blocks(3, 0, 0.5, 0.03)
	r := run(t, logJob(t, 120, 3, true, func(window int) func(u, v int) float64 {
		return func(u, v int) float64 {
			if window == 2 && u == 0 {
				u = 1
			}
			return usual(u, v)
		}
	}))
	first := slices.Index(texts(t, r, "anomalies", "window"), "2")
	if id, role := texts(t, r, "anomalies", "id")[first], texts(t, r, "anomalies", "role")[first]; id != "0" || role != "sender" {
		t.Errorf("the top mover is %s, as %s", id, role)
	}
}

func TestChangesNeedThreeWindows(t *testing.T) {
	g := draw(source(1), 20, false, blocks(2, 0, 0.5, 0.1))
	refused(t, jobOn(job.Changes, g, g), "at least 3 windows")
	if got := values(t, run(t, jobOn(job.Changes, g, g, g)), "changes", "score"); !slices.Equal(got, []float64{0, 0, 0}) {
		t.Errorf("equal windows score %v", got)
	}
}

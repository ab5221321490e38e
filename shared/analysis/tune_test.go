package analysis_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/graphfuse/graphfuse/coordinator"
	"github.com/graphfuse/graphfuse/coordinator/remote"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/worker"
)

func edgeFile(t *testing.T, in job.Input) job.Input {
	e := in.Edges
	return job.Input{URI: file(t, "edges.csv", "source,target", len(e.Source), func(i int) string { return fmt.Sprint(e.Source[i], ",", e.Target[i]) })}
}

func contents(t *testing.T, folder, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestTuneWritesTheJobOfItsWinner(t *testing.T) {
	table := people(t, 90)
	j := jobOn(job.Tune, edgeFile(t, draw(source(1), 90, false, blocks(3, 0, 0.3, 0.05))))
	j.Covariates, j.Labels, j.Target = []job.Input{{URI: table}}, table, "team"
	tuned := save(t, j)
	again, err := job.Load(filepath.Join(tuned, "job.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	if contents(t, save(t, again), "embedding.csv") != contents(t, tuned, "embedding.csv") {
		t.Errorf("this job does not give the winner's embedding:\n%s", contents(t, tuned, "job.yaml"))
	}
}

// The best of many trials on noise looks good in the search, and must not in the report.
func TestTuneReportsAScoreThatTheSearchDidNotSee(t *testing.T) {
	manyRuns(t)
	const runs = 8
	var searched, reported float64
	for seed := range runs {
		random := source(seed)
		j := jobOn(job.Tune, draw(random, 80, false, blocks(1, 0, 0.1, 0)))
		j.Labels, j.Target = file(t, "labels.csv", "id,y", 80, func(v int) string { return fmt.Sprint(v, ",", v%2) }), "y"
		s := run(t, j).Summary
		searched, reported = searched+*s.SearchScore/runs, reported+*s.Score/runs
	}
	if searched < 0.55 || math.Abs(reported-0.5) > 0.1 {
		t.Errorf("accuracy on noise is %.2f in the search and %.2f in the report", searched, reported)
	}
}

func TestTuneForLinksKeepsTheUsersSettings(t *testing.T) {
	j := jobOn(job.Tune, draw(source(1), 160, false, blocks(8, 0, 0.6, 0.01)))
	j.Method = job.Joint
	r := run(t, j)
	if s := r.Summary; s.Winner.Dim < 8 || *s.Score < 0.88 || slices.ContainsFunc(texts(t, r, "trials", "method"), func(m string) bool { return m != job.Joint }) {
		t.Error(s.Answer, texts(t, r, "trials", "settings"))
	}
	j.Method, j.Budget = "", "1ns"
	if s := run(t, j).Summary; s.Winner.Method != job.Joint || !strings.Contains(strings.Join(s.Notes, ""), "budget") {
		t.Error(s.Answer, s.Notes)
	}
}

func TestTuneClimbsAGoFunction(t *testing.T) {
	j := jobOn(job.Tune, draw(source(1), 80, false, blocks(2, 0, 0.3, 0.05)))
	j.ObjectiveFunc = func(_ context.Context, trial job.Trial) (float64, error) {
		return -math.Abs(math.Log(float64(len(trial.Vectors[0])*(1+trial.Settings.Rounds)) / 4)), nil
	}
	if s := run(t, j).Summary; s.Winner.Dim != 4 || s.Score != nil {
		t.Error(s.Answer)
	}
}

func TestBatchesGiveTheSameBytesOnWorkers(t *testing.T) {
	pool, err := worker.StartPool(t.Context(), 2)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	random, model := source(1), blocks(3, 0, 0.4, 0.05)
	g, h := draw(random, 60, true, model), draw(random, 60, true, model)
	labelled := func(kind job.Kind) job.Job {
		j := jobOn(kind, g)
		j.Labels, j.Target = people(t, 60), "noise"
		return j
	}
	for table, j := range map[string]job.Job{
		"links": jobOn(job.Links, g), "vertices": jobOn(job.Rank, g), "consistency": compareJob(1, 3, g, h),
		"predictions": labelled(job.Predict), "trials": labelled(job.Tune), "embedding": jobOn(job.Tune, g),
	} {
		j.Blocks = 1
		answer := func(options ...coordinator.Option) string {
			j.Out = filepath.Join(t.TempDir(), "result")
			return fmt.Sprint(run(t, j, options...).Summary.Answer, contents(t, j.Out, table+".csv"))
		}
		here := answer()
		j.Threads = 1
		if there := answer(coordinator.WithFleet(remote.New(pool))); here != there {
			t.Errorf("%s differs on workers:\n%.400s\n%.400s", j.Kind, here, there)
		}
	}
}

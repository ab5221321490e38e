package coordinator_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/coordinator"
	"github.com/graphfuse/graphfuse/shared/ingest"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/shared/store"
)

// twoLayers returns a job on a small generated network.
func twoLayers(t *testing.T) (j job.Job) {
	data := filepath.Join(t.TempDir(), "data")
	if _, err := coordinator.Run(t.Context(), job.Job{Kind: job.Sample, Sampling: job.Sampling{Vertices: 200}, Output: job.Output{Out: data}}); err != nil {
		t.Fatal(err)
	}
	j.Graphs = []job.Input{{URI: filepath.Join(data, "edges.csv")}, {URI: filepath.Join(data, "weighted.csv")}}
	j.Dim, j.Views = 4, true
	return j
}

func TestFilesHoldWhatMemoryDoes(t *testing.T) {
	j := twoLayers(t)
	inMemory, err := coordinator.Run(t.Context(), j)
	if err != nil {
		t.Fatal(err)
	}
	if _, ok := inMemory.Table(result.ConsistencyTable); !ok || len(inMemory.Embedding.Views) != 2 {
		t.Error("the result in memory lacks its views or their consistency")
	}
	for _, j.Format = range []string{job.CSV, job.NPY, job.Parquet} {
		j.Out = filepath.Join(t.TempDir(), "result")
		amend := coordinator.WithSummary(func(s *result.Summary) { s.Attempts = 3 })
		if _, err := coordinator.Run(t.Context(), j, amend, coordinator.WithSpillDir(t.TempDir())); err != nil {
			t.Fatal(err)
		}
		ids, saved, err := ingest.ReadVectors(t.Context(), store.Local{}, j.Out)
		if err != nil {
			t.Fatal(err)
		}
		for v := range inMemory.Summary.Vertices {
			if want := inMemory.Embedding.Vector(ids.At(v)); !floats.EqualApprox(saved.Row(v), want, 1e-6) {
				t.Fatalf("%s: %s is at %v, want %v", j.Format, ids.At(v), saved.Row(v), want)
			}
		}
		summary, err := result.ReadSummary(t.Context(), store.Local{}, j.Out)
		if err != nil || summary.Attempts != 3 || summary.Job.Method != job.Joint || summary.Dim != 4 || len(summary.Graphs) != 2 || summary.Seconds.Solve <= 0 {
			t.Errorf("%s: summary %+v, %v", j.Format, summary, err)
		}
	}
}

func TestCancellingInAnyPhaseLeavesNothing(t *testing.T) {
	j := twoLayers(t)
	phases := []progress.Phase{progress.Read, progress.Solve, progress.Write}
	for i, last := range phases {
		parent := t.TempDir()
		j.Out = filepath.Join(parent, "result")
		ctx, cancel := context.WithCancel(t.Context())
		var (
			mutex sync.Mutex
			seen  []progress.Phase
		)
		_, err := coordinator.Run(progress.With(ctx, func(phase progress.Phase, fraction float64) {
			mutex.Lock()
			defer mutex.Unlock()
			if seen = append(seen, phase); phase == last && (phase != progress.Write || fraction > 0) {
				cancel()
			}
		}), j)
		cancel()
		left, _ := os.ReadDir(parent)
		if seen = slices.Compact(seen); !errors.Is(err, context.Canceled) || len(left) > 0 || !slices.Equal(seen, phases[:i+1]) {
			t.Errorf("cancelled in %s: got %v after %v, and left %v", last, err, seen, left)
		}
	}
}

func TestPanicBecomesAnError(t *testing.T) {
	j, parent := twoLayers(t), t.TempDir()
	j.Out = filepath.Join(parent, "result")
	_, err := coordinator.Run(t.Context(), j, coordinator.WithSummary(func(*result.Summary) { panic("lost") }))
	if left, _ := os.ReadDir(parent); job.CodeOf(err) != job.Internal || !strings.Contains(err.Error(), "lost") || len(left) > 0 {
		t.Errorf("got %v, and left %v", err, left)
	}
}

package queue

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/shared/store"
	"github.com/graphfuse/graphfuse/shared/wire/wiretest"
)

func TestLocalFilesGoUpAndComeBack(t *testing.T) {
	c := newCluster(t)
	c.coordinator()
	c.worker()
	must(0, os.Mkdir(c.path("parts"), 0o777))
	must(0, os.Rename(c.path("data", "weighted.csv"), c.path("parts", "part <1>.csv")))
	j := embed("")
	j.Graphs[1].URI, j.Covariates, j.Report = "parts", []job.Input{{URI: "data/covariates.csv"}}, true
	local := c.local(j)
	summary := must(c.client.Run(c.ctx, local))
	c.expectSame(j, local.Out, "embedding.csv")
	if !slices.Equal(summary.Job.Addresses(), local.Addresses()) || summary.Job.Out != local.Out || summary.Graphs[1].Name != "parts" {
		t.Errorf("the summary's job is %+v", summary.Job)
	}
	for _, name := range []string{store.SummaryFile, store.ReportFile} {
		if strings.Contains(string(must(os.ReadFile(filepath.Join(local.Out, name)))), "nats://") {
			t.Errorf("%s names the service's addresses", name)
		}
	}

	must(0, os.WriteFile(local.Graphs[0].URI, []byte("source,target\na,b\nc\n"), 0o666))
	if _, err := c.client.Run(c.ctx, local); job.CodeOf(err) != job.BadInput || !strings.HasPrefix(err.Error(), local.Graphs[0].URI) {
		t.Errorf("a bad file gave %v", err)
	}
	local.Graphs[1].URI = c.path("none.csv")
	if _, err := c.client.Run(c.ctx, local); job.CodeOf(err) != job.BadInput {
		t.Errorf("a missing file gave %v", err)
	}
	must(result.ReadSummary(c.ctx, store.Local{}, local.Out))
	wiretest.Await(t, "the buckets to go", func() bool { return c.objectBuckets() == nil })
}

func TestAnInterruptCancelsTheJob(t *testing.T) {
	c := newCluster(t)
	c.coordinator() // with no worker, so that the job waits
	ctx, interrupt := context.WithCancel(c.ctx)
	done := make(chan error)
	go func() {
		_, err := c.client.Run(ctx, c.local(embed("job")))
		done <- err
	}()
	wiretest.Await(t, "the job to wait at the end of its reading", func() bool {
		status, _ := c.client.Status(c.ctx, "job")
		return status.Phase == progress.Read && status.Progress == 1
	})
	if interrupt(); <-done == nil {
		t.Error("an interrupted run succeeded")
	}
	c.expect("job", Cancelled)
	wiretest.Await(t, "the buckets to go", func() bool { return c.objectBuckets() == nil })
}

func TestResultsInTheObjectStore(t *testing.T) {
	c := newCluster(t)
	c.coordinator()
	c.worker()
	bucket := must(c.inside().JetStream.CreateObjectStore(c.ctx, jetstream.ObjectStoreConfig{Bucket: "nets"}))
	must(bucket.PutBytes(c.ctx, "edges.csv", must(os.ReadFile(c.path("data", "edges.csv")))))
	for id, out := range map[string]string{"named": "nats://nets/result", "kept": ""} {
		j, folder := embed(id), filepath.Join(t.TempDir(), id)
		j.Graphs[0].URI, j.Out = "nats://nets/edges.csv", out
		c.submit(j)
		c.expect(id, Succeeded)
		must(c.client.Fetch(c.ctx, id, folder))
		c.expectSame(embed(id), folder, "embedding.csv")
	}
	if objects := must(bucket.List(c.ctx)); len(objects) != 3 {
		t.Errorf("the bucket holds %d objects, not an input and a result's two", len(objects))
	}
}

// take starts an attempt by hand, with no coordinator running.
func (c *cluster) take(s *service, id string) (*attempt, *record) {
	wake := must(s.wakes.Next(jetstream.FetchContext(c.ctx)))
	must(0, wake.Nak())
	a := &attempt{service: s, id: id, owner: time.Now().String(), wake: wake, log: zap.NewNop()}
	return a, must(s.change(c.ctx, id, a.take))
}

func TestCheckpointsPassToTheNextAttempt(t *testing.T) {
	c := newCluster(t)
	s := c.inside()
	must(s.submit(c.ctx, map[string]any{"id": "job", "graphs": "g"}))
	saves := func(on *checkpoints, text string, failure error) error {
		return on.Save(c.ctx, "solve", func(w io.Writer) error { return errors.Join(result.Bytes([]byte(text))(w), failure) })
	}
	expect := func(on *checkpoints, want string) {
		t.Helper()
		if blob := must(on.Open(c.ctx, "solve")); (blob == nil) != (want == "") || blob != nil && string(must(io.ReadAll(blob))) != want {
			t.Errorf("the checkpoint is not %q", want)
		}
	}
	first := newCheckpoints(c.take(s, "job"))
	expect(first, "")
	must(0, errors.Join(saves(first, "one", nil), saves(first, "two", nil)))
	if err := saves(first, "half", io.ErrNoProgress); !errors.Is(err, io.ErrNoProgress) {
		t.Errorf("a failed write gave %v", err)
	}
	expect(first, "two")
	if objects := must(s.objects.List(c.ctx, first.address(""))); len(objects) != 1 {
		t.Errorf("kept %q", objects)
	}

	second := newCheckpoints(c.take(s, "job"))
	_ = saves(first, "stale", nil)
	expect(second, "two")
	third := newCheckpoints(c.take(s, "job"))
	expect(third, "two")
	must(0, s.objects.Remove(c.ctx, third.address(third.earlier["solve"])))
	expect(third, "")

	s.tidy(c.ctx, must(s.cancel(c.ctx, "job")))
	if left := c.objectBuckets(); left != nil {
		t.Errorf("%q outlived the job", left)
	}
}

func TestSweepMendsWhatACrashLeft(t *testing.T) {
	c := newCluster(t)
	s := c.inside()
	root := must(store.NewRoot(c.root))
	defer root.Close()
	s.stores[""] = root

	// An attempt that was lost while it wrote.
	must(s.submit(c.ctx, map[string]any{"id": "lost", "graphs": "g", "out": "lost"}))
	a, _ := c.take(s, "lost")
	staged := must(fence{a}.Stage(c.ctx, "lost"))
	defer staged.Discard()
	must(0, result.File{Name: "half.csv", Write: result.Bytes(nil)}.Save(c.ctx, staged))
	must(s.cancel(c.ctx, "lost"))
	// A submit that was lost between its record and its message.
	must(s.swap(c.ctx, must(newRecord(map[string]any{"id": "unqueued", "kind": "sample", "vertices": 10}))))
	// Buckets of a finished job, and of one that is still to be submitted.
	uploading := ownBucket("soon", forInputs+"x")
	must(0, errors.Join(makeBucket(c.ctx, s.JetStream, s.Settings, "lost", ownBucket("lost", forCheckpoints)), makeBucket(c.ctx, s.JetStream, s.Settings, "soon", uploading)))

	c.coordinator()
	c.expect("unqueued", Succeeded)
	wiretest.Await(t, "the sweep", func() bool { return len(must(os.ReadDir(c.root))) == 1 && len(c.objectBuckets()) == 2 })

	s.config.Retain = time.Nanosecond
	must(0, errors.Join(s.sweepRecords(c.ctx), s.sweepBuckets(c.ctx)))
	if left, listing := c.objectBuckets(), must(c.client.List(c.ctx, Filter{})); !slices.Equal(left, []string{uploading}) || listing.Total != 0 {
		t.Errorf("%q and %+v are left", left, listing)
	}
	if !s.unneeded(c.ctx, "soon", uploading, time.Now().Add(-2*uploadTime)) {
		t.Error("an abandoned upload is kept")
	}
}

// TestRecordsOfFormatOneStillOpen pins what is stored.
func TestRecordsOfFormatOneStillOpen(t *testing.T) {
	c := newCluster(t)
	s := c.inside()
	must(s.bucket.PutString(c.ctx, "old", `{"format":1,"id":"old","state":"running","kind":"sample","out":"old","attempts":2,"epoch":7,"owner":"gone",`+
		`"failures":1,"submitted":"2027-01-01T00:00:00Z","job":{"id":"old","kind":"sample","vertices":10,"out":"old"}}`))
	must(s.bucket.PutString(c.ctx, "later", `{"format":2,"id":"later","state":"queued"}`))
	c.coordinator()
	if status := c.expect("old", Succeeded); status.Attempts != 3 {
		t.Errorf("got %+v", status)
	}
	if _, err := c.client.Cancel(c.ctx, "later"); err == nil {
		t.Error("a record of a later format was changed")
	}
}

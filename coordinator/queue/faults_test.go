package queue

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/wire/wiretest"
	"github.com/graphfuse/graphfuse/worker"
)

var seed = flag.Uint64("seed", 1, "seed of the faults")

func newFaultyCluster(t *testing.T, servers int) *cluster {
	return newTimedCluster(t, servers, wiretest.Timing)
}

// stallJob submits a job, and returns once it is stuck, at a seeded point of its solve, behind a frozen process.
func (c *cluster) stallJob(p *process) (thaw func()) {
	c.t.Helper()
	frozen, thaw := p.Freeze(5 + rand.New(rand.NewPCG(*seed, uint64(len(c.t.Name())))).IntN(20))
	c.t.Cleanup(thaw)
	// Not through a coordinator, which might freeze before it answers.
	s, document := c.inside(), must(decodeRequest(must(json.Marshal(embed("job")))))
	wiretest.Await(c.t, "JetStream to take the job", func() bool {
		_, err := s.submit(c.ctx, document)
		return err == nil
	})
	c.await(frozen, "the solve")
	return thaw
}

func (c *cluster) expectRecovery() {
	c.t.Helper()
	if status := c.expectRight("job"); status.Attempts < 2 || status.Retried == "" {
		c.t.Errorf("the fault did not touch the run: %+v", status)
	}
}

func TestKilledWorker(t *testing.T) {
	c := newFaultyCluster(t, 1)
	c.coordinator()
	c.worker()
	victim := c.worker()
	c.stallJob(victim)
	victim.kill()
	c.expectRecovery()
}

func TestFrozenWorkerComesBack(t *testing.T) {
	c := newFaultyCluster(t, 1)
	c.coordinator()
	other := c.worker()
	thaw := c.stallJob(c.worker())
	c.expectRecovery()
	thaw()
	other.kill()
	c.submit(embed("next"))
	c.expectRight("next")
}

func TestKilledCoordinator(t *testing.T) {
	c := newFaultyCluster(t, 1)
	c.worker()
	c.worker()
	victim := c.coordinator()
	c.stallJob(victim)
	victim.kill()
	c.coordinator()
	c.expectRecovery()
}

func TestSupersededAttemptDoesNotCommit(t *testing.T) {
	c := newFaultyCluster(t, 1)
	c.worker()
	g := c.gate()
	first := c.coordinatorWith(Config{Jobs: 1}, g)
	c.submit(embed("job"))
	c.await(g.reached, "the first attempt to write")
	_, thaw := first.Freeze(0)
	defer thaw()
	c.coordinator()
	c.expectRecovery()
	thaw()
	g.open()
	c.await(g.done, "the first attempt to end")
	if c.expect("job", Succeeded); g.committed {
		t.Error("the superseded attempt committed")
	}
}

func TestServerRestarts(t *testing.T) {
	c := newFaultyCluster(t, 1)
	c.coordinatorWith(Config{Jobs: 1}, nil)
	c.worker()
	thaw := c.stallJob(c.worker())
	c.submit(embed("waiting"))
	c.Restart(0)
	thaw()
	c.expectRight("job")
	c.expectRight("waiting")
}

func TestOneOfThreeServersIsLost(t *testing.T) {
	c := newFaultyCluster(t, 3)
	c.coordinator()
	c.coordinator()
	c.worker()
	thaw := c.stallJob(c.worker())
	c.Stop(c.Leader("KV_graphfuse-jobs"))
	thaw()
	c.expectRight("job")
	c.submit(embed("next"))
	c.expectRight("next")
}

func TestMessagesAreLostAndRepeated(t *testing.T) {
	c := newFaultyCluster(t, 1)
	all := []*process{c.coordinator(), c.coordinator(), c.worker(), c.worker(), c.worker()}
	for i, p := range all {
		p.Spoil(*seed+uint64(i), 0.005, 0.1)
	}
	const jobs = 3
	for i := range jobs {
		c.submit(embed(fmt.Sprint("job", i)))
	}
	for i := range jobs {
		c.expectRight(fmt.Sprint("job", i))
	}
	if all[2].Faults()+all[3].Faults()+all[4].Faults() < 20 {
		t.Error("the lines were hardly spoilt")
	}
}

func TestDrainsAreNoFailures(t *testing.T) {
	c := newCluster(t)
	first, leaving := c.coordinator(), c.worker()
	thaw := c.stallJob(leaving)
	leaving.signal()
	thaw()
	c.await(leaving.done, "the worker to stop")
	wiretest.Await(t, "the second attempt", func() bool {
		status := must(c.client.Status(c.ctx, "job"))
		return status.Attempts == 2 || status.State.Final()
	})
	first.signal()
	c.await(first.done, "the coordinator to stop")
	c.worker()
	c.coordinator()
	c.expectRight("job")
	if r := must(c.inside().get(c.ctx, "job")); r.Failures != 0 {
		t.Errorf("%d failures in %d attempts", r.Failures, r.Attempts)
	}
}

func TestADrainLetsTheJobFinish(t *testing.T) {
	c := newCluster(t)
	first, leaving := c.coordinatorWith(Config{Drain: time.Minute}, nil), c.workerWith(worker.Config{Memory: 1 << 30, Threads: 1, Drain: time.Minute})
	thaw := c.stallJob(leaving)
	first.signal()
	leaving.signal()
	thaw()
	c.await(first.done, "the coordinator to stop")
	if r := must(c.inside().get(c.ctx, "job")); r.State != Succeeded || r.Attempts != 1 {
		t.Errorf("the job is %s after %d attempts", r.State, r.Attempts)
	}
}

func TestCancelledJobLeavesNothing(t *testing.T) {
	c := newCluster(t)
	c.worker()
	g := c.gate()
	c.coordinatorWith(Config{Jobs: 1}, g)
	c.submit(embed("running"))
	c.await(g.reached, "the job to write")
	c.submit(embed("queued"))
	for _, id := range []string{"queued", "running", "running"} {
		if status := must(c.client.Cancel(c.ctx, id)); status.State != Cancelled {
			t.Errorf("%s is %s", id, status.State)
		}
	}
	g.open()
	c.submit(embed("after"))
	c.expectRight("after")
	if status := must(c.client.Cancel(c.ctx, "after")); status.State != Succeeded {
		t.Errorf("a finished job became %s", status.State)
	}
	if entries := must(os.ReadDir(c.root)); len(entries) != 2 || g.committed {
		t.Errorf("the data root holds %v", entries)
	}
}

func TestFailuresAreBounded(t *testing.T) {
	cause := job.Errorf(job.Unavailable, "lost")
	for counts, most := range map[bool]int{true: MaxFailures, false: MaxAttempts} {
		r := new(record)
		for !r.State.Final() && r.Attempts <= most {
			r.Attempts++
			r.setBack(cause, counts)
		}
		if r.State != Failed || r.Attempts != most || r.Error.Code != job.Unavailable || !strings.Contains(r.Error.Message, "lost") {
			t.Errorf("got %+v after %d attempts, want a failure after %d", r.Error, r.Attempts, most)
		}
	}
}

func TestTooSmallAFleetIsRefusedWithBothFigures(t *testing.T) {
	c := newCluster(t)
	c.coordinatorWith(Config{Patience: time.Nanosecond}, nil)
	c.submit(embed("none"))
	if got := c.expect("none", Failed).Error; got.Code != job.InsufficientMemory || !strings.Contains(got.Message, "0 workers") {
		t.Errorf("got %v", got)
	}
	c.workerWith(worker.Config{Memory: 1000, Threads: 1})
	c.submit(embed("small"))
	if got := c.expect("small", Failed).Error; got.Code != job.InsufficientMemory || strings.Count(got.Message, " MB") != 2 {
		t.Errorf("got %v", got)
	}
}

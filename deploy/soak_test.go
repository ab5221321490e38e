//go:build unix

package deploy

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/graphfuse/graphfuse/coordinator/queue"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/wire"
	"github.com/graphfuse/graphfuse/shared/wire/wiretest"
)

var (
	soakJobs = flag.Int("soak", 0, "jobs to run under random faults")
	seed     = flag.Uint64("seed", 1, "seed of the faults")
)

// soakTiming is shorter than the default, so that more faults fit in a run.
var soakTiming = wire.Timing{Lease: 3 * time.Second}

// TestSoak runs the standing cluster's processes under random faults. A job
// may give up after too many losses, but none may hang, vanish or be wrong.
func TestSoak(t *testing.T) {
	if *soakJobs == 0 {
		t.Skip("run make soak")
	}
	n := newNamespace(newSite(t, 100*time.Minute))
	root, direct := n.sample(1000, 4), filepath.Join(t.TempDir(), "direct")
	n.graphfuse(0, nil, "embed", filepath.Join(root, "edges.csv"), "--dim", "4", "--blocks", "4", "--out", direct)
	want := must(os.ReadFile(filepath.Join(direct, "embedding.csv")))
	pods := n.standing(2, 3)
	running := make([]*process, len(pods))
	for i, pod := range pods {
		pod.env["GRAPHFUSE_DATA_ROOT"], pod.env["GRAPHFUSE_LEASE"], pod.env["GRAPHFUSE_DRAIN"] = root, soakTiming.Lease.String(), "100ms"
		running[i] = n.start(pod.container)
	}
	for _, pod := range pods {
		n.awaitProbes(pod.manifest, pod.host)
	}
	operator := pods[len(pods)-1]
	access := wire.Access{URL: n.translate(operator.container, operator.env["GRAPHFUSE_NATS"]), User: "service", Password: operator.env["GRAPHFUSE_NATS_PASSWORD"]}
	client := queue.Client{Conn: must(access.Dial(soakTiming.Persistent()...)), Timing: soakTiming}
	defer client.Conn.Close()

	busy, done := context.WithCancel(n.ctx)
	start, statuses := time.Now(), make([]queue.Status, *soakJobs)
	var submitting sync.WaitGroup
	submitting.Go(func() {
		defer done()
		err := parallel.For(parallel.WithThreads(busy, 4), len(statuses), func(_, i int) (err error) {
			statuses[i], err = soakJob(busy, client, fmt.Sprint("job", i))
			return err
		})
		if err != nil {
			t.Error(err)
		}
	})
	faults := n.disturb(busy, pods, running)
	submitting.Wait()

	states, attempts, longest := map[queue.State]int{}, 0, time.Duration(0)
	for _, status := range statuses {
		states[status.State]++
		attempts, longest = attempts+status.Attempts, max(longest, status.Finished.Sub(status.Submitted))
		got, _ := os.ReadFile(filepath.Join(root, "results", status.ID, "embedding.csv"))
		if status.State == queue.Succeeded && !bytes.Equal(got, want) || status.State != queue.Succeeded && job.CodeOf(status.Err()) != job.Unavailable {
			t.Errorf("job %s is %s, with %d bytes of a result: %v", status.ID, status.State, len(got), status.Err())
		}
	}
	t.Logf("%v in %v, with %d attempts and the longest job at %v, under %v", states, time.Since(start).Round(time.Second), attempts, longest.Round(time.Second), faults)
	wiretest.Await(t, "an empty queue", func() bool {
		stream, err := must(jetstream.New(client.Conn)).Stream(n.ctx, "graphfuse-queue")
		return err == nil && stream.CachedInfo().State.Msgs == 0
	})
	t.Logf("hidden folders left: %d", len(must(filepath.Glob(filepath.Join(root, "results", ".*")))))
}

func soakJob(ctx context.Context, client queue.Client, id string) (queue.Status, error) {
	j := must(job.Parse(fmt.Appendf(nil, "{id: %s, graphs: edges.csv, dim: 4, blocks: 4, out: results/%[1]s}", id)))
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	status, err := client.Submit(ctx, j)
	for job.CodeOf(err) == job.Unavailable {
		status, err = client.Submit(ctx, j)
	}
	if err == nil {
		status, err = client.Wait(ctx, id)
	}
	if err != nil {
		err = fmt.Errorf("job %s: %w", id, err)
	}
	return status, err
}

// disturb strikes one process after another until ctx ends, and counts the faults.
func (n *namespace) disturb(ctx context.Context, pods []standingPod, running []*process) map[string]int {
	random, faults := rand.New(rand.NewPCG(*seed, 0)), map[string]int{}
	between := func(least, most time.Duration) time.Duration {
		return least + time.Duration(random.Int64N(int64(most-least)))
	}
	for wire.Sleep(ctx, between(200*time.Millisecond, 2*time.Second)) {
		i := random.IntN(len(pods))
		signal := []syscall.Signal{syscall.SIGKILL, syscall.SIGKILL, syscall.SIGKILL, syscall.SIGTERM, syscall.SIGSTOP}[random.IntN(5)]
		role, _, _ := strings.Cut(pods[i].host, "-")
		faults[role+" "+signal.String()]++
		must(0, running[i].Process.Signal(signal))
		if signal == syscall.SIGSTOP {
			wire.Sleep(ctx, between(soakTiming.Lease/2, 2*soakTiming.Lease))
			must(0, running[i].Process.Signal(syscall.SIGCONT))
			continue
		}
		_ = running[i].wait()
		running[i] = n.start(pods[i].container)
		n.awaitProbes(pods[i].manifest, pods[i].host)
	}
	return faults
}

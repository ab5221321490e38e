//go:build unix

package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/graphfuse/graphfuse/shared/job"
)

// processes is a coordinator, with its NATS server, and workers, all on loopback.
type processes struct {
	*bench
	all        []*exec.Cmd // the coordinator first
	connection *nats.Conn
	store      string
	submitted  int
}

func (b *bench) startCluster(workers int) *processes {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	address, token := listener.Addr().String(), rand.Text()
	check(listener.Close())
	p := &processes{bench: b, store: must(os.MkdirTemp(filepath.Dir(b.folder), "bench-store"))}
	start := func(args ...string) {
		command := exec.Command(b.binary, args...)
		command.Env = append(os.Environ(), "GRAPHFUSE_NATS_TOKEN="+token)
		command.Stderr = os.Stderr
		check(command.Start())
		p.all = append(p.all, command)
	}
	start("serve", "--log-level", "error", "--listen", address, "--store", p.store, "--workers", "0", "--data-root", b.folder)
	time.Sleep(time.Second)
	for range workers {
		start("worker", "--log-level", "error", "--nats", address, "--threads", fmt.Sprint(max(1, runtime.NumCPU()/workers)))
	}
	time.Sleep(2 * time.Second) // for the workers to advertise themselves
	p.connection = must(nats.Connect(address, nats.Token(token), nats.RetryOnFailedConnect(true)))
	return p
}

// stop returns each process's peak memory.
func (p *processes) stop() (memory []int64) {
	p.connection.Close()
	for _, command := range slices.Backward(p.all) {
		check(command.Process.Signal(syscall.SIGKILL))
		_ = command.Wait() // it was killed
		memory = slices.Insert(memory, 0, peakMemory(command.ProcessState))
	}
	check(os.RemoveAll(p.store))
	return memory
}

// run times a job from its submission to the event that says it has succeeded.
func (p *processes) run(j job.Job) (m measurement) {
	check(os.RemoveAll(p.out()))
	p.submitted++
	j.ID, j.Out, j.Format = fmt.Sprint("bench", p.submitted), filepath.Base(p.out()), job.NPY
	events := must(p.connection.SubscribeSync("graphfuse.events." + j.ID))
	start := time.Now()
	reply := must(p.connection.Request("graphfuse.jobs.submit", must(json.Marshal(j)), time.Minute))
	for {
		var status struct {
			State string
			Error *job.Error
		}
		if check(json.Unmarshal(reply.Data, &status)); status.Error != nil {
			check(status.Error)
		}
		if status.State == "succeeded" {
			break
		}
		reply = must(events.NextMsg(30 * time.Minute))
	}
	m.wall = time.Since(start).Seconds()
	check(json.Unmarshal(must(os.ReadFile(filepath.Join(p.out(), "summary.json"))), &m))
	return m
}

func (b *bench) document(w workload, tol float64) job.Job {
	j := job.Job{Embedding: job.Embedding{Scale: w.scale, Dim: job.Dim(w.dim), Tol: tol}}
	for _, path := range w.graphs {
		j.Graphs = append(j.Graphs, job.Input{URI: strings.TrimPrefix(path, b.folder+"/")})
	}
	return j
}

// onCluster runs one job on fresh processes. The measurement's memory is the sum of their peaks.
func (b *bench) onCluster(w workload, workers int, tol float64) (m measurement, memory []int64) {
	p := b.startCluster(workers)
	defer func() {
		memory = p.stop()
		for _, peak := range memory {
			m.memory += peak
		}
	}()
	return p.run(b.document(w, tol)), nil
}

func clusterHeader() {
	header("workers", "read", "solve", "file to file", "products", "rounds", "bytes a round", "between workers", "coordinator", "largest worker")
}

func (b *bench) clusterRow(w workload, workers int) {
	m, memory := b.onCluster(w, workers, 1e-4)
	row(fmt.Sprint(m.Workers), seconds(m.Seconds.Read), seconds(m.Seconds.Solve), seconds(m.wall), fmt.Sprint(m.Products), fmt.Sprint(m.Rounds),
		megabytes(m.BytesMoved/m.Rounds), megabytes(m.PanelBytes), megabytes(memory[0]), megabytes(slices.Max(memory[1:])))
}

func (b *bench) cluster() {
	clusterHeader()
	for _, workers := range []int{1, 2, 4, 8} {
		b.clusterRow(b.headline(), workers)
	}
}

// large scales one graph from a million vertices to ten million, and then spreads that over four workers.
func (b *bench) large() {
	one := workload{"1M vertices, 10M edges", b.sample(1e6).layers()[:1], "none", 32}
	ten := workload{"10M vertices, 100M edges", b.sample(1e7, "--layers=1").layers()[:1], "none", 32}
	header("work, d = 32", "read", "solve", "file to file", "products", "peak memory")
	for _, w := range []workload{b.headline(), one, ten} {
		m := best(func() measurement { return b.embed(w) })
		row(w.name, seconds(m.Seconds.Read), seconds(m.Seconds.Solve), seconds(m.wall), fmt.Sprint(m.Products), megabytes(m.memory))
	}
	clusterHeader()
	b.clusterRow(ten, 4)
}

// small gives the median time of a 100-vertex job with default settings.
func (b *bench) small() {
	median := func(run func() measurement) string {
		times := make([]float64, 41)
		for i := range times {
			times[i] = run().wall
		}
		slices.Sort(times)
		return fmt.Sprintf("%.1f ms", 1e3*times[len(times)/2])
	}
	w := workload{graphs: b.sample(100).layers()}
	header("100 vertices, two graphs", "median")
	row("as a command", median(func() measurement { return b.graphfuse(append([]string{"embed"}, w.graphs...)...) }))
	row("with `--workers 2`", median(func() measurement { return b.graphfuse(append([]string{"embed", "--workers", "2"}, w.graphs...)...) }))
	p := b.startCluster(2)
	defer p.stop()
	row("as a NATS job", median(func() measurement { return p.run(b.document(w, 0)) }))
}

package queue

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest"

	"github.com/graphfuse/graphfuse/coordinator"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/store"
	"github.com/graphfuse/graphfuse/shared/wire"
	"github.com/graphfuse/graphfuse/shared/wire/wiretest"
	"github.com/graphfuse/graphfuse/worker"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// cluster is NATS servers and a data root with a small generated network.
type cluster struct {
	*wiretest.Servers
	t      *testing.T
	ctx    context.Context // bounds every wait
	timing wire.Timing
	root   string
	client Client
}

// newCluster has the default timing, under which nothing counts as lost on a slow machine.
func newCluster(t *testing.T) *cluster { return newTimedCluster(t, 1, wire.Timing{}) }

func newTimedCluster(t *testing.T, servers int, timing wire.Timing) *cluster {
	t.Helper()
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	c := &cluster{Servers: wiretest.Start(t, servers), t: t, ctx: ctx, timing: timing, root: t.TempDir()}
	c.client = Client{Conn: c.Join(nil, wire.Settings{Timing: timing}).Control, Timing: timing}
	must(coordinator.Run(ctx, job.Job{Kind: job.Sample, Sampling: job.Sampling{Vertices: 200}, Output: job.Output{Out: c.path("data")}}))
	return c
}

func (c *cluster) path(names ...string) string {
	return filepath.Join(append([]string{c.root}, names...)...)
}

// process is a coordinator or a worker.
type process struct {
	*wiretest.Line
	signal context.CancelFunc // as SIGTERM does
	done   chan struct{}
}

func (p *process) kill() {
	p.Cut()
	p.signal()
}

func (c *cluster) start(name string, role func(ctx context.Context, node *wire.Node, ready func()) error) *process {
	c.t.Helper()
	ctx, signal := context.WithCancel(context.Background())
	p, ready := &process{new(wiretest.Line), signal, make(chan struct{})}, make(chan struct{})
	node := c.Join(p.Line, wire.Settings{Timing: c.timing, Log: zaptest.NewLogger(c.t, zaptest.Level(zap.InfoLevel)).Named(name)})
	go func() {
		defer close(p.done)
		if err := role(ctx, node, func() { close(ready) }); err != nil {
			c.t.Errorf("%s: %v", name, err)
		}
	}()
	c.t.Cleanup(func() { <-p.done })
	context.AfterFunc(c.t.Context(), signal)
	c.await(ready, name+" to start")
	return p
}

func (c *cluster) await(signal <-chan struct{}, what string) {
	c.t.Helper()
	select {
	case <-signal:
	case <-c.ctx.Done():
		c.t.Fatalf("gave up waiting for %s", what)
	}
}

func (c *cluster) worker() *process { return c.workerWith(worker.Config{Memory: 1 << 30, Threads: 1}) }

func (c *cluster) workerWith(config worker.Config) *process {
	return c.start("worker", func(ctx context.Context, node *wire.Node, ready func()) error {
		config.Ready = ready
		return worker.Serve(ctx, node, config)
	})
}

func (c *cluster) coordinator() *process { return c.coordinatorWith(Config{}, nil) }

// coordinatorWith starts a coordinator whose files are behind a gate, unless that is nil.
func (c *cluster) coordinatorWith(config Config, g *gate) *process {
	root := must(store.NewRoot(c.root))
	c.t.Cleanup(func() { root.Close() })
	config.Stores, config.SpillDir = store.Router{"": root}, c.t.TempDir()
	if g != nil {
		g.Root, config.Stores[""] = root, g
	}
	return c.start("coordinator", func(ctx context.Context, node *wire.Node, ready func()) error {
		config.Ready = ready
		return Serve(ctx, node, config)
	})
}

// embed is a job in four blocks, whose result has its id as a name.
func embed(id string) job.Job {
	j := job.Job{ID: id, Output: job.Output{Out: id}, Resources: job.Resources{Blocks: 4}}
	j.Graphs, j.Dim = []job.Input{{URI: "data/edges.csv"}, {URI: "data/weighted.csv"}}, 4
	return j
}

func (c *cluster) submit(j job.Job) {
	c.t.Helper()
	if _, err := c.client.Submit(c.ctx, j); err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) expect(id string, state State) Status {
	c.t.Helper()
	status, err := c.client.Wait(c.ctx, id)
	if err != nil || status.State != state {
		c.t.Fatalf("job %s is %s, not %s: %v, %v", id, status.State, state, status.Error, err)
	}
	return status
}

// local returns a job with the paths of this machine.
func (c *cluster) local(j job.Job) job.Job {
	j = j.MapAddresses(func(address string) string { return c.path(address) })
	j.Out = filepath.Join(c.t.TempDir(), "result")
	return j
}

// expectSame compares a file of a result with that of the same job, run by direct calls.
func (c *cluster) expectSame(j job.Job, folder, name string) {
	c.t.Helper()
	direct := c.local(j)
	must(coordinator.Run(c.ctx, direct))
	if !bytes.Equal(must(os.ReadFile(filepath.Join(folder, name))), must(os.ReadFile(filepath.Join(direct.Out, name)))) {
		c.t.Errorf("%s in %s differs from an undisturbed run's", name, folder)
	}
}

// expectRight waits for embed(id) to give the undisturbed result.
func (c *cluster) expectRight(id string) Status {
	c.t.Helper()
	status := c.expect(id, Succeeded)
	c.expectSame(embed(id), c.path(id), "embedding.csv")
	return status
}

// inside returns the service's own view of the records.
func (c *cluster) inside() *service {
	return must(newService(c.ctx, c.Join(nil, wire.Settings{Timing: c.timing}), Config{}))
}

func (c *cluster) objectBuckets() (names []string) {
	for name := range c.Join(nil, wire.Settings{}).JetStream.ObjectStoreNames(c.ctx).Name() {
		names = append(names, name)
	}
	return names
}

// gate holds the first attempt that is about to write its summary, and ignores its context as a stopped process would.
type gate struct {
	*store.Root
	first         sync.Once
	reached, done chan struct{}
	opened        chan struct{}
	open          func()
	committed     bool // by the attempt that was held; read it after done
}

func (c *cluster) gate() *gate {
	g := &gate{reached: make(chan struct{}), done: make(chan struct{}), opened: make(chan struct{})}
	g.open = sync.OnceFunc(func() { close(g.opened) })
	context.AfterFunc(c.ctx, g.open)
	return g
}

func (g *gate) Stage(ctx context.Context, uri string) (store.Staged, error) {
	staged, err := g.Root.Stage(ctx, uri)
	return &gated{Staged: staged, gate: g}, err
}

type gated struct {
	store.Staged
	*gate
	held bool
}

func (g *gated) Create(ctx context.Context, name string) (io.WriteCloser, error) {
	if name == store.SummaryFile {
		g.first.Do(func() { g.held = true })
	}
	if g.held {
		close(g.reached)
		<-g.opened
	}
	return g.Staged.Create(ctx, name)
}

func (g *gated) Open(ctx context.Context, name string) (io.ReadCloser, int64, error) {
	return g.Staged.Open(ctx, name)
}

func (g *gated) Commit(ctx context.Context) error {
	if g.held {
		g.committed = true
	}
	return g.Staged.Commit(context.WithoutCancel(ctx))
}

func (g *gated) Discard() {
	g.Staged.Discard()
	if g.held {
		close(g.done)
	}
}

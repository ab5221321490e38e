package worker

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/shard"
	"github.com/graphfuse/graphfuse/shared/wire"
)

// run hosts a range of one run's blocks.
type run struct {
	id     uint64
	host   *shard.Host
	hosts  wire.Placement
	blocks wire.Range
	caller *wire.Caller
	bytes  int64 // of the whole run
	pulled atomic.Int64

	turn  sync.RWMutex // a step starts only once the reads before it have ended
	steps int64
}

func newRun(id uint64, open *wire.OpenRun, caller *wire.Caller) *run {
	r := &run{id: id, hosts: open.Hosts, blocks: open.Hosts[open.Self].Blocks, caller: caller, bytes: open.Plan.Bytes}
	r.host = shard.NewHost(open.Plan, r.blocks.First, r.blocks.End, r)
	return r
}

func (r *run) do(ctx context.Context, request *wire.Request) (wire.Reply, error) {
	if request.Load != nil {
		return wire.Reply{}, r.host.Load(ctx, request.Load)
	}
	r.turn.Lock()
	r.steps++
	r.turn.Unlock()
	partials, err := r.host.Run(ctx, request.Step)
	return wire.Reply{Partials: partials, Pulled: r.pulled.Swap(0)}, err
}

func (r *run) read(read wire.Read, into []byte) error {
	r.turn.RLock()
	defer r.turn.RUnlock()
	if read.Steps < r.steps {
		return errors.New("worker: the read belongs to an earlier step")
	}
	return r.host.Read(context.Background(), read.Span, into)
}

// Pull implements [shard.Peers]. Each worker starts with the blocks after its
// own, so that they do not all ask one peer at once.
func (r *run) Pull(ctx context.Context, spans []shard.Span, into [][]byte) error {
	first := max(0, slices.IndexFunc(spans, func(span shard.Span) bool { return span.Block >= r.blocks.End }))
	return parallel.For(parallel.WithThreads(ctx, wire.Window), len(spans), func(_, i int) error {
		i = (first + i) % len(spans)
		r.pulled.Add(int64(len(into[i])))
		peer := r.caller.Link(r.hosts[r.hosts.Of(spans[i].Block)].Subject)
		return peer.ReadSpan(ctx, wire.Read{Run: r.id, Steps: r.steps, Span: spans[i]}, into[i])
	})
}

// close returns a large run's matrices to the system at once. The collector
// does not see the next run's panels, so it would not make room for them.
func (r *run) close() {
	const large = 256 << 20
	if r.host.Close(); r.bytes > large {
		go debug.FreeOSMemory()
	}
}

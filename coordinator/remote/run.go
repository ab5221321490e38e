package remote

import (
	"context"
	"math/rand/v2"
	"sync"

	"github.com/graphfuse/graphfuse/shared/shard"
	"github.com/graphfuse/graphfuse/shared/wire"
)

// run is a [shard.Executor] on workers.
type run struct {
	fleet   *Fleet
	id      uint64
	seats   []seat
	hosts   wire.Placement
	steps   int64
	closing sync.Once
}

// Open implements [shard.Fleet].
func (f *Fleet) Open(ctx context.Context, plan shard.Plan) (shard.Executor, error) {
	seats, err := f.seat(ctx, load{pieces: plan.Blocks, bytes: plan.Bytes, mirror: plan.MirrorBytes})
	if err != nil {
		return nil, err
	}
	f.mutex.Lock()
	f.blocks = max(f.blocks, plan.Blocks)
	f.mutex.Unlock()
	r := &run{fleet: f, id: rand.Uint64(), seats: seats, hosts: placement(seats)}
	err = onEach(ctx, seats, func(ctx context.Context, i int, s seat) error {
		_, err := f.send(ctx, s, &wire.Request{Target: r.id, OpenRun: &wire.OpenRun{Plan: plan, Hosts: r.hosts, Self: i, Threads: f.Threads}})
		return err
	})
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func placement(seats []seat) wire.Placement {
	hosts, first := make(wire.Placement, len(seats)), 0
	for i, s := range seats {
		hosts[i] = wire.Host{Subject: s.Subject, Blocks: wire.Range{First: first, End: first + s.pieces}}
		first += s.pieces
	}
	return hosts
}

func (r *run) Run(ctx context.Context, step *shard.Step) ([]float64, error) {
	r.steps++
	r.fleet.rounds.Add(1)
	replies, err := r.fleet.broadcast(ctx, r.seats, &wire.Request{Target: r.id, Step: step})
	if err != nil {
		return nil, err
	}
	var partials []shard.Partial
	for _, reply := range replies {
		partials = append(partials, reply.Partials...)
	}
	return shard.Sum(partials), nil
}

func (r *run) Load(ctx context.Context, load *shard.Load) error {
	_, err := r.fleet.send(ctx, r.seats[r.hosts.Of(load.Block)], &wire.Request{Target: r.id, Load: load})
	return err
}

func (r *run) Read(ctx context.Context, span shard.Span, into []byte) error {
	r.fleet.moved.Add(int64(len(into)))
	return r.seats[r.hosts.Of(span.Block)].link.ReadSpan(ctx, wire.Read{Run: r.id, Steps: r.steps, Span: span}, into)
}

func (r *run) Close() { r.closing.Do(func() { r.fleet.leave(r.id, r.seats) }) }

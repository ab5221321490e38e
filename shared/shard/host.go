package shard

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/graphfuse/graphfuse/shared/kernel"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/raw"
)

// Host holds a range of one run's blocks. Its methods are the [Executor]'s,
// but Run returns partial sums, Read may overlap with Run, and Close may be
// called at any time: it waits for the calls under way.
type Host struct {
	inUse sync.RWMutex // held for writing only to free the memory
	state interface {
		run(ctx context.Context, step *Step) ([]Partial, error)
		load(load *Load) error
		read(span Span, into []byte) error
		close()
	}
}

// NewHost returns a host for blocks first to end−1. Peers may be nil if those are all.
func NewHost(plan Plan, first, end int, peers Peers) *Host {
	if plan.Double {
		return &Host{state: newState[float64](first, end, peers)}
	}
	return &Host{state: newState[float32](first, end, peers)}
}

// Run runs a step on the host's blocks.
func (h *Host) Run(ctx context.Context, step *Step) (partials []Partial, err error) {
	err = h.use(ctx, func() (err error) {
		partials, err = h.state.run(ctx, step)
		return err
	})
	return partials, err
}

// Load takes data for one of the host's blocks, and keeps its slices.
func (h *Host) Load(ctx context.Context, load *Load) error {
	return h.use(ctx, func() error { return h.state.load(load) })
}

// Read fills into with rows of one of the host's blocks.
func (h *Host) Read(ctx context.Context, span Span, into []byte) error {
	return h.use(ctx, func() error { return h.state.read(span, into) })
}

// Close frees the host's memory.
func (h *Host) Close() {
	h.inUse.Lock()
	defer h.inUse.Unlock()
	if h.state != nil {
		h.state.close()
		h.state = nil
	}
}

// use runs call on an open host. A request that names nothing, or is out of range, panics and so fails.
func (h *Host) use(ctx context.Context, call func() error) error {
	h.inUse.RLock()
	defer h.inUse.RUnlock()
	if h.state == nil {
		return errors.New("shard: the run is closed")
	}
	return parallel.For(ctx, 1, func(_, _ int) error { return call() })
}

// state is a host at one precision.
type state[T kernel.Float] struct {
	first, end int
	blocks     []block[T]
	kernels    *kernel.Set[T]
	scratch    [][]T // by thread

	names  sync.RWMutex // guards the two maps against peers' reads
	spaces map[ID][]int
	panels map[ID]*panel[T]

	peers   Peers
	mirrors [2]mirror[T]
}

// panel is the host's rows of a panel, in one piece.
type panel[T kernel.Float] struct {
	bounds  []int
	start   int // the first row held
	numbers []T
	free    func()
}

func (p *panel[T]) rows(lo, hi int) []T {
	return p.numbers[(lo-p.start)*kernel.Width : (hi-p.start)*kernel.Width]
}

func (p *panel[T]) block(b int) []T { return p.rows(p.bounds[b], p.bounds[b+1]) }

func newState[T kernel.Float](first, end int, peers Peers) *state[T] {
	return &state[T]{
		first: first, end: end, peers: peers, blocks: make([]block[T], end-first),
		kernels: kernel.Best[T](), spaces: map[ID][]int{}, panels: map[ID]*panel[T]{},
	}
}

func (s *state[T]) run(ctx context.Context, step *Step) ([]Partial, error) {
	s.create(step)
	defer s.drop(step.Drop)
	source, err := s.gather(ctx, step)
	if err != nil {
		return nil, err
	}
	handlers := make([]handler, len(step.Tasks))
	for i, task := range step.Tasks {
		handlers[i] = s.handler(task, source)
	}
	for len(s.scratch) < parallel.Threads(ctx) {
		s.scratch = append(s.scratch, nil)
	}
	partials := make([]Partial, len(s.blocks))
	err = parallel.For(ctx, len(s.blocks), func(thread, i int) error {
		partials[i] = Partial{s.first + i, 1, make([]float64, step.Results)}
		for _, handle := range handlers {
			handle(thread, s.first+i, partials[i].Values)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return merge(partials), nil
}

func (s *state[T]) create(step *Step) {
	s.names.Lock()
	defer s.names.Unlock()
	for _, space := range step.Spaces {
		s.spaces[space.ID] = space.Bounds
	}
	for _, wanted := range step.Panels {
		bounds := s.spaces[wanted.Space]
		numbers, free := kernel.Allocate[T]((bounds[s.end] - bounds[s.first]) * kernel.Width)
		s.panels[wanted.ID] = &panel[T]{bounds, bounds[s.first], numbers, free}
	}
}

func (s *state[T]) drop(ids []ID) {
	s.names.Lock()
	defer s.names.Unlock()
	for _, id := range ids {
		if p, ok := s.panels[id]; ok {
			p.free()
			delete(s.panels, id)
		}
		for b := range s.blocks {
			delete(s.blocks[b].parts, id)
		}
	}
}

func (s *state[T]) read(span Span, into []byte) error {
	s.names.RLock()
	defer s.names.RUnlock()
	p, ok := s.panels[span.Panel]
	if !ok {
		return fmt.Errorf("shard: no panel %d", span.Panel)
	}
	rows := raw.Bytes(p.rows(span.Lo, span.Hi))
	if len(rows) != len(into) {
		return fmt.Errorf("shard: rows %d to %d take %d bytes, not %d", span.Lo, span.Hi, len(rows), len(into))
	}
	copy(into, rows)
	return nil
}

func (s *state[T]) close() {
	for _, p := range s.panels {
		p.free()
	}
	for i := range s.mirrors {
		s.mirrors[i].release()
	}
}

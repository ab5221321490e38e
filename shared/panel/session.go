package panel

import (
	"context"
	"slices"

	"github.com/graphfuse/graphfuse/shared/shard"
)

// Session is one run, seen from its coordinator.
type Session struct {
	ctx      context.Context
	executor shard.Executor
	plan     shard.Plan
	err      error

	pending  shard.Step
	written  []shard.ID // by the pending step
	versions []int      // by ID
	held     []shard.ID // everything not yet dropped
	products int
}

// Open starts a run on the fleet.
func Open(ctx context.Context, fleet shard.Fleet, plan shard.Plan) (*Session, error) {
	executor, err := fleet.Open(ctx, plan)
	if err != nil {
		return nil, err
	}
	return &Session{ctx: ctx, executor: executor, plan: plan, versions: []int{0}}, nil
}

// Close frees the run's memory.
func (s *Session) Close() { s.executor.Close() }

// Err returns the first failure.
func (s *Session) Err() error { return s.err }

// Blocks returns how many blocks every space is cut into.
func (s *Session) Blocks() int { return s.plan.Blocks }

// Double reports whether the arithmetic is float64.
func (s *Session) Double() bool { return s.plan.Double }

// Epsilon returns the arithmetic's unit roundoff.
func (s *Session) Epsilon() float64 {
	if s.plan.Double {
		return 0x1p-53
	}
	return 0x1p-24
}

// Products returns how many sparse products have been asked for.
func (s *Session) Products() int { return s.products }

// Finish runs what is queued, and frees everything but the given panels, which can then only be read.
func (s *Session) Finish(kept []Panel) error {
	keep := make([]bool, len(s.versions))
	for _, p := range kept {
		for _, id := range p.layers {
			keep[id] = true
		}
	}
	s.flush() // a slower host may still be pulling the pending step's source
	s.pending.Drop = slices.DeleteFunc(s.held, func(id shard.ID) bool { return keep[id] })
	s.held = nil
	s.flush()
	return s.err
}

func (s *Session) newID() shard.ID {
	s.versions = append(s.versions, 0)
	s.held = append(s.held, shard.ID(len(s.versions)-1))
	return s.held[len(s.held)-1]
}

// queue adds a task that writes the given panels.
func (s *Session) queue(task shard.Task, writes ...shard.ID) {
	if slices.Contains(writes, s.pending.Source) {
		s.flush()
	}
	s.pending.Tasks = append(s.pending.Tasks, task)
	s.written = append(s.written, writes...)
	for _, id := range writes {
		s.versions[id]++
	}
}

// readAcross makes source the panel that the next task reads from every block.
func (s *Session) readAcross(source shard.ID) {
	if (s.pending.Source != 0 && s.pending.Source != source) || slices.Contains(s.written, source) {
		s.flush()
	}
	s.pending.Source, s.pending.Version = source, s.versions[source]
	s.products++
}

// flush runs the pending step and returns its results.
func (s *Session) flush() []float64 {
	step := s.pending
	s.pending, s.written = shard.Step{}, s.written[:0]
	var results []float64
	if s.err == nil && len(step.Tasks)+len(step.Spaces)+len(step.Panels)+len(step.Drop) > 0 {
		results, s.err = s.executor.Run(s.ctx, &step)
	}
	if s.err != nil {
		return make([]float64, step.Results)
	}
	return results
}

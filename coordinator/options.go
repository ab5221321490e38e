package coordinator

import (
	"github.com/graphfuse/graphfuse/shared/method"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/shared/shard"
	"github.com/graphfuse/graphfuse/shared/store"
)

// Option changes where a job runs. None changes its answer.
type Option func(*run)

// WithFleet computes on a fleet of workers, not by direct calls.
func WithFleet(fleet shard.Fleet) Option { return func(r *run) { r.fleet = fleet } }

// WithStore opens the job's addresses in s, not in [store.Default].
func WithStore(s store.Store) Option { return func(r *run) { r.store = s } }

// WithCheckpoints lets a long solve resume from an earlier attempt's state.
func WithCheckpoints(checkpoints method.Checkpoints) Option {
	return func(r *run) { r.checkpoints = checkpoints }
}

// WithSpillDir keeps the edges in files under a folder, so that memory grows with the vertices alone.
func WithSpillDir(folder string) Option { return func(r *run) { r.spillDir = folder } }

// WithSummary lets amend add to the summary, once the other files are written.
func WithSummary(amend func(*result.Summary)) Option {
	return func(r *run) { r.amendments = append(r.amendments, amend) }
}

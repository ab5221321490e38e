package lease

import (
	"context"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/machine"
	"github.com/graphfuse/graphfuse/shared/wire"
)

// Worker is what a worker offers.
type Worker struct {
	ID      string `json:"id"`
	Memory  int64  `json:"memory"`
	Threads int    `json:"threads"`
}

// Claim is a worker that is held.
type Claim struct {
	Worker
	Subject string // where it takes this holder's calls
	// Release gives the worker back. Call it once.
	Release func()
}

// Lender lends workers.
type Lender interface {
	// Caller returns a connection that reaches the workers.
	Caller() *wire.Caller
	// Claim takes all the workers that the demand chooses, or none. It fails
	// with job.InsufficientMemory when even the whole fleet would not do, and
	// with [ErrBusy] when it would have to wait and may not.
	Claim(ctx context.Context, demand Demand) ([]Claim, error)
}

// Demand says which workers are wanted.
type Demand struct {
	// Choose picks among workers, or reports that they are not enough. It may
	// be called many times, and the last choice is the one claimed.
	Choose func(offered []Worker) (chosen []Worker, enough bool)
	// Bytes is the memory needed, for the message of a refusal.
	Bytes int64
	// Wait lets the claim wait its turn. Whoever holds a worker must not, or
	// two holders could wait for each other.
	Wait bool
	// Whole waits until every worker is free.
	Whole bool
}

// ErrBusy says that the workers needed are held by others.
var ErrBusy = job.Errorf(job.Unavailable, "the job needs more workers than are free")

// Refusal is the error for a fleet that is too small for the demand.
func (d Demand) Refusal(fleet []Worker) error {
	if len(fleet) == 0 {
		return job.Errorf(job.InsufficientMemory, "the job needs about %s, and the cluster has 0 workers: start some with graphfuse worker", machine.Size(d.Bytes))
	}
	var memory int64
	for _, worker := range fleet {
		memory += worker.Memory
	}
	return job.Errorf(job.InsufficientMemory,
		"the job needs about %s, and cannot be placed on %d workers with %s in all: add workers or memory, raise --blocks or --workers, or lower --dim",
		machine.Size(d.Bytes), len(fleet), machine.Size(memory))
}

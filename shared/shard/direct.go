package shard

import (
	"context"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/machine"
)

// Direct is the [Fleet] of this process: tasks are plain calls.
type Direct struct{}

// Open starts a run on one host.
func (Direct) Open(_ context.Context, plan Plan) (Executor, error) {
	if available := machine.Memory(); plan.Bytes > available {
		return nil, job.Errorf(job.InsufficientMemory, "this job needs about %s of memory and %s is available: lower --dim, or run it on a cluster with --nats",
			machine.Size(plan.Bytes), machine.Size(available))
	}
	return direct{NewHost(plan, 0, plan.Blocks, nil)}, nil
}

type direct struct{ *Host }

func (d direct) Run(ctx context.Context, step *Step) ([]float64, error) {
	partials, err := d.Host.Run(ctx, step)
	return Sum(partials), err
}

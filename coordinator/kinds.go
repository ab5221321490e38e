package coordinator

import (
	"context"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/shared/sample"
)

// compute does the work of the job's kind.
func (r *run) compute(ctx context.Context) (*result.Result, error) {
	if r.job.Kind == job.Sample && r.job.Positions == "" {
		return sample.Blocks(ctx, r.job)
	}
	return nil, job.Errorf(job.Internal, "this build cannot run %s jobs", r.job.Kind)
}

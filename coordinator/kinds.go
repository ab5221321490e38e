package coordinator

import (
	"cmp"
	"context"
	"fmt"

	"github.com/graphfuse/graphfuse/shared/analysis"
	"github.com/graphfuse/graphfuse/shared/ingest"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/machine"
	"github.com/graphfuse/graphfuse/shared/method"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/result"
)

// compute does the work of the job's kind.
func (r *run) compute(ctx context.Context) (*result.Result, error) {
	switch r.job.Kind {
	case job.Sample:
		return r.sample(ctx)
	case job.Align:
		r.enter(ctx, progress.Solve)
		return method.Align(ctx, r.env(), r.job)
	case job.Embed:
		return r.onInputs(ctx, r.job, r.embed)
	case job.Inspect:
		return r.onInputs(ctx, r.job, r.inspect)
	}
	if len(r.job.Graphs) == 0 && !r.job.HasAttributes() { // a saved embedding is the only input
		r.enter(ctx, progress.Solve)
		return r.analyse(ctx, nil, r.job)
	}
	return r.onInputs(ctx, analysis.Prepare(r.job), r.analyse)
}

func (r *run) env() method.Env {
	return method.Env{Fleet: r.fleet, Blocks: r.job.Blocks, Source: r.store, Checkpoints: r.checkpoints}
}

// onInputs reads the inputs of j, and adds their description to what solve makes of them.
func (r *run) onInputs(ctx context.Context, j job.Job, solve func(context.Context, *ingest.Input, job.Job) (*result.Result, error)) (*result.Result, error) {
	input, err := ingest.Read(ctx, r.store, j, ingest.Options{SpillDir: r.spillDir})
	if err != nil {
		return nil, err
	}
	r.later(func() { input.Close() })
	err = cmp.Or(result.CheckIDs(ctx, j.Format, input.Dataset.IDs), result.CheckIDs(ctx, j.Format, input.Dataset.Columns))
	if err != nil {
		return nil, err
	}
	r.enter(ctx, progress.Solve)
	made, err := solve(ctx, input, j)
	if err != nil {
		return nil, err
	}
	own := made.Summary.Description
	made.Summary.Description = input.Description
	made.Summary.Vertices = cmp.Or(own.Vertices, made.Summary.Vertices)
	made.Summary.Notes = append(made.Summary.Notes, own.Notes...)
	return made, nil
}

func (r *run) embed(ctx context.Context, input *ingest.Input, j job.Job) (*result.Result, error) {
	embedding, err := method.Embed(ctx, r.env(), input.Dataset, j.Embedding)
	if err != nil {
		return nil, err
	}
	made := &result.Result{Embedding: embedding}
	n, d := embedding.Positions.Dims()
	made.Summary.Answer = []string{fmt.Sprintf("Embedded %d vertices in %d dimension%s.", n, d, "s"[:min(1, d-1)])}
	return made, nil
}

func (r *run) inspect(ctx context.Context, input *ingest.Input, j job.Job) (*result.Result, error) {
	if err := input.Measure(ctx); err != nil {
		return nil, err
	}
	made := &result.Result{}
	made.Summary.MemoryBytes = method.Estimate(input.Dataset, j.Embedding)
	made.Summary.Answer = []string{fmt.Sprintf("With --method %s and --dim %s, the solve needs about %s of memory. This machine has %s.",
		j.Method, j.Dim, machine.Size(made.Summary.MemoryBytes), machine.Size(machine.Memory()))}
	return made, nil
}

func (r *run) analyse(ctx context.Context, input *ingest.Input, j job.Job) (*result.Result, error) {
	return analysis.Run(ctx, r.env(), input, j)
}

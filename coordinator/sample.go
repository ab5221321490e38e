package coordinator

import (
	"context"

	"github.com/graphfuse/graphfuse/shared/ingest"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/shared/sample"
)

func (r *run) sample(ctx context.Context) (*result.Result, error) {
	if r.job.Positions == "" {
		return sample.Blocks(ctx, r.job)
	}
	signs, err := r.signs(ctx)
	if err != nil {
		return nil, err
	}
	ids, positions, err := ingest.ReadVectors(ctx, r.store, r.job.Positions)
	if err != nil {
		return nil, err
	}
	made := sample.FromPositions(ctx, r.job, ids, sample.NewDotProduct(positions, nil, signs))
	if signs == nil {
		made.Summary.Notes = []string{"the positions come with no eigenvalue signs: all count as positive, and the graph is undirected"}
	}
	return made, nil
}

// signs returns the signs of the eigenvalues behind the job's positions, where they are a result that has them.
func (r *run) signs(ctx context.Context) ([]float64, error) {
	files, err := r.store.List(ctx, r.job.Positions)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	saved, err := result.ReadSummary(ctx, r.store, r.job.Positions)
	if err != nil || saved.Spectrum == nil {
		return nil, err
	}
	settings := saved.Job.Embedding
	if saved.Winner != nil {
		settings = *saved.Winner
	}
	if settings.Scale != "" && settings.Scale != job.ScaleNone {
		return nil, job.Errorf(job.BadInput, "%s was embedded with --scale %s, so its dot products are not probabilities: embed with --scale none", r.job.Positions, settings.Scale)
	}
	return saved.Signs, nil
}

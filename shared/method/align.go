package method

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/ingest"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/panel"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/shared/shard"
)

// Align rotates one saved embedding onto another, fitting on the ids that they
// share. The narrower is padded with zeros. The caller must release the result's embedding.
func Align(ctx context.Context, env Env, j job.Job) (aligned *result.Result, err error) {
	env = env.withDefaults()
	ids, dense, err := ingest.ReadVectors(ctx, env.Source, j.Graphs[0].URI)
	if err != nil {
		return nil, err
	}
	moving := &vectors{dense, make([]int, ids.Len())}
	fixed, err := readVectors(ctx, env, j.Graphs[1].URI, ids)
	if err != nil {
		return nil, err
	}
	var shared []int
	for v := range moving.rows {
		if moving.rows[v] = v; fixed.rows[v] >= 0 {
			shared = append(shared, v)
		}
	}
	if len(shared) == 0 {
		return nil, job.Errorf(job.BadInput, "%s and %s share no id: check that the ids are written the same way", j.Graphs[0].URI, j.Graphs[1].URI)
	}

	dim, work := max(moving.D, fixed.D), workBefore()
	plan := shard.Plan{Blocks: cmp.Or(env.Blocks, blocksFor(work(ids.Len()))), Double: true, Bytes: 16 * int64(ids.Len()) * int64(dim+panel.Width)}
	session, err := panel.Open(ctx, env.Fleet, plan)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	space := session.NewSpace(ids.Len(), work, nil)
	x := moving.load(space, dim)
	panel.Combine(x.Panels, x.Panels, Procrustes(x.Cross(fixed.load(space, dim))), panel.Set)
	rotated := x.Gather()
	if err := session.Err(); err != nil {
		return nil, err
	}
	return alignment(ctx, ids, rotated, fixed, shared)
}

// alignment describes the rotated embedding, and how far each shared id is left from its counterpart.
func alignment(ctx context.Context, ids *graph.IDs, rotated *mat.Dense, fixed *vectors, shared []int) (*result.Result, error) {
	n, dim := rotated.Dims()
	a, b := &result.Dense{N: len(shared), D: dim, Data: make([]float64, len(shared)*dim)}, &result.Dense{N: len(shared), D: dim, Data: make([]float64, len(shared)*dim)}
	names, present := make([]string, len(shared)), slices.Repeat([]bool{true}, len(shared))
	for i, v := range shared {
		names[i] = ids.At(v)
		copy(a.Row(i), rotated.RawRowView(v))
		copy(b.Row(i), fixed.Row(fixed.rows[v]))
	}
	consistency, err := result.Consistency(ctx, graph.NewIDs(names), []result.View{{Positions: a, Present: present}, {Positions: b, Present: present}})
	if err != nil {
		return nil, err
	}
	drift := floats.Distance(a.Data, b.Data, 2) / max(floats.Norm(b.Data, 2), math.SmallestNonzeroFloat64)
	aligned := &result.Result{
		Embedding: &result.Embedding{
			IDs: ids, Positions: &result.Dense{N: n, D: dim, Data: rotated.RawMatrix().Data}, Release: func() {},
			Spectrum: result.Spectrum{Dim: dim, Values: []float64{}, Drift: new(min(drift, math.MaxFloat64))},
		},
		Tables: []result.Table{consistency},
	}
	aligned.Summary.Vertices = n
	aligned.Summary.Answer = []string{fmt.Sprintf("On their %d shared ids, the embeddings differ by %.3g%% after the best rotation.", len(shared), 100*drift)}
	return aligned, nil
}

package method

import (
	"context"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/operator"
	"github.com/graphfuse/graphfuse/shared/panel"
	"github.com/graphfuse/graphfuse/shared/result"
)

// run is one attempt at a task, at one precision.
type run struct {
	*task
	ctx      context.Context
	session  *panel.Session
	vertices *panel.Space

	// What has been loaded, so that nothing goes twice.
	spaces   map[*graph.IDs]*panel.Space
	matrices map[graph.Matrix]panel.Matrix
	columns  map[*float64]panel.Column
	parts    map[*part]operator.Map

	norms map[*block]float64 // each σ₁ that has been found

	solves, expectedSolves int
	out                    result.Embedding
	kept                   []panel.Panel // behind out
}

func (t *task) attempt(ctx context.Context, double bool) (embedding *result.Embedding, err error) {
	session, err := panel.Open(ctx, t.env.Fleet, t.plan(double))
	if err != nil {
		return nil, err
	}
	defer func() {
		if embedding == nil {
			session.Close()
		}
	}()
	byVertex, _ := matrices(t.data)
	r := &run{
		task: t, ctx: ctx, session: session, vertices: session.NewSpace(t.data.IDs.Len(), workBefore(byVertex...), keyOf(t.data.IDs)),
		matrices: map[graph.Matrix]panel.Matrix{}, columns: map[*float64]panel.Column{}, parts: map[*part]operator.Map{},
		norms: map[*block]float64{}, expectedSolves: 1,
	}
	r.spaces = map[*graph.IDs]*panel.Space{t.data.IDs: r.vertices}
	if err := methods[t.Method](r); err != nil {
		return nil, err
	}
	if err := session.Finish(r.kept); err != nil {
		return nil, err
	}
	out := r.out
	out.IDs, out.Release, out.Products, out.Double = t.data.IDs, session.Close, session.Products(), double
	_, out.Dim = out.Positions.Dims()
	if out.Precision = "float32"; double {
		out.Precision = "float64"
	}
	if out.Values == nil {
		out.Values = []float64{}
	}
	return &out, nil
}

var keyBuffers = sync.Pool{New: func() any { return new([]byte) }}

// keyOf gives each id the number that its random numbers come from.
func keyOf(ids *graph.IDs) func(row int) uint64 {
	return func(row int) uint64 {
		text := keyBuffers.Get().(*[]byte)
		defer keyBuffers.Put(text)
		*text = ids.Append((*text)[:0], row)
		return xxh3.Hash(*text)
	}
}

// keep makes a matrix part of the result.
func (r *run) keep(t panel.Tall) panel.Tall {
	r.kept = append(r.kept, t.Panels...)
	return t
}

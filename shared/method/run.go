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
	norms    map[*block]float64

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
		matrices: map[graph.Matrix]panel.Matrix{}, columns: map[*float64]panel.Column{}, norms: map[*block]float64{}, expectedSolves: 1,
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
	out.Precision = map[bool]string{false: "float32", true: "float64"}[double]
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

// space returns the space of some ids, balanced for a matrix that has a row for each.
func (r *run) space(ids *graph.IDs, rows ...graph.Matrix) *panel.Space {
	if r.spaces[ids] == nil {
		r.spaces[ids] = r.session.NewSpace(ids.Len(), workBefore(rows...), nil)
	}
	return r.spaces[ids]
}

func (r *run) matrix(space *panel.Space, m graph.Matrix) panel.Matrix {
	if _, ok := r.matrices[m]; !ok {
		r.matrices[m] = space.LoadMatrix(m)
	}
	return r.matrices[m]
}

func (r *run) column(space *panel.Space, values []float64) panel.Column {
	if len(values) == 0 {
		return panel.Column{}
	}
	if _, ok := r.columns[&values[0]]; !ok {
		r.columns[&values[0]] = space.LoadColumn(values)
	}
	return r.columns[&values[0]]
}

// load puts a part on the blocks, without its block's factor.
func (r *run) load(p *part) operator.Map {
	if p.loadedIn == r {
		return p.loaded
	}
	p.loadedIn = r
	if p.numbers != nil {
		entry := func(row, column int) float64 { return p.Standards[column].apply(p.numbers[column][row]) }
		p.loaded = &operator.Dense{Matrix: panel.Tall{Panels: r.vertices.LoadPanels(len(p.numbers), entry), Columns: len(p.numbers)}, Space: r.space(p.columns)}
		return p.loaded
	}
	columns := r.space(p.columns, p.backward)
	p.loaded = &operator.Sparse{
		Left:     operator.Side{Space: r.vertices, Entries: r.matrix(r.vertices, p.forward), Factors: r.column(r.vertices, p.left)},
		Right:    operator.Side{Space: columns, Entries: r.matrix(columns, p.backward), Factors: r.column(columns, p.right)},
		Diagonal: r.column(r.vertices, p.diagonal), Stored: graph.Entries(p.forward),
	}
	if p.lessLeft != nil {
		p.loaded = &operator.LessRankOne{Map: p.loaded, Left: vector(r.vertices, p.lessLeft), Right: vector(columns, p.lessRight)}
	}
	return p.loaded
}

// vector returns a panel with these values in its first column.
func vector(space *panel.Space, values []float64) panel.Panel {
	return space.LoadPanels(1, func(row, _ int) float64 { return values[row] })[0]
}

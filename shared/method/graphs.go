package method

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
)

// graphBlock describes one graph, or the windows of a series, which share their degree factors.
func (t *task) graphBlock(ctx context.Context, series []graph.Graph) (b *block, err error) {
	b = &block{}
	if t.reference != nil {
		b.taming = t.reference.taming(series[0].Name, len(t.blocks))
	} else if b.taming, err = FitTaming(ctx, t.Transform, series); err != nil {
		return nil, err
	}
	for _, g := range series {
		in, err := graphInput(ctx, b.taming.Apply(g))
		if err != nil {
			return nil, err
		}
		b.inputs, b.largest = append(b.inputs, in), max(b.largest, in.out.largest)
	}
	b.size = b.largest
	if t.Method == job.Centroid || t.Method == job.MDS {
		return b, nil // they work on the edges themselves
	}

	var senders, receivers degrees
	if t.Scale == job.ScaleDegree {
		senders = meanDegrees(b.inputs, func(in *input) *sums { return in.out })
		receivers, b.size = senders, min(1, math.Ceil(b.largest))
		if series[0].Shape != graph.Undirected {
			receivers = meanDegrees(b.inputs, func(in *input) *sums { return in.in })
		}
	}
	for _, in := range b.inputs {
		in.parts = t.graphParts(in, senders, receivers)
	}
	return b, nil
}

func graphInput(ctx context.Context, g graph.Graph) (in *input, err error) {
	in = &input{name: g.Name, graph: &g}
	if in.out, err = rowSums(ctx, g.Out); err != nil {
		return nil, err
	}
	if in.in = in.out; g.Shape != graph.Undirected {
		in.in, err = rowSums(ctx, g.In)
	}
	return in, err
}

// degrees is one side's strengths and degree factors. Its zero value scales nothing.
type degrees struct{ strengths, factors []float64 }

func meanDegrees(windows []*input, side func(*input) *sums) degrees {
	strengths := side(windows[0]).absolute
	if len(windows) > 1 {
		strengths = make([]float64, len(strengths))
		for _, in := range windows {
			floats.AddScaled(strengths, 1/float64(len(windows)), side(in).absolute)
		}
	}
	return degrees{strengths, DegreeFactors(strengths, meanOf(strengths))}
}

// graphParts returns B = A + diag(r / (n − 1)), and for a directed graph Bᵀ, as the direction asks.
func (t *task) graphParts(in *input, senders, receivers degrees) []*part {
	g, n := in.graph, t.data.IDs.Len()
	b := &part{
		Scaling: Scaling{Input: in.name, Kind: "graph", Strengths: senders.strengths}, view: in.name, columns: t.data.IDs, rank: n,
		forward: g.Out, backward: g.In, strengths: in.out.absolute, left: senders.factors, right: receivers.factors,
	}
	if g.Shape == graph.TwoMode || g.Shape == graph.Hypergraph {
		b.Kind, b.view, b.columns, b.rank = "two-mode network", "", t.data.Columns, t.data.Columns.Len()
		return []*part{b}
	}
	b.diagonal = floats.ScaleTo(make([]float64, n), 1/float64(max(1, n-1)), in.out.absolute)
	if g.Shape == graph.Undirected {
		b.symmetric = true
		return []*part{b}
	}
	transposed := &part{
		Scaling: Scaling{Input: in.name, Kind: "directed graph's incoming side", Strengths: receivers.strengths}, view: in.name + ":out", columns: t.data.IDs, rank: n,
		forward: g.In, backward: g.Out, strengths: in.in.absolute, left: receivers.factors, right: senders.factors, diagonal: b.diagonal,
	}
	b.Kind, b.view = "directed graph's outgoing side", in.name+":in"
	return map[string][]*part{"out": {b}, "in": {transposed}, "both": {b, transposed}}[t.Direction]
}

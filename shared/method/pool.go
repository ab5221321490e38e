package method

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
)

// pool is the edges that the vertices average over.
type pool struct {
	pairs  []weighted // matrices whose entries are edges of their row's vertex
	groups []group
	mass   []float64 // Σ|w| over each vertex's edges
	signed []float64 // Σw over those in pairs
}

type weighted struct {
	matrix graph.Matrix
	factor float64
}

// group is edges with any number of members.
type group struct {
	members   graph.Matrix // a row per edge
	incidence weighted     // a row per vertex: the edges that it averages, with their weights
}

// pool gathers the edges of all the graphs. Unless the scale is none, a block's
// weights are divided by its mean vertex strength.
func (r *run) pool() (*pool, error) {
	n := r.data.IDs.Len()
	p := &pool{mass: make([]float64, n), signed: make([]float64, n)}
	graphs, _ := r.inputs()
	strengths := map[*block]float64{}
	for _, in := range graphs {
		strengths[in.block] += meanOf(in.out.absolute)
		if in.graph.Shape == graph.Directed {
			strengths[in.block] += meanOf(in.in.absolute)
		}
	}
	var listed edgeList
	for _, in := range graphs {
		factor := in.block.weight
		if r.Scale != job.ScaleNone {
			factor /= strengths[in.block]
		}
		switch {
		case factor == 0 || in.out.largest == 0:
		case r.Subgraph == "ego" || r.CombineFunc != nil:
			if err := listed.add(r.ctx, in.graph, factor); err != nil {
				return nil, err
			}
		default:
			p.add(in, factor)
		}
	}
	if len(listed.weights) > 0 {
		return p, listed.addTo(r.ctx, p, r.Subgraph == "ego")
	}
	return p, nil
}

// add takes a graph's edges as they are stored, ignoring direction.
func (p *pool) add(in *input, factor float64) {
	g := in.graph
	floats.AddScaled(p.mass, factor, in.out.absolute)
	if g.Shape == graph.TwoMode || g.Shape == graph.Hypergraph {
		p.groups = append(p.groups, group{&reweighted{Matrix: g.In}, weighted{g.Out, factor}})
		return
	}
	p.pairs = append(p.pairs, weighted{g.Out, factor})
	floats.AddScaled(p.signed, factor, in.out.signed)
	if g.Shape == graph.Directed {
		p.pairs = append(p.pairs, weighted{g.In, factor})
		floats.AddScaled(p.mass, factor, in.in.absolute)
		floats.AddScaled(p.signed, factor, in.in.signed)
	}
}

// rowFactors returns 1 / mass, and what a vertex's own vector adds to its sum, which is nil if nothing.
func (p *pool) rowFactors(combine string) (inverse, own []float64) {
	inverse, own = make([]float64, len(p.mass)), make([]float64, len(p.mass))
	for v, mass := range p.mass {
		if mass > 0 {
			inverse[v] = 1 / mass
		}
		if mass == 0 && combine != "difference" {
			own[v] = 1
		} else if combine == "mean" {
			own[v] = p.signed[v] / (2 * mass)
		}
	}
	if len(p.pairs)+len(p.groups) > 0 && !slices.ContainsFunc(own, func(x float64) bool { return x != 0 }) {
		own = nil
	}
	return inverse, own
}

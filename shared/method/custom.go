package method

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/panel"
	"github.com/graphfuse/graphfuse/shared/parallel"
)

// customCentroid runs the rounds on the coordinator, since a Go function cannot travel to workers.
func (r *run) customCentroid(p *pool, u panel.Tall) error {
	start := u.Gather()
	x := start
	for range r.Rounds {
		next := mat.NewDense(r.data.IDs.Len(), u.Columns, nil)
		err := parallel.Ranges(r.ctx, r.data.IDs.Len(), 256, func(_, lo, hi int) error {
			for v := lo; v < hi; v++ {
				r.customRow(next.RawRowView(v), p, x, v)
				floats.Scale(1-r.Keep, next.RawRowView(v))
				floats.AddScaled(next.RawRowView(v), r.Keep, start.RawRowView(v))
			}
			return nil
		})
		if err != nil {
			return err
		}
		x = next
	}
	r.out.Positions = r.keep(r.vertices.LoadTall(u.Columns, x.At))
	return nil
}

func (r *run) customRow(sum []float64, p *pool, x *mat.Dense, v int) {
	if p.mass[v] == 0 {
		r.CombineFunc(sum, [][]float64{x.RawRowView(v), x.RawRowView(v)})
		return
	}
	edge, vectors := make([]float64, len(sum)), [][]float64(nil)
	edges, weights := p.groups[0].incidence.matrix.(*graph.CSR).Row(v)
	for k, e := range edges {
		members, _ := p.groups[0].members.(*graph.CSR).Row(int(e))
		vectors = vectors[:0]
		for _, member := range members {
			vectors = append(vectors, x.RawRowView(int(member)))
		}
		clear(edge)
		r.CombineFunc(edge, vectors)
		floats.AddScaled(sum, weights[k]/p.mass[v], edge)
	}
}

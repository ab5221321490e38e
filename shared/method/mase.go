package method

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/operator"
	"github.com/graphfuse/graphfuse/shared/panel"
)

// mase is the left singular vectors Û of the graphs' own SVD embeddings side by side, with a score matrix ÛᵀBÛ for each graph.
func (r *run) mase() error {
	graphs, _ := r.inputs()
	each, values, err := r.eachGraph(graphs)
	if err != nil {
		return err
	}
	dim, w := each[0].Columns, wide{space: r.vertices}
	for _, own := range values {
		w.scale = max(w.scale, math.Sqrt(own[0]))
	}
	if w.scale > 0 {
		all := panel.Join(each...)
		w.maps, w.rank = []operator.Map{operator.Scaled{Map: &operator.Dense{Matrix: all, Space: r.space(graph.Numbered(all.Columns))}, Factor: 1 / w.scale}}, all.Columns
	}
	d, err := r.decompose(w, dim, 0)
	if err != nil {
		return err
	}
	r.report(d)
	r.out.Scores = map[string][][]float64{}
	for _, in := range graphs {
		if p := in.parts[0]; p.columns == r.data.IDs {
			image := operator.Times(r.scaledPart(in, p), d.Vectors)
			r.out.Scores[in.name] = rowsOf(d.Vectors.Cross(image))
			panel.Free(image.Panels...)
		}
	}
	return r.withAttributes(d.Vectors)
}

func rowsOf(m *mat.Dense) [][]float64 {
	count, _ := m.Dims()
	rows := make([][]float64, count)
	for i := range rows {
		rows[i] = m.RawRowView(i)
	}
	return rows
}

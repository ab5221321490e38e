package method

import (
	"math"

	"github.com/graphfuse/graphfuse/shared/eigen"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/operator"
	"github.com/graphfuse/graphfuse/shared/panel"
)

// omnibus is the SVD embedding of the matrix whose block (i, j) is (Bᵢ + Bⱼ) / 2.
func (r *run) omnibus() error {
	graphs, _ := r.inputs()
	for _, in := range graphs {
		if in.parts[0].columns != graphs[0].parts[0].columns {
			return job.Errorf(job.InvalidJob, "omnibus averages the graphs, but only one of %s and %s is two-mode: use --method joint or aligned", graphs[0].name, in.name)
		}
	}
	if err := r.balance(graphs); err != nil {
		return err
	}
	d, err := r.decompose(r.omnibusOf(graphs), int(r.Dim), 0)
	if err != nil {
		return err
	}
	r.report(d)
	return r.withViews(graphs, layersOf(d.scaled(0.5), len(graphs)))
}

// omnibusOf returns one omnibus matrix for each side of the graphs. Beside a
// graph with two sides, an undirected one is (B, B), whose σ₁ is √2 times B's.
func (r *run) omnibusOf(graphs []*input) wide {
	w, sides := wide{space: r.vertices.Stacked(len(graphs)), kind: eigen.Symmetric}, 1
	for _, in := range graphs {
		sides, w.scale = max(sides, len(in.parts)), max(w.scale, r.factor(in.block)*in.block.size)
		w.rank += in.parts[0].rank
		if !in.parts[0].symmetric {
			w.kind = eigen.Squares
		}
	}
	for side := 0; side < sides && w.scale > 0; side++ {
		var maps operator.Omnibus
		for _, in := range graphs {
			factor := r.factor(in.block) / w.scale
			if len(in.parts) < sides && r.Scale != job.ScaleNone {
				factor /= math.Sqrt2
			}
			maps = append(maps, operator.Scaled{Map: r.load(in.parts[side%len(in.parts)]), Factor: factor})
		}
		w.maps = append(w.maps, maps)
	}
	return w
}

func layersOf(stacked panel.Tall, count int) []panel.Tall {
	layers := make([]panel.Tall, count)
	for l := range layers {
		layers[l] = panel.Tall{Panels: panel.Layer(stacked.Panels, l), Columns: stacked.Columns}
	}
	return layers
}

package method

import (
	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/panel"
	"github.com/graphfuse/graphfuse/shared/result"
)

// separate puts each block's own SVD embedding side by side.
func (r *run) separate() error {
	r.expectedSolves = len(r.blocks)
	var each []panel.Tall
	var total float64
	for _, b := range r.blocks {
		d, err := r.ownSVD(b.inputs)
		if err != nil {
			return err
		}
		energy := floats.Dot(d.Singular, d.Singular)
		each, r.out.Values, total = append(each, d.scaled(0.5)), append(r.out.Values, d.Singular...), total+energy
		r.out.Shares = append(r.out.Shares, result.Share{Name: b.inputs[0].name, Share: energy})
	}
	for i := 0; i < len(r.out.Shares) && total > 0; i++ {
		r.out.Shares[i].Share /= total
	}
	r.out.Positions = r.keep(panel.Join(each...))
	return nil
}

// ownSVD decomposes some inputs at the job's dimension, or a smaller one for narrow tables.
func (r *run) ownSVD(inputs []*input) (*decomposition, error) {
	columns := 0
	for _, in := range inputs {
		for _, p := range in.parts {
			columns += p.columns.Len()
		}
	}
	dim := int(r.Dim)
	if inputs[0].graph == nil {
		dim = min(dim, max(1, columns))
	}
	d, _, err := r.svd(inputs, dim, 0)
	return d, err
}

// withAttributes makes the result the given positions, with the covariates' and features' own SVD embedding appended.
func (r *run) withAttributes(positions panel.Tall) error {
	if _, attributes := r.inputs(); len(attributes) > 0 {
		d, err := r.ownSVD(attributes)
		if err != nil {
			return err
		}
		positions, r.out.Values, r.out.Signs = panel.Join(positions, d.scaled(0.5)), append(r.out.Values, d.Singular...), nil
	}
	r.out.Positions = r.keep(positions)
	return nil
}

// withViews makes the result one view for each graph, and their mean.
func (r *run) withViews(graphs []*input, views []panel.Tall) error {
	for i, in := range graphs {
		r.out.Views = append(r.out.Views, result.View{Name: in.name, Positions: r.keep(views[i]), Present: in.present()})
	}
	return r.withAttributes(average(views))
}

// eachGraph returns every graph's own SVD embedding at one dimension: if automatic, the largest that any asks for.
func (r *run) eachGraph(graphs []*input) (embeddings []panel.Tall, values [][]float64, err error) {
	r.expectedSolves = len(graphs) + 1
	embeddings, values = make([]panel.Tall, len(graphs)), make([][]float64, len(graphs))
	most := 0
	// The second pass solves again those that came before the largest.
	for _, dim := range []*int{new(int(r.Dim)), &most} {
		for i, in := range graphs {
			if embeddings[i].Columns > 0 && embeddings[i].Columns == most {
				continue
			}
			panel.Free(embeddings[i].Panels...)
			d, _, err := r.svd([]*input{in}, *dim, most)
			if err != nil {
				return nil, nil, err
			}
			embeddings[i], values[i], most = d.scaled(0.5), d.Singular, len(d.Singular)
		}
	}
	return embeddings, values, nil
}

package method

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/operator"
	"github.com/graphfuse/graphfuse/shared/panel"
	"github.com/graphfuse/graphfuse/shared/result"
)

// joint is the SVD embedding of A = (B_G, B_H, …, Z).
func (r *run) joint() error {
	graphs, attributes := r.inputs()
	all := slices.Concat(graphs, attributes)
	if r.reference != nil {
		return r.project(all)
	}
	d, owners, err := r.svd(all, int(r.Dim), 0)
	if err != nil {
		return err
	}
	r.report(d)
	r.share(all, owners, d.energy)
	r.secondMode(graphs, d)
	if r.Views {
		r.jointViews(graphs, d)
	}
	if r.SaveBasis {
		r.saveBasis(all, d)
	}
	r.out.Positions = r.keep(d.scaled(0.5))
	return nil
}

// scaledPart returns one of an input's parts with its block's factor.
func (r *run) scaledPart(in *input, p *part) operator.Map {
	return operator.Scaled{Map: r.load(p), Factor: r.factor(in.block)}
}

// share reports each input's part of the energy, given that of each map and its owner.
func (r *run) share(inputs, owners []*input, energy []float64) {
	shares, total := map[*input]float64{}, floats.Sum(energy)
	for i := 0; i < len(owners) && total > 0; i++ {
		shares[owners[i]] += energy[i] / total
	}
	for _, in := range inputs {
		r.out.Shares = append(r.out.Shares, result.Share{Name: in.name, Share: shares[in]})
	}
}

// jointViews reports each graph's rows of V·S^½.
func (r *run) jointViews(graphs []*input, d *decomposition) {
	for _, in := range graphs {
		present := in.present()
		for _, p := range in.parts {
			if p.view != "" {
				r.out.Views = append(r.out.Views, result.View{Name: p.view, Positions: r.keep(d.right(r.scaledPart(in, p), 0.5)), Present: present})
				present = make([]bool, len(present)) // a graph counts once, though it has two views
			}
		}
	}
}

// secondMode reports the columns' rows of V·S^½, averaged over the two-mode graphs.
func (r *run) secondMode(graphs []*input, d *decomposition) {
	var each []panel.Tall
	for _, in := range graphs {
		if p := in.parts[0]; p.columns == r.data.Columns {
			each = append(each, d.right(r.scaledPart(in, p), 0.5))
		}
	}
	if len(each) > 0 {
		r.out.ColumnIDs, r.out.Columns = r.data.Columns, r.keep(average(each))
	}
}

// average returns the mean of some matrices of one shape.
func average(each []panel.Tall) panel.Tall {
	mean := each[0].Panels[0].Space.NewTall(each[0].Columns)
	for i, p := range mean.Panels {
		w := panel.Write{Alpha: 1 / float64(len(each))}
		for _, t := range each {
			panel.Copy(p, t.Panels[i], w)
			w = w.Then()
		}
	}
	return mean
}

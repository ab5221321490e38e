package method

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/panel"
)

// correspondence places both modes of a table of counts. Several tables are added up.
func (r *run) correspondence() error {
	graphs, _ := r.inputs()
	table, err := r.pooledTable(graphs)
	if err != nil {
		return err
	}
	p := &part{columns: r.data.Columns, forward: table.graph.Out, backward: table.graph.In, rank: min(r.data.IDs.Len(), r.data.Columns.Len())}
	b := &block{inputs: []*input{table}, weight: 1, size: table.out.largest}
	table.parts, table.block = []*part{p}, b
	if len(graphs) == 1 {
		b.weight = graphs[0].block.weight
	}
	if r.Scale == job.ScaleDegree {
		return r.standardResiduals(table)
	}
	d, _, err := r.svd(b.inputs, int(r.Dim), 0)
	if err != nil {
		return err
	}
	r.report(d)
	r.secondMode(b.inputs, d)
	return r.withAttributes(d.scaled(0.5))
}

func (r *run) pooledTable(graphs []*input) (*input, error) {
	var pooled entries
	for _, in := range graphs {
		if in.parts[0].columns != r.data.Columns {
			return nil, job.Errorf(job.InvalidJob, "correspondence needs two modes, and %s has one: read it with --two-mode", in.name)
		}
		for v, absolute := range in.out.absolute {
			if in.out.signed[v] != absolute {
				return nil, job.Errorf(job.BadInput, "%s: row %q has a negative count, which correspondence analysis cannot take: correct it, or use --method joint --two-mode", in.name, r.data.IDs.At(v))
			}
		}
		if len(graphs) > 1 && in.block.weight > 0 {
			err := eachEntry(r.ctx, in.graph.Out, func(row, column int32, count float64) { pooled.add(row, column, count*in.block.weight) })
			if err != nil {
				return nil, err
			}
		}
	}
	g := *graphs[0].graph
	if len(graphs) > 1 {
		g.Out, g.In = pooled.matrices(g.Out.Dims())
	}
	return graphInput(r.ctx, g)
}

// standardResiduals decomposes diag(r)^−½ · (P − r·cᵀ) · diag(c)^−½, for the table's proportions P with margins r and c.
func (r *run) standardResiduals(table *input) error {
	p, total := table.parts[0], floats.Sum(table.out.absolute)
	p.left, p.lessLeft = marginFactors(table.out.absolute, total)
	p.right, p.lessRight = marginFactors(table.in.absolute, total)
	p.rank, table.block.size = p.rank-1, min(1, math.Ceil(total))
	d, err := r.decompose(r.sideBySide([]*input{table}, unscaled), int(r.Dim), 0)
	if err != nil {
		return err
	}
	r.report(d)
	r.out.Inertias = d.powers(2)
	if r.out.TotalInertia, err = r.totalInertia(p); err != nil {
		return err
	}

	exponent := map[string]float64{"principal": 1, "symmetric": 0.5, "standard": 0}[r.Coordinates]
	columns, rows := d.right(r.load(p), exponent), d.scaled(exponent)
	r.scaleRows(rows, p.left, math.Sqrt(total))
	r.scaleRows(columns, p.right, math.Sqrt(total))
	r.out.ColumnIDs, r.out.Columns = r.data.Columns, r.keep(columns)
	return r.withAttributes(rows)
}

// marginFactors returns 1 / √margin, with zero for an empty one, and √(margin / total).
func marginFactors(margins []float64, total float64) (factors, roots []float64) {
	factors, roots = make([]float64, len(margins)), make([]float64, len(margins))
	for i, margin := range margins {
		if margin > 0 {
			factors[i], roots[i] = 1/math.Sqrt(margin), math.Sqrt(margin/total)
		}
	}
	return factors, roots
}

// totalInertia is χ² over the table's total: Σ P² / (r·c) − 1.
func (r *run) totalInertia(p *part) (float64, error) {
	byRow := make([]float64, len(p.left))
	err := eachRow(r.ctx, p.forward, func(row int, columns []int32, counts []float64) {
		for k, column := range columns {
			x := p.left[row] * graph.Weight(counts, k) * p.right[column]
			byRow[row] += x * x
		}
	})
	return max(0, floats.Sum(byRow)-1), err
}

// scaleRows multiplies each row by alpha and its own factor, in place.
func (r *run) scaleRows(t panel.Tall, factors []float64, alpha float64) {
	for _, p := range t.Panels {
		panel.Scale(p, p, r.column(p.Space, factors), panel.Write{Alpha: alpha})
	}
}

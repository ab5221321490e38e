package method

import (
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/operator"
	"github.com/graphfuse/graphfuse/shared/panel"
)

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

// load puts a part on the blocks, once, without its block's factor.
func (r *run) load(p *part) operator.Map {
	if r.parts[p] == nil {
		if p.numbers != nil {
			r.parts[p] = r.loadNumbers(p)
		} else {
			r.parts[p] = r.loadSparse(p)
		}
	}
	return r.parts[p]
}

func (r *run) loadNumbers(p *part) operator.Map {
	numbers := r.vertices.LoadTall(len(p.numbers), func(row, column int) float64 { return p.Standards[column].apply(p.numbers[column][row]) })
	return &operator.Dense{Matrix: numbers, Space: r.space(p.columns)}
}

func (r *run) loadSparse(p *part) operator.Map {
	columns := r.space(p.columns, p.backward)
	m := &operator.Sparse{
		Left:     operator.Side{Space: r.vertices, Entries: r.matrix(r.vertices, p.forward), Factors: r.column(r.vertices, p.left)},
		Right:    operator.Side{Space: columns, Entries: r.matrix(columns, p.backward), Factors: r.column(columns, p.right)},
		Diagonal: r.column(r.vertices, p.diagonal), Stored: graph.Entries(p.forward),
	}
	if p.lessLeft == nil {
		return m
	}
	return &operator.LessRankOne{Map: m, Left: vector(r.vertices, p.lessLeft), Right: vector(columns, p.lessRight)}
}

// vector returns a panel with these values in its first column.
func vector(space *panel.Space, values []float64) panel.Panel {
	return space.LoadPanels(1, func(row, _ int) float64 { return values[row] })[0]
}

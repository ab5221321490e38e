package graph

import "context"

// FromEntries returns the matrix with weights[k] at (row[k], column[k]).
// Repeats add up, or count once when weights is nil. No weights are stored if all are 1.
func FromEntries(rows, columns int, row, column []int32, weights []float64) *CSR {
	b := Builder{Shape: TwoMode, outOnly: true}
	return b.inMemory(rows, columns, Edges{Source: row, Target: column, Weight: weights}).Out.(*CSR)
}

// FromEdges returns an Undirected or Directed graph on n vertices, from edges that are each listed once.
func FromEdges(name string, shape Shape, n int, source, target []int32, weights []float64) Graph {
	b := Builder{Shape: shape}
	g := b.inMemory(n, n, Edges{Source: source, Target: target, Weight: weights})
	g.Name = name
	return g
}

func (b *Builder) inMemory(rows, columns int, edges Edges) Graph {
	b.Space, b.Weighted = &Space{}, edges.Weight != nil
	b.NewGraph(0)
	_ = b.Add(edges) // only a disk can fail
	built, err := b.Build(context.Background(), rows, columns)
	if err != nil {
		panic(err) // an index out of range
	}
	return built[0].Graph
}

package edges

import (
	"math"

	"github.com/graphfuse/graphfuse/shared/graph"
)

// Network is a graph held in memory, which can travel in a batch.
type Network struct {
	Shape graph.Shape
	Out   *graph.CSR
	In    *graph.CSR // nil when undirected
}

// Load brings a graph into memory.
func Load(g graph.Graph) (n Network, err error) {
	n.Shape = g.Shape
	if n.Out, err = graph.Whole(g.Out); err == nil && g.Shape != graph.Undirected {
		n.In, err = graph.Whole(g.In)
	}
	return n, err
}

// Transpose returns the matrix whose rows list each target's sources.
func (n Network) Transpose() *graph.CSR {
	if n.In == nil {
		return n.Out
	}
	return n.In
}

// Graph names the network.
func (n Network) Graph(name string) graph.Graph {
	return graph.Graph{Name: name, Shape: n.Shape, Out: n.Out, In: n.Transpose()}
}

// Replace returns the network under g's name, and in g's series.
func (n Network) Replace(g graph.Graph) graph.Graph {
	g.Out, g.In = n.Out, n.Transpose()
	return g
}

// OneMode reports whether rows and columns are the same vertices.
func (n Network) OneMode() bool { return n.Shape == graph.Undirected || n.Shape == graph.Directed }

// Count returns how many edges there are. An undirected loop counts half.
func (n Network) Count() int {
	if n.Shape == graph.Undirected {
		return len(n.Out.Columns) / 2
	}
	return len(n.Out.Columns)
}

// Strengths returns the sum of each row's absolute weights.
func Strengths(m *graph.CSR) []float64 {
	strengths := make([]float64, len(m.Offsets)-1)
	for i := range strengths {
		columns, weights := m.Row(i)
		if weights == nil {
			strengths[i] = float64(len(columns))
		}
		for _, weight := range weights {
			strengths[i] += math.Abs(weight)
		}
	}
	return strengths
}

// Square returns the network on one set of vertices, in which a second mode follows the first.
func (n Network) Square() Network {
	if n.OneMode() {
		return n
	}
	rows, columns := n.Out.Dims()
	both := newRows(rows+columns, 2*len(n.Out.Columns))
	for i, side := range []*graph.CSR{n.Out, n.In} {
		for row := range len(side.Offsets) - 1 {
			others, weights := side.Row(row)
			for k, other := range others {
				both.add(int(other)+(1-i)*rows, graph.Weight(weights, k))
			}
			both.endRow()
		}
	}
	return Network{Shape: graph.Undirected, Out: both.CSR}
}

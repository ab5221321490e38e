package edges

import (
	"iter"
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

// OneMode reports whether rows and columns are the same vertices.
func (n Network) OneMode() bool { return n.Shape == graph.Undirected || n.Shape == graph.Directed }

// Count returns how many edges there are. An undirected loop counts half.
func (n Network) Count() int {
	if n.Shape == graph.Undirected {
		return len(n.Out.Columns) / 2
	}
	return len(n.Out.Columns)
}

// Blend returns the network whose weight at (source, target) is what weigh
// makes of the two given networks' weights there, where either has an edge.
// Zero is no edge. Both must have the same modes.
func Blend(a, b Network, weigh func(source, target int, a, b float64) float64) Network {
	blend := Network{Shape: max(a.Shape, b.Shape), Out: blendRows(a.Out, b.Out, weigh)}
	if blend.Shape != graph.Undirected {
		blend.In = blendRows(a.Transpose(), b.Transpose(), func(target, source int, a, b float64) float64 {
			return weigh(source, target, a, b)
		})
	}
	return blend
}

func blendRows(a, b *graph.CSR, weigh func(row, column int, a, b float64) float64) *graph.CSR {
	rows, columns := a.Dims()
	m := &graph.CSR{Width: columns, Offsets: make([]int64, rows+1), Columns: make([]int32, 0, max(len(a.Columns), len(b.Columns)))}
	for i := range rows {
		for j, weights := range Union(a, b, i) {
			if weight := weigh(i, j, weights[0], weights[1]); weight != 0 {
				appendEntry(m, j, weight)
			}
		}
		m.Offsets[i+1] = int64(len(m.Columns))
	}
	return m
}

// appendEntry stores weights only from the first that is not 1.
func appendEntry(m *graph.CSR, column int, weight float64) {
	if weight != 1 && m.Weights == nil {
		m.Weights = make([]float64, len(m.Columns), cap(m.Columns)+1)
		for k := range m.Weights {
			m.Weights[k] = 1
		}
	}
	m.Columns = append(m.Columns, int32(column))
	if m.Weights != nil {
		m.Weights = append(m.Weights, weight)
	}
}

// Union yields, in order, each column where row i of a or of b has an entry, with the two weights.
func Union(a, b *graph.CSR, i int) iter.Seq2[int, [2]float64] {
	return func(yield func(int, [2]float64) bool) {
		left, leftWeights := a.Row(i)
		right, rightWeights := b.Row(i)
		for p, q := 0, 0; p < len(left) || q < len(right); {
			column, weights := int32(math.MaxInt32), [2]float64{}
			if p < len(left) {
				column = left[p]
			}
			if q < len(right) && right[q] <= column {
				column, weights[1] = right[q], graph.Weight(rightWeights, q)
				q++
			}
			if p < len(left) && left[p] == column {
				weights[0] = graph.Weight(leftWeights, p)
				p++
			}
			if !yield(int(column), weights) {
				return
			}
		}
	}
}

// Empty returns a network of n's shape and size with no edge.
func (n Network) Empty() Network {
	rows, columns := n.Out.Dims()
	empty := Network{Shape: n.Shape, Out: &graph.CSR{Width: columns, Offsets: make([]int64, rows+1)}}
	if n.In != nil {
		empty.In = &graph.CSR{Width: rows, Offsets: make([]int64, columns+1)}
	}
	return empty
}

// Reweigh returns the network with each weight replaced. Zero drops the edge.
func (n Network) Reweigh(weigh func(source, target int, weight float64) float64) Network {
	return Blend(n, n.Empty(), func(source, target int, weight, _ float64) float64 { return weigh(source, target, weight) })
}

// Sum adds up the networks' absolute weights. One network is returned as it is.
func Sum(networks []Network) Network {
	if len(networks) == 1 {
		return networks[0]
	}
	half := len(networks) / 2
	return Blend(Sum(networks[:half]), Sum(networks[half:]), func(_, _ int, a, b float64) float64 { return math.Abs(a) + math.Abs(b) })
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

// Without returns the network less the edges that drop picks.
func (n Network) Without(drop func(source, target int) bool) Network {
	rest := Network{Shape: n.Shape, Out: rowsWithout(n.Out, drop)}
	if n.In != nil {
		rest.In = rowsWithout(n.In, func(target, source int) bool { return drop(source, target) })
	}
	return rest
}

func rowsWithout(m *graph.CSR, drop func(row, column int) bool) *graph.CSR {
	rest := &graph.CSR{Width: m.Width, Offsets: make([]int64, len(m.Offsets)), Columns: make([]int32, 0, len(m.Columns))}
	for i := range len(m.Offsets) - 1 {
		columns, weights := m.Row(i)
		for k, j := range columns {
			if !drop(i, int(j)) {
				appendEntry(rest, int(j), graph.Weight(weights, k))
			}
		}
		rest.Offsets[i+1] = int64(len(rest.Columns))
	}
	return rest
}

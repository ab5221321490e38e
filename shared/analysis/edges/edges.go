package edges

import (
	"iter"
	"math"
	"slices"

	"github.com/graphfuse/graphfuse/shared/graph"
)

// rows builds a matrix one row after another.
type rows struct{ *graph.CSR }

func newRows(columns, entries int) rows {
	return rows{&graph.CSR{Width: columns, Offsets: []int64{0}, Columns: graph.Large[int32](entries)[:0]}}
}

// add skips a zero, and stores weights only from the first that is not 1.
func (r rows) add(column int, weight float64) {
	if weight == 0 {
		return
	}
	if weight != 1 && r.Weights == nil {
		r.Weights = slices.Grow(slices.Repeat([]float64{1}, len(r.Columns)), 1+cap(r.Columns)-len(r.Columns))
	}
	r.Columns = append(r.Columns, int32(column))
	if r.Weights != nil {
		r.Weights = append(r.Weights, weight)
	}
}

func (r rows) endRow() { r.Offsets = append(r.Offsets, int64(len(r.Columns))) }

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

// Reweigh returns the network with each weight replaced. Zero drops the edge.
func (n Network) Reweigh(weigh func(source, target int, weight float64) float64) Network {
	changed := Network{Shape: n.Shape, Out: reweighRows(n.Out, weigh)}
	if n.In != nil {
		changed.In = reweighRows(n.In, func(target, source int, weight float64) float64 { return weigh(source, target, weight) })
	}
	return changed
}

func reweighRows(m *graph.CSR, weigh func(row, column int, weight float64) float64) *graph.CSR {
	changed := newRows(m.Width, len(m.Columns))
	for i := range len(m.Offsets) - 1 {
		columns, weights := m.Row(i)
		for k, j := range columns {
			changed.add(int(j), weigh(i, int(j), graph.Weight(weights, k)))
		}
		changed.endRow()
	}
	return changed.CSR
}

// Sum adds up the absolute weights of networks that have the same modes. One network is returned as it is.
func Sum(networks []Network) Network {
	if len(networks) == 1 {
		return networks[0]
	}
	a, b := Sum(networks[:len(networks)/2]), Sum(networks[len(networks)/2:])
	sum := Network{Shape: max(a.Shape, b.Shape), Out: sumRows(a.Out, b.Out)}
	if sum.Shape != graph.Undirected {
		sum.In = sumRows(a.Transpose(), b.Transpose())
	}
	return sum
}

func sumRows(a, b *graph.CSR) *graph.CSR {
	sum := newRows(a.Width, len(a.Columns)+len(b.Columns))
	for i := range len(a.Offsets) - 1 {
		for j, weights := range Union(a, b, i) {
			sum.add(j, math.Abs(weights[0])+math.Abs(weights[1]))
		}
		sum.endRow()
	}
	return sum.CSR
}

// Exchange returns two networks of one shape after they have traded what they hold at the pairs that swap picks.
func Exchange(a, b Network, swap func(source, target int) bool) (Network, Network) {
	a.Out, b.Out = exchangeRows(a.Out, b.Out, swap)
	if a.In != nil {
		a.In, b.In = exchangeRows(a.In, b.In, func(target, source int) bool { return swap(source, target) })
	}
	return a, b
}

func exchangeRows(a, b *graph.CSR, swap func(row, column int) bool) (*graph.CSR, *graph.CSR) {
	room := (len(a.Columns) + len(b.Columns)) * 9 / 16
	first, second := newRows(a.Width, room), newRows(a.Width, room)
	for i := range len(a.Offsets) - 1 {
		for j, weights := range Union(a, b, i) {
			turn := 0
			if swap(i, j) {
				turn = 1
			}
			first.add(j, weights[turn])
			second.add(j, weights[1-turn])
		}
		first.endRow()
		second.endRow()
	}
	return first.CSR, second.CSR
}

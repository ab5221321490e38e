package graph

import (
	"cmp"
	"slices"
)

// FromEntries returns the matrix with weights[k] at (row[k], column[k]).
// Repeats add up, or count once when weights is nil.
func FromEntries(rows, columns int, row, column []int32, weights []float64) *CSR {
	order := make([]int, len(row))
	for k := range order {
		order[k] = k
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(row[a], row[b]), cmp.Compare(column[a], column[b])) })
	m := &CSR{Width: columns, Offsets: make([]int64, rows+1)}
	for i, k := range order {
		if i > 0 && row[k] == row[order[i-1]] && column[k] == column[order[i-1]] {
			if weights != nil {
				m.Weights[len(m.Weights)-1] += weights[k]
			}
			continue
		}
		m.Offsets[row[k]+1]++
		m.Columns = append(m.Columns, column[k])
		if weights != nil {
			m.Weights = append(m.Weights, weights[k])
		}
	}
	for i := range rows {
		m.Offsets[i+1] += m.Offsets[i]
	}
	return m
}

// FromEdges returns an Undirected or Directed graph on n vertices, from edges that are each listed once.
func FromEdges(name string, shape Shape, n int, source, target []int32, weights []float64) Graph {
	if shape == Directed {
		return Graph{Name: name, Shape: shape, Out: FromEntries(n, n, source, target, weights), In: FromEntries(n, n, target, source, weights)}
	}
	both := FromEntries(n, n, slices.Concat(source, target), slices.Concat(target, source), slices.Concat(weights, weights))
	return Graph{Name: name, Shape: shape, Out: both, In: both}
}

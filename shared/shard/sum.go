package shard

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/raw"
)

// Partial is the sum of the results of Count blocks from First on.
//
// Sums follow one binary tree over the blocks. A host returns the few nodes
// that cover its range, so the total has the same bits under any placement.
type Partial struct {
	First, Count int
	Values       raw.Slice[float64]
}

// Sum adds the partial sums of all of a run's hosts, using up their values.
func Sum(partials []Partial) []float64 {
	nodes := merge(partials)
	if len(nodes) == 0 {
		return nil
	}
	for _, node := range nodes[1:] {
		floats.Add(nodes[0].Values, node.Values)
	}
	return nodes[0].Values
}

// merge joins siblings until none are left.
func merge(partials []Partial) []Partial {
	slices.SortFunc(partials, func(a, b Partial) int { return cmp.Compare(a.First, b.First) })
	var nodes []Partial
	for _, node := range partials {
		for len(nodes) > 0 {
			left := nodes[len(nodes)-1]
			if left.Count != node.Count || left.First%(2*left.Count) != 0 {
				break
			}
			floats.Add(left.Values, node.Values)
			node, nodes = Partial{left.First, 2 * left.Count, left.Values}, nodes[:len(nodes)-1]
		}
		nodes = append(nodes, node)
	}
	return nodes
}

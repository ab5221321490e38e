package graph

import (
	"context"
	"slices"
	"sort"
)

// walk calls visit on consecutive ranges of m's rows, each of about a million entries.
func walk(ctx context.Context, m Matrix, visit func(lo, hi int, part *CSR) error) error {
	rows, _ := m.Dims()
	for lo := 0; lo < rows && ctx.Err() == nil; {
		hi := lo + 1 + sort.Search(rows-lo-1, func(i int) bool { return m.Start(lo+1+i)-m.Start(lo) >= 1<<20 })
		part, err := m.Rows(lo, hi)
		if err != nil {
			return err
		}
		if err := visit(lo, hi, part); err != nil {
			return err
		}
		lo = hi
	}
	return context.Cause(ctx)
}

// FoldSymmetric makes a directed graph undirected if it equals its transpose.
func (g *Built) FoldSymmetric(ctx context.Context) error {
	rows, _ := g.Out.Dims()
	for i := range rows {
		if g.Out.Start(i) != g.In.Start(i) {
			return nil
		}
	}
	symmetric, loops := true, int64(0)
	err := walk(ctx, g.Out, func(lo, hi int, out *CSR) error {
		in, err := g.In.Rows(lo, hi)
		if err != nil {
			return err
		}
		symmetric = symmetric && slices.Equal(out.Columns, in.Columns) && slices.EqualFunc(out.Weights, in.Weights, near)
		for i := lo; i < hi; i++ {
			if columns, _ := out.Row(i - lo); slices.Contains(columns, int32(i)) {
				loops++
			}
		}
		return nil
	})
	if symmetric && err == nil {
		g.Shape, g.In, g.Edges = Undirected, g.Out, (g.Edges+loops)/2
	}
	return err
}

// Structure is the outline of a graph, ignoring weights. A directed graph's
// degrees count both directions, and its components are the weak ones. The
// components of a two-mode graph count their first mode only.
type Structure struct {
	Isolated         int     `json:"isolated"`
	MinDegree        int64   `json:"min_degree"`
	MedianDegree     int64   `json:"median_degree"`
	MeanDegree       float64 `json:"mean_degree"`
	MaxDegree        int64   `json:"max_degree"`
	Components       int     `json:"components"` // of the vertices that have an edge
	LargestComponent int     `json:"largest_component"`
}

// Measure returns a graph's degrees and components.
func Measure(ctx context.Context, g Graph) (*Structure, error) {
	rows, columns := g.Out.Dims()
	shift := 0
	if g.Shape == TwoMode || g.Shape == Hypergraph {
		shift = rows
	}
	sets := newForest(shift + columns)
	err := walk(ctx, g.Out, func(lo, hi int, part *CSR) error {
		for i := lo; i < hi; i++ {
			neighbours, _ := part.Row(i - lo)
			for _, j := range neighbours {
				sets.join(int32(i), int32(shift)+j)
			}
		}
		return nil
	})
	if err != nil || rows == 0 {
		return &Structure{}, err
	}
	s := &Structure{}
	degrees, sizes, total := make([]int64, rows), make([]int, rows), int64(0)
	for i := range degrees {
		degrees[i] = g.Out.Start(i+1) - g.Out.Start(i)
		if g.Shape == Directed {
			degrees[i] += g.In.Start(i+1) - g.In.Start(i)
		}
		total += degrees[i]
		if degrees[i] == 0 {
			s.Isolated++
			continue
		}
		root := sets.root(int32(i))
		if sizes[root]++; sizes[root] == 1 {
			s.Components++
		}
	}
	slices.Sort(degrees)
	s.MinDegree, s.MedianDegree, s.MaxDegree = degrees[0], degrees[rows/2], degrees[rows-1]
	s.MeanDegree, s.LargestComponent = float64(total)/float64(rows), slices.Max(sizes)
	return s, nil
}

// forest holds disjoint sets. Each one's root is its lowest member.
type forest []int32

func newForest(n int) forest {
	f := make(forest, n)
	for i := range f {
		f[i] = int32(i)
	}
	return f
}

func (f forest) root(i int32) int32 {
	for f[i] != i {
		f[i] = f[f[i]]
		i = f[i]
	}
	return i
}

func (f forest) join(i, j int32) {
	i, j = f.root(i), f.root(j)
	f[max(i, j)] = min(i, j)
}

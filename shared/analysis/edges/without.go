package edges

import (
	"context"
	"slices"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/parallel"
)

// Without returns the network less the edges that drop picks, and those edges,
// each once and with no loops. Drop is called from several goroutines.
func (n Network) Without(ctx context.Context, drop func(source, target int) bool) (rest Network, dropped [][2]int32, err error) {
	rest.Shape = n.Shape
	if rest.Out, dropped, err = rowsWithout(ctx, n.Out, drop); err == nil && n.In != nil {
		rest.In, _, err = rowsWithout(ctx, n.In, func(target, source int) bool { return drop(source, target) })
	}
	return rest, slices.DeleteFunc(dropped, func(e [2]int32) bool {
		return n.OneMode() && e[0] == e[1] || n.Shape == graph.Undirected && e[0] > e[1]
	}), err
}

func rowsWithout(ctx context.Context, m *graph.CSR, drop func(row, column int) bool) (*graph.CSR, [][2]int32, error) {
	const chunk = 4096
	n, _ := m.Dims()
	found := make([][][2]int32, n/chunk+1)
	err := parallel.Ranges(ctx, n, chunk, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			columns, _ := m.Row(i)
			for _, j := range columns {
				if drop(i, int(j)) {
					found[lo/chunk] = append(found[lo/chunk], [2]int32{int32(i), j})
				}
			}
		}
		return nil
	})
	dropped, rest := slices.Concat(found...), newRows(m.Width, len(m.Columns))
	for i, left := 0, dropped; i < n; i++ {
		columns, weights := m.Row(i)
		for k, j := range columns {
			if len(left) > 0 && left[0] == [2]int32{int32(i), j} {
				left = left[1:]
			} else {
				rest.add(int(j), graph.Weight(weights, k))
			}
		}
		rest.endRow()
	}
	return rest.CSR, dropped, err
}

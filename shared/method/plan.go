package method

import (
	"math"
	"math/bits"

	"github.com/graphfuse/graphfuse/shared/eigen"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/panel"
	"github.com/graphfuse/graphfuse/shared/shard"
)

const (
	// rowWork is a row's share of the dense work in a step, in sparse entries.
	rowWork = 16
	// leastSingleTol is the tightest tolerance that float32 is tried on.
	leastSingleTol = 5e-6
)

// Estimate returns about how many bytes an embedding needs on one machine.
func Estimate(data *graph.Dataset, settings job.Embedding) int64 {
	t := &task{Embedding: settings.WithDefaults(data.HasAttributes()), data: data}
	return t.plan(t.needsDouble()).Bytes
}

// needsDouble reports whether float32 is not worth a try.
func (t *task) needsDouble() bool {
	const tiny = 512 // vertices, where float64 costs no more
	for _, b := range t.blocks {
		if b.largest != 0 && math.Abs(math.Log10(b.largest)) > 12 {
			return true
		}
	}
	return (t.Tol != 0 && t.Tol < leastSingleTol) || t.data.IDs.Len() <= tiny || t.productsMayVanish() || t.vectors.extreme()
}

// matrices lists the sparse matrices with a row per vertex, and those with other rows.
func matrices(data *graph.Dataset) (byVertex, others []graph.Matrix) {
	for _, g := range data.Graphs {
		byVertex = append(byVertex, g.Out)
		if g.Shape == graph.Directed {
			byVertex = append(byVertex, g.In)
		} else if g.Shape != graph.Undirected {
			others = append(others, g.In)
		}
	}
	for _, f := range data.Features {
		byVertex, others = append(byVertex, f.ByVertex), append(others, f.ByFeature)
	}
	return byVertex, others
}

// workBefore returns the work of the rows before a given one.
func workBefore(all ...graph.Matrix) func(row int) int64 {
	return func(row int) int64 {
		work := rowWork * int64(row)
		for _, m := range all {
			work += m.Start(row)
		}
		return work
	}
}

// blocksFor returns a power of two, which shares out evenly. The square root keeps blocks large as their number grows.
func blocksFor(work int64) int { return min(1024, 1<<bits.Len(uint(math.Sqrt(float64(work)/25e3)))) }

// plan sizes the run. The number of blocks depends on the input alone, so that placement changes no result.
func (t *task) plan(double bool) shard.Plan {
	n, number := int64(t.data.IDs.Len()), int64(4)
	if double {
		number = 8
	}
	byVertex, others := matrices(t.data)
	plan := shard.Plan{Blocks: t.env.Blocks, Double: double}
	if plan.Blocks == 0 {
		work := workBefore(byVertex...)(int(n))
		if t.Method == job.MDS {
			work = max(work, min(n, exactPoints)*min(n, exactPoints))
		}
		plan.Blocks = blocksFor(work)
	}

	panelRows, widest := n*int64(t.panels()), n
	for _, m := range append(byVertex, others...) {
		rows, _ := m.Dims()
		plan.Bytes += 4*graph.Entries(m) + 32*int64(rows)
		if m.Weighted() {
			plan.Bytes += (8 + number%8) * graph.Entries(m)
		}
		widest = max(widest, int64(rows))
	}
	for _, m := range others {
		rows, _ := m.Dims()
		panelRows += int64(rows * (3 + panel.Count(t.mostDims())))
	}
	for _, table := range t.data.Tables {
		panelRows += n * int64(panel.Count(len(table.Numbers)))
		plan.Bytes += n * int64(len(table.Categories)) * 8
	}
	plan.Bytes += panelRows * panel.Width * number
	plan.MirrorBytes = 2 * widest * panel.Width * number
	return plan
}

// mostDims returns the most columns that one solve may keep.
func (t *task) mostDims() int {
	if t.Dim > 0 {
		return int(t.Dim)
	}
	return screeLength(t.data.IDs.Len())
}

// panels returns the most panels over the vertices that the method holds at once.
func (t *task) panels() int {
	graphs, kept := len(t.data.Graphs), panel.Count(t.mostDims())
	solver := min(eigen.BasisPanels(t.mostDims()), panel.Count(graphs*t.data.IDs.Len())+kept+4) + 2
	switch t.Method {
	case job.Omnibus:
		return graphs * solver
	case job.Separate, job.Aligned, job.MASE, job.MDS:
		return solver + kept*(graphs+len(t.data.Tables)+len(t.data.Features)+1)
	case job.Centroid:
		if t.data.HasAttributes() {
			return solver + panel.Count(t.randomDims())
		}
		return panel.Count(t.randomDims()) + 4
	}
	if t.Views || t.SaveBasis {
		return max(solver, kept*(2*graphs+1)+2)
	}
	return solver
}

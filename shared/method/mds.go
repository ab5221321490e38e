package method

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/eigen"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/kernel"
	"github.com/graphfuse/graphfuse/shared/machine"
	"github.com/graphfuse/graphfuse/shared/operator"
	"github.com/graphfuse/graphfuse/shared/panel"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/progress"
)

const (
	// exactPoints is the most points, vertices times graphs, that are scaled exactly.
	exactPoints    = 4000
	leastLandmarks = 128
)

// point is a vertex in one of the graphs. Source is its place among the vertices searched from.
type point struct{ graph, vertex, source int }

// mds is classical scaling of the matrix whose block (i, j) is (Dᵢ + Dⱼ) / 2.
func (r *run) mds() error {
	graphs, _ := r.inputs()
	n := r.data.IDs.Len()
	var views []panel.Tall
	var err error
	if n*len(graphs) <= exactPoints {
		views, err = r.exactMDS(graphs)
	} else {
		views, err = r.landmarkMDS(graphs)
	}
	if err != nil {
		return err
	}
	return r.withViews(graphs, views)
}

// squaredDistances searches every graph from the sources. The result gives the squared distance from a point to a vertex in a graph.
func squaredDistances[T kernel.Float](r *run, graphs []*input, sources []int) (func(from point, graph, vertex int) float64, error) {
	distances := make([][][]T, len(graphs))
	for i, in := range graphs {
		var err error
		if distances[i], err = measure[T](r, in, sources); err != nil {
			return nil, err
		}
		progress.Report(r.ctx, progress.Solve, 0.9*float64(i+1)/float64(len(graphs)))
	}
	return func(from point, graph, vertex int) float64 {
		mean := (float64(distances[from.graph][from.source][vertex]) + float64(distances[graph][from.source][vertex])) / 2
		return mean * mean
	}, nil
}

func (r *run) exactMDS(graphs []*input) ([]panel.Tall, error) {
	n := r.data.IDs.Len()
	var points []point
	sources := make([]int, n)
	for p := range n * len(graphs) {
		points, sources[p%n] = append(points, point{p / n, p % n, p % n}), p%n
	}
	squared, err := squaredDistances[float64](r, graphs, sources)
	if err != nil {
		return nil, err
	}
	d, _, err := r.classicalScaling(points, squared)
	if err != nil {
		return nil, err
	}
	r.report(d)
	x, views := d.scaled(0.5).Gather(), make([]panel.Tall, len(graphs))
	for i := range views {
		views[i] = r.vertices.LoadTall(d.Vectors.Columns, func(v, c int) float64 { return x.At(i*n+v, c) })
	}
	return views, nil
}

// classicalScaling finds the largest positive eigenvalues of −½·J·(D∘D)·J over the points. It also returns the means of D∘D's rows.
func (r *run) classicalScaling(points []point, squared func(from point, graph, vertex int) float64) (*decomposition, []float64, error) {
	count := len(points)
	b := &graph.CSR{Width: count, Offsets: make([]int64, count+1), Columns: make([]int32, count*count), Weights: make([]float64, count*count)}
	means := make([]float64, count)
	err := parallel.For(r.ctx, count, func(_, p int) error {
		for q, to := range points {
			b.Columns[p*count+q], b.Weights[p*count+q] = int32(q), squared(points[p], to.graph, to.vertex)
		}
		b.Offsets[p+1], means[p] = int64((p+1)*count), meanOf(b.Weights[p*count:][:count])
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	key := keyOf(r.data.IDs)
	w := wide{kind: eigen.Positive, rank: count, scale: meanOf(means)}
	w.space = r.session.NewSpace(count, workBefore(b), func(p int) uint64 { return key(points[p].vertex) + kernel.Mix(uint64(points[p].graph)) })
	if w.scale > 0 {
		for p, row := range slices.Collect(slices.Chunk(b.Weights, count)) {
			for q := range row {
				row[q] = (means[p] + means[q] - row[q] - w.scale) / (2 * w.scale)
			}
		}
		side := operator.Side{Space: w.space, Entries: w.space.LoadMatrix(b)}
		w.maps = []operator.Map{&operator.Sparse{Left: side, Right: side, Stored: graph.Entries(b)}}
	}
	r.expectedSolves, r.solves = 10, 9 // the searches were most of the work
	d, err := r.decompose(w, int(r.Dim), 0)
	return d, means, err
}

// landmarkMDS scales a sample of the points exactly, and places every point by
// its squared distances δ to them: −½·(δ − their mean)ᵀ·U·Λ^−½ (de Silva and Tenenbaum).
func (r *run) landmarkMDS(graphs []*input) ([]panel.Tall, error) {
	n, sources := r.data.IDs.Len(), r.landmarks(len(graphs))
	if need := 4 * int64(n) * int64(len(sources)*len(graphs)); need > machine.Memory() {
		return nil, job.Errorf(job.InsufficientMemory, "mds needs about %s for its distances to %d landmarks, and %s is available: lower --dim, or use --method omnibus",
			machine.Size(need), len(sources), machine.Size(machine.Memory()))
	}
	// Each landmark stands in two graphs, so the work grows only linearly with their number.
	var points []point
	for l, vertex := range sources {
		for copied := range min(2, len(graphs)) {
			points = append(points, point{(2*l + copied) % len(graphs), vertex, l})
		}
	}
	squared, err := squaredDistances[float32](r, graphs, sources)
	if err != nil {
		return nil, err
	}
	d, means, err := r.classicalScaling(points, squared)
	if err != nil {
		return nil, err
	}
	inverse, views := d.scaled(-0.5).Gather(), make([]panel.Tall, len(graphs))
	for i := range views {
		views[i] = r.triangulate(inverse, func(vertex, p int) float64 { return (means[p] - squared(points[p], i, vertex)) / 2 })
	}
	r.report(d)
	r.centreViews(views)
	for _, values := range [][]float64{r.out.Values, r.out.Scree} {
		for c := range values {
			values[c] *= float64(n*len(graphs)) / float64(len(points))
		}
	}
	return views, nil
}

// landmarks picks vertices at random, by their ids and the seed alone.
func (r *run) landmarks(graphs int) []int {
	key, n := keyOf(r.data.IDs), r.data.IDs.Len()
	order, draws := make([]int, n), make([]uint64, n)
	for v := range order {
		order[v], draws[v] = v, kernel.Mix(key(v)+kernel.Mix(uint64(r.Seed)))
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(draws[a], draws[b]) })
	return order[:min(n, exactPoints/2, max(leastLandmarks, 2*r.mostDims(), graphs))]
}

// triangulate returns Δ·inverse, sending Δ to the blocks a panel at a time.
func (r *run) triangulate(inverse *mat.Dense, delta func(vertex, point int) float64) panel.Tall {
	count, dim := inverse.Dims()
	x, w := r.vertices.NewTall(dim), panel.Set
	for lo := 0; lo < count; lo += panel.Width {
		hi := min(count, lo+panel.Width)
		columns := r.vertices.LoadPanels(hi-lo, func(vertex, c int) float64 { return delta(vertex, lo+c) })
		panel.Combine(x.Panels, columns, inverse.Slice(lo, hi, 0, dim), w)
		panel.Free(columns...)
		w = w.Then()
	}
	return x
}

// centreViews moves the mean of all the points to the origin, where exact scaling has it.
func (r *run) centreViews(views []panel.Tall) {
	ones, mean := r.vertices.LoadPanels(1, func(_, _ int) float64 { return 1 }), average(views)
	totals := panel.Gram(ones, mean.Panels...)
	for _, view := range views {
		panel.Combine(view.Panels, ones, totals, panel.Add(-1/float64(r.data.IDs.Len())))
	}
	panel.Free(append(ones, mean.Panels...)...)
}

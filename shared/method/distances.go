package method

import (
	"context"
	"math"
	"slices"

	"github.com/graphfuse/graphfuse/shared/batch"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/kernel"
	"github.com/graphfuse/graphfuse/shared/path"
	"github.com/graphfuse/graphfuse/shared/raw"
)

// searches asks for the dissimilarities of all Vertices from each of Sources.
type searches struct {
	Arcs     []*graph.CSR // for Dice, the vertices' sets and their transpose
	Dice     bool
	Vertices int
	Sources  []int
	PerItem  int
}

var search = batch.Define("distances", func(ctx context.Context, in *searches, item int) (distances raw.Slice[float64], _ error) {
	paths := path.NewSearch(in.Arcs...)
	for _, source := range in.Sources[item*in.PerItem : min(len(in.Sources), (item+1)*in.PerItem)] {
		if in.Dice {
			dice(paths.Distance, in.Arcs[0], in.Arcs[1], source)
		} else {
			paths.From(source)
		}
		distances = append(distances, paths.Distance[:in.Vertices]...)
	}
	return distances, ctx.Err()
})

// dice sets each distance to 1 − 2·|shared| / (sum of sizes), between a vertex's set and the source's.
func dice(distances []float64, sets, holders *graph.CSR, source int) {
	clear(distances)
	own, _ := sets.Row(source)
	for _, member := range own {
		others, _ := holders.Row(int(member))
		for _, v := range others {
			distances[v]++
		}
	}
	for v, shared := range distances {
		distances[v] = 1 - 2*shared/float64(max(1, int64(len(own))+sets.Start(v+1)-sets.Start(v)))
	}
	distances[source] = 0
}

// arcs returns what a graph's searches follow.
func (r *run) arcs(g *graph.Graph) ([]*graph.CSR, error) {
	n, columns := g.Out.Dims()
	oneMode := g.Shape == graph.Undirected || g.Shape == graph.Directed
	isDice := r.Dissimilarity == "dice"
	if oneMode != isDice {
		sides := []graph.Matrix{g.Out, g.In}
		if g.Shape == graph.Undirected {
			sides = sides[:1]
		}
		return wholes(sides)
	}
	// Dice takes closed neighbourhoods; a path between two modes takes both as vertices.
	var both entries
	shift := int32(n)
	if isDice {
		shift, columns = 0, 0
		for v := range int32(n) {
			both.add(v, v, 1)
		}
	}
	err := eachEntry(r.ctx, g.Out, func(row, column int32, weight float64) {
		both.add(row, column+shift, weight)
		both.add(column+shift, row, weight)
	})
	if isDice || !g.Out.Weighted() {
		both.weights = nil
	}
	m := graph.FromEntries(n+columns, n+columns, both.rows, both.columns, both.weights)
	if isDice {
		return []*graph.CSR{m, m}, err
	}
	return []*graph.CSR{m}, err
}

func wholes(matrices []graph.Matrix) (all []*graph.CSR, err error) {
	all = make([]*graph.CSR, len(matrices))
	for i := 0; i < len(all) && err == nil; i++ {
		all[i], err = graph.Whole(matrices[i])
	}
	return all, err
}

// measure returns a graph's dissimilarities, a row for each source, scaled and weighted.
// Unreachable pairs get 1.5 times the largest finite one.
func measure[T kernel.Float](r *run, in *input, sources []int) ([][]T, error) {
	arcs, err := r.arcs(in.graph)
	if err != nil {
		return nil, err
	}
	n := r.data.IDs.Len()
	request := &searches{Arcs: arcs, Dice: r.Dissimilarity == "dice", Vertices: n, Sources: sources, PerItem: max(1, (1<<18)/n)}
	rows, unit := make([][]T, len(sources)), 1.0
	if !request.Dice && in.out.largest > 0 {
		unit = 1 / in.out.largest // the shortest edge, so that lengths fit a float32
	}
	err = search.Map(r.ctx, request, (len(sources)+request.PerItem-1)/request.PerItem, func(item int, distances raw.Slice[float64]) error {
		for k, row := range slices.Collect(slices.Chunk(distances, n)) {
			stored := make([]T, n)
			for v, distance := range row {
				stored[v] = T(distance / unit)
			}
			rows[item*request.PerItem+k] = stored
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if meanSquare := reachAll(rows); r.Scale != job.ScaleNone && meanSquare > 0 {
		unit = 1 / math.Sqrt(meanSquare)
	}
	for _, row := range rows {
		for v := range row {
			row[v] *= T(unit * in.block.weight)
		}
	}
	return rows, nil
}

// reachAll replaces the infinite distances, and returns the mean square of all.
func reachAll[T kernel.Float](rows [][]T) (meanSquare float64) {
	infinite, largest := T(math.Inf(1)), T(0)
	for _, row := range rows {
		for _, distance := range row {
			if distance > largest && distance != infinite {
				largest = distance
			}
		}
	}
	for _, row := range rows {
		for v := range row {
			if row[v] == infinite {
				row[v] = 1.5 * largest
			}
			meanSquare += float64(row[v]) * float64(row[v])
		}
	}
	return meanSquare / float64(len(rows)*len(rows[0]))
}

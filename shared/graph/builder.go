package graph

import (
	"context"
	"math"
	"slices"

	"github.com/graphfuse/graphfuse/shared/parallel"
)

// Builder makes the sorted rows of one or more graphs of one shape from edges
// in any order. Repeats of an ordered pair add up when Weighted and count once
// otherwise. Entries that come to zero are dropped, and a loop is stored once.
// The result depends only on the order of the edges.
type Builder struct {
	Space    *Space
	Shape    Shape
	Weighted bool
	// Mirrored lets an undirected series list its pairs both ways: if all such
	// pairs have one weight both ways, each counts once. Else both ways add up.
	Mirrored bool

	outOnly bool
	series  []int // of each graph
	bands   []band
}

// Edges is a batch of edges. Graph and Weight may be nil, for graph 0 and weight 1.
type Edges struct {
	Graph, Source, Target []int32
	Weight                []float64
}

// Built is a finished graph, with what merging did to it.
type Built struct {
	Graph
	Edges    int64
	Repeats  int64 // listings of an ordered pair after its first
	BothWays int64 // undirected pairs listed both ways
	Summed   bool  // whether the two ways were added up
}

// NewGraph adds a graph to a series, and returns its number. There may be 2¹⁹ graphs.
func (b *Builder) NewGraph(series int) int32 {
	b.series = append(b.series, series)
	return int32(len(b.series) - 1)
}

// Add takes a batch of edges, and keeps no reference to it.
func (b *Builder) Add(e Edges) error {
	if err := b.deal(e, 0); err != nil || b.outOnly {
		return err
	}
	e.Source, e.Target = e.Target, e.Source
	if b.Shape == Undirected {
		return b.deal(e, flag)
	}
	return b.deal(e, 1<<matrixShift) // graph g's matrix is number 2g, and its transpose 2g+1
}

// deal appends each edge to its source's band, with the bits of mark set.
func (b *Builder) deal(e Edges, mark uint64) error {
	for len(e.Source) > 0 {
		var k int
		if b.Weighted {
			k = dealWhileRoom[[2]uint64](b.bands, e, mark)
		} else {
			k = dealWhileRoom[[1]uint64](b.bands, e, mark)
		}
		if e = e.from(k); len(e.Source) == 0 {
			break
		}
		full := int(e.Source[0]) >> bandBits
		for len(b.bands) <= full {
			b.bands = append(b.bands, band{base: len(b.bands) << bandBits})
		}
		if err := b.bands[full].extend(b.Space); err != nil {
			return err
		}
	}
	return nil
}

// dealWhileRoom deals edges until a band is full or missing, and returns how
// many. It makes no call, so that its variables stay in registers.
func dealWhileRoom[E entry](bands []band, e Edges, mark uint64) int {
	var shape E
	targets, graphs, weights := e.Target[:len(e.Source)], e.Graph, e.Weight
	for k, row := range e.Source {
		if row == targets[k] && mark == flag {
			continue
		}
		word := mark | uint64(row&(bandRows-1))<<rowShift | uint64(targets[k])<<1
		if k < len(graphs) {
			word |= uint64(graphs[k]) << (matrixShift + 1)
		}
		i := uint(row) >> bandBits
		if i >= uint(len(bands)) || len(bands[i].tail) == cap(bands[i].tail) {
			return k
		}
		tail := &bands[i].tail
		n := len(*tail)
		*tail = (*tail)[:n+len(shape)]
		if (*tail)[n] = word; len(shape) > 1 {
			(*tail)[n+1] = math.Float64bits(Weight(weights, k))
		}
	}
	return len(e.Source)
}

func (e Edges) from(k int) Edges {
	return Edges{e.Graph[min(k, len(e.Graph)):], e.Source[k:], e.Target[k:], e.Weight[min(k, len(e.Weight)):]}
}

func (b *Builder) stride() int {
	if b.Weighted {
		return 2
	}
	return 1
}

// Build returns the graphs, without names, and empties the builder.
func (b *Builder) Build(ctx context.Context, rows, columns int) ([]Built, error) {
	benches := make([]workbench, parallel.Threads(ctx))
	bands, err := b.merge(ctx, benches)
	if err != nil {
		return nil, err
	}
	matrices := b.layOut(bands, rows, columns)
	err = parallel.For(ctx, len(bands), func(thread, i int) error {
		defer b.Space.giveBack(bands[i].pages)
		return b.emit(&bands[i], matrices, &benches[thread])
	})
	if err != nil {
		return nil, err
	}
	built := make([]Built, len(b.series))
	return built, parallel.For(ctx, len(built), func(_, g int) error {
		built[g] = b.finish(&matrices[2*g], &matrices[2*g+1])
		return nil
	})
}

// merge returns the bands that hold entries, merged and in row order.
func (b *Builder) merge(ctx context.Context, benches []workbench) ([]band, error) {
	parts := make([][]band, len(b.bands))
	err := parallel.For(ctx, len(parts), func(_, i int) (err error) {
		parts[i], err = b.bands[i].split(b.Space, b.stride(), bandBits)
		return err
	})
	if err != nil {
		return nil, err
	}
	b.bands = nil
	bands := slices.Concat(parts...)
	return bands, parallel.For(ctx, len(bands), func(thread, i int) error {
		if b.Weighted {
			return mergeBand[[2]uint64](&bands[i], b.Space, &benches[thread])
		}
		return mergeBand[[1]uint64](&bands[i], b.Space, &benches[thread])
	})
}

// layOut gives each run its place, and each matrix its memory.
func (b *Builder) layOut(bands []band, rows, columns int) []draft {
	matrices := make([]draft, 2*len(b.series))
	unequal := map[int]bool{}
	for _, band := range bands {
		for i := range band.runs {
			r := &band.runs[i]
			r.at = matrices[r.matrix].entries
			matrices[r.matrix].add(r.census)
			if r.unequal {
				unequal[b.series[r.matrix/2]] = true
			}
		}
	}
	for i := range matrices {
		m := &matrices[i]
		m.summed = b.Weighted && m.bothWays > 0 && (!b.Mirrored || unequal[b.series[i/2]])
		m.weighted = m.weighted || m.summed
		if i%2 == 0 {
			m.allocate(b.Space, rows, columns)
		} else if b.Shape != Undirected && !b.outOnly {
			m.allocate(b.Space, columns, rows)
		}
	}
	return matrices
}

// emit copies a merged band into its matrices.
func (b *Builder) emit(from *band, matrices []draft, w *workbench) (err error) {
	if w.words, err = from.load(b.Space, w.words); err != nil {
		return err
	}
	start := 0
	for _, r := range from.runs {
		if err := matrices[r.matrix].fill(w.words[start:r.end], b.stride(), from.base, r.at, w); err != nil {
			return err
		}
		start = r.end
	}
	return nil
}

func (b *Builder) finish(out, in *draft) Built {
	g := Built{Edges: out.entries, Repeats: out.repeats, BothWays: out.bothWays / 2, Summed: out.summed}
	g.Shape, g.Out = b.Shape, out.finish()
	if b.Shape == Undirected {
		g.In, g.Edges = g.Out, (out.entries+out.loops)/2
	} else if !b.outOnly {
		g.In = in.finish()
	}
	return g
}

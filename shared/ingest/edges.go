package ingest

import (
	"context"
	"math"

	"github.com/graphfuse/graphfuse/shared/format/cell"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/machine"
)

// The limits on what one file becomes.
const (
	maxLayers = 1000
	maxGraphs = 10_000
	maxWeight = 1e100 // so that sums of squares stay finite
)

// edgeReader streams a table of edges into a builder.
type edgeReader struct {
	roles
	table    *rows.Table
	reading  job.Reading
	calendar *calendar
	habits   cell.Habits
	builder  graph.Builder
	// The ids of the sources and of the targets, which are one unless there are two modes.
	sources, targets *graph.IDs
	words            *wordCounter
	maxRows          int64 // that memory holds

	origin   graph.Origin
	evidence cell.Evidence
	layers   graph.IDs
	parts    []part // one for each of the builder's graphs
	first    map[partKey]int32
}

// A part is one graph of a file: a weight column, in a layer and a window.
type part struct {
	partKey
	weight int // among the roles' weights
	rows   int64
	where  string // its first row
	graph.Cleaning
	built graph.Built
}

type partKey struct {
	layer  int32
	window int64
}

// edgeBatch is what a thread makes of a batch. Each list has an item for each kept row.
type edgeBatch struct {
	kept                     []int32 // the rows within the windows
	sources, targets, layers graph.Names
	lone                     []int // the items without a target
	windows                  []int64
	weights                  [][]float64
	words                    wordBatch
	evidence                 cell.Evidence

	graphs []int32
	ends   [2][]int32
	edges  graph.Edges
}

// stream reads the table to its end, and builds its graphs.
func (r *reader) stream(ctx context.Context, e *edgeReader) error {
	t := e.table
	e.origin, e.first, e.calendar = originOf(t), map[partKey]int32{}, r.calendar
	e.origin.Used = e.describe(t)
	e.builder.Space, e.builder.Mirrored, e.builder.Weighted = r.space, true, e.weights[0] != unweighted
	if e.maxRows = math.MaxInt64; !r.spills {
		e.maxRows = machine.Memory() / int64(len(e.weights)*edgeBytes(e.builder.Weighted))
	}
	e.reading = cell.For(t, e.reading)
	var known bool
	if e.habits, known = r.habits[t.File]; !known {
		e.habits = e.glance()
	}
	declare(e.sources, t.Vertices)
	declare(e.targets, t.Columns)
	if e.layer == none && !e.windowed() {
		e.addParts(partKey{}, t.File)
	}
	if err := rows.Scan(ctx, t, e.parse, e.commit); err != nil {
		return err
	}
	if err := r.settle(t, e.reading, e.evidence, e.habits); err != nil {
		return err
	}
	r.noteReading(t, e.origin)
	if err := r.checkMemory(t.File, counted(len(e.parts), "graph"), len(e.parts)*offsetBytes(e.builder.Shape)); err != nil {
		return err
	}
	built, err := e.builder.Build(ctx, e.sources.Len(), e.targets.Len())
	for i := range built {
		p := &e.parts[i]
		p.built, p.Repeats, p.BothWays = built[i], built[i].Repeats, built[i].BothWays
	}
	return err
}

func (e *edgeReader) windowed() bool { return e.time != none && e.calendar.splits() }

// edgeBytes is what an edge takes in memory until it is sorted: two entries in bands, and two in rows.
func edgeBytes(weighted bool) int {
	if weighted {
		return 2 * (16 + 12)
	}
	return 2 * (8 + 4)
}

// offsetBytes is what a graph takes for each vertex, even without edges.
func offsetBytes(shape graph.Shape) int {
	if shape == graph.Undirected {
		return 8
	}
	return 16
}

func declare(ids *graph.IDs, labels rows.Labels) {
	var name []byte
	for i := range labels.Count {
		name = labels.Append(name[:0], i)
		ids.Add(name)
	}
}

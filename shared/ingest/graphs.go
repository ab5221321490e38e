package ingest

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/graphfuse/graphfuse/shared/format"
	"github.com/graphfuse/graphfuse/shared/format/layout"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
)

// A series is one graph, or one for each window.
type series struct {
	name       string
	windowed   bool
	shape      graph.Shape
	parts      map[int64]*part // by window
	origin     graph.Origin
	hyperedges int
}

// graphReading returns the settings of a graph input.
func (r *reader) graphReading(in job.Input) job.Reading {
	shared := r.job.Reading
	if r.job.Kind == job.Predict || r.job.Kind == job.Tune {
		shared.Target = r.job.EdgeTarget
	}
	reading := in.Or(shared)
	reading.TwoMode = reading.TwoMode || r.job.Method == job.Correspondence
	return reading
}

func (r *reader) readGraphs(ctx context.Context, in job.Input) error {
	reading := r.graphReading(in)
	t, err := openInput(ctx, r.source, in, reading, format.Edges)
	if err != nil {
		return err
	}
	defer t.Close()
	if t, err = layout.Edges(ctx, t, reading); err != nil {
		return err
	}
	e := &edgeReader{table: t, reading: reading, sources: r.IDs, targets: r.IDs}
	if e.roles, err = r.edgeRoles(t, in.Reading, reading); err != nil {
		return err
	}
	if e.time != none && !r.calendar.splits() && !r.calendar.bounded() {
		return job.Errorf(job.InvalidJob, "--time needs --window, such as 7d, 1M, 1y or a number, or else --from or --until")
	}
	if err := r.setShape(e, stem(in)); err != nil {
		return err
	}
	if e.text != none {
		e.words = newWordCounter(r.space)
	}
	columns := e.targets.Len()
	if err := r.stream(ctx, e); err != nil {
		return err
	}
	if err := cmp.Or(e.checkFirstRow(), r.checkSpareColumns(e)); err != nil {
		return err
	}
	if err := r.keepParts(ctx, e, stem(in), e.targets.Len()-columns); err != nil {
		return err
	}
	r.noteEdges(e)
	if e.words != nil {
		return r.keepWords(ctx, e, stem(in))
	}
	return nil
}

// setShape takes the direction and the modes from the file, or else from the settings.
func (r *reader) setShape(e *edgeReader, name string) error {
	t := e.table
	switch {
	case t.Layout == job.LayoutHyperedges:
		e.builder.Shape = graph.Hypergraph
	case t.TwoMode || e.reading.TwoMode:
		e.builder.Shape = graph.TwoMode
	case t.Direction >= rows.Directed || t.Direction == rows.Unstated && e.reading.Directed:
		e.builder.Shape = graph.Directed
		return nil
	default:
		if e.reading.Directed {
			r.notef(t.File, "the file declares its edges undirected, so --directed does not apply to it")
		}
		return nil
	}
	if r.Columns == nil {
		r.Columns = &graph.IDs{}
	}
	e.targets = r.Columns
	switch {
	case t.Layout == job.LayoutHyperedges && len(r.job.Graphs) > 1:
		return t.Rewrite(prefixTargets(r.unique(name + "/")))
	case t.TwoMode:
	case t.Listed:
		t.Vertices.Count = 0
	case t.Direction == rows.Undirected: // the two modes are the rows and columns of its adjacency matrix
		t.Columns = t.Vertices
		return t.Rewrite(mirrorAll)
	case t.Columns.Count == 0:
		t.Columns = t.Vertices
	}
	return nil
}

func mirrorAll(b *rows.Batch) error {
	b.Mirror(func(int) bool { return true })
	return nil
}

// prefixTargets keeps one file's hyperedges apart from another's.
func prefixTargets(prefix string) func(*rows.Batch) error {
	return func(b *rows.Batch) error {
		for i, row := range b.Rows {
			lo := len(b.Text)
			b.Text = append(append(b.Text, prefix...), b.Cell(i, 1)...)
			b.Cells[row.First+1] = rows.Span{Lo: uint32(lo), Hi: uint32(len(b.Text))}
		}
		return nil
	}
}

// keepParts groups a file's graphs into series: by layer in sorted order, then by weight.
func (r *reader) keepParts(ctx context.Context, e *edgeReader, file string, newColumns int) error {
	layers := []string{""}
	if e.layer != none {
		layers = names(&e.layers)
	}
	made := make([]*series, len(layers)*len(e.weights))
	for _, layer := range sortedOrder(layers) {
		for w, column := range e.weights {
			s := &series{windowed: e.windowed(), shape: e.builder.Shape, parts: map[int64]*part{}, origin: e.origin, hyperedges: newColumns}
			if s.name = layers[layer]; len(e.weights) > 1 {
				s.name = join(s.name, weightName(e.table, column))
			}
			if s.name == "" || len(r.job.Graphs) > 1 {
				s.name = join(file, s.name)
			}
			s.name, made[layer*len(e.weights)+w] = r.unique(s.name), s
			r.series = append(r.series, s)
		}
	}
	for i := range e.parts {
		p := &e.parts[i]
		made[int(p.layer)*len(e.weights)+p.weight].parts[p.window] = p
		if p.built.Shape == graph.Directed && e.table.Direction == rows.IfAsymmetric && !e.reading.Directed {
			if err := p.built.FoldSymmetric(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func names(ids *graph.IDs) []string {
	list := make([]string, ids.Len())
	for i := range list {
		list[i] = ids.At(i)
	}
	return list
}

// sortedOrder returns the places of names in sorted order, with numbers first and by value.
func sortedOrder(names []string) []int {
	order, values := make([]int, len(names)), make([]float64, len(names))
	for i, name := range names {
		value, err := strconv.ParseFloat(name, 64)
		if order[i], values[i] = i, value; err != nil {
			values[i] = maxWeight
		}
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(values[a], values[b]), cmp.Compare(names[a], names[b]))
	})
	return order
}

func join(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + "/" + inner
}

// unique returns name, with a number if another block has it.
func (r *reader) unique(name string) string {
	free := name
	for n := 2; r.taken[free]; n++ {
		free = name + "-" + strconv.Itoa(n)
	}
	r.taken[free] = true
	return free
}

// noteEdges tells the user which rows did not become edges of their own.
func (r *reader) noteEdges(e *edgeReader) {
	var (
		all    graph.Cleaning
		summed int64
		file   = e.table.File
	)
	for _, p := range e.parts {
		all.Loops, all.Zeros, all.Repeats, all.BothWays = all.Loops+p.Loops, all.Zeros+p.Zeros, all.Repeats+p.Repeats, all.BothWays+p.BothWays
		if p.built.Summed {
			summed += p.BothWays
		}
	}
	repeats := "merged %s; --weight count counts them"
	if e.builder.Weighted {
		repeats = "added up %s"
	}
	repeated := "repeated row"
	if e.builder.Shape == graph.Hypergraph {
		repeated = "repeated member"
	}
	for _, note := range []struct {
		count         int64
		format, thing string
	}{
		{all.Loops, "dropped %s; --loops keeps them", "loop"},
		{all.Zeros, "dropped %s", "zero weight"},
		{all.Repeats, repeats, repeated},
		{all.BothWays - summed, "counted once %s listed both ways", "pair"},
		{summed, "added up both ways of %s; --directed keeps them apart", "pair"},
	} {
		if note.count > 0 {
			r.notef(file, note.format, counted(note.count, note.thing))
		}
	}
	if e.origin.Rows == 0 {
		r.notef(file, "it has no edges")
	}
	kind := layout.Named(e.table.Names, "type")
	if e.builder.Shape == graph.Undirected && kind != none && len(e.table.Head.Rows) > 0 && layout.Fold(string(e.table.Head.Cell(0, kind))) == "directed" {
		r.notef(file, "read as undirected, though its column %s says otherwise; pass --directed to keep the directions", rows.Quote(e.table.Names[kind]))
	}
}

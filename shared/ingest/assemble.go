package ingest

import (
	"cmp"

	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
)

// assembleGraphs gives every graph its final shape and name, now that all ids and windows are known.
func (r *reader) assembleGraphs() error {
	r.Description.Vertices, r.Description.Graphs = r.IDs.Len(), []graph.GraphSummary{}
	if r.Columns != nil {
		r.Description.Columns = r.Columns.Len()
	}
	if r.IDs.Len() == 0 {
		return r.nothingRead()
	}
	count, bytes := 0, 0
	for _, s := range r.series {
		count, bytes = count+len(s.parts), bytes+len(s.parts)*offsetBytes(s.shape)
	}
	if err := r.checkMemory("the inputs", counted(count, "graph"), bytes); err != nil {
		return err
	}
	empty := map[graph.Shape]*part{}
	for _, s := range r.series {
		if !s.windowed {
			r.addGraph(s, s.parts[0], s.name)
			continue
		}
		for i, name := range r.Windows {
			p := s.parts[r.span.first+int64(i)]
			if p == nil {
				empty[s.shape] = cmp.Or(empty[s.shape], emptyPart(s.shape))
				p = empty[s.shape]
			}
			if len(r.series) > 1 {
				name = join(s.name, name)
			}
			r.addGraph(s, p, name)
		}
	}
	return nil
}

func (r *reader) nothingRead() error {
	if len(r.series) == 0 && len(r.job.Graphs) == 0 {
		return job.Errorf(job.InvalidJob, "there is nothing to read: give a graph, covariates or features")
	}
	return rows.Errorf(cmp.Or(r.job.Graphs[0].URI, "the graph"), "it has no edges, or none between --from and --until")
}

// emptyPart returns a graph without edges, which all empty windows can share.
func emptyPart(shape graph.Shape) *part {
	p := &part{}
	p.built.Shape, p.built.Out = shape, &graph.CSR{Offsets: []int64{0}}
	if p.built.In = p.built.Out; shape != graph.Undirected {
		p.built.In = &graph.CSR{Offsets: []int64{0}}
	}
	return p
}

func (r *reader) addGraph(s *series, p *part, name string) {
	g, edges := p.built.Graph, p.built.Edges
	if g.Name = name; s.windowed {
		g.Name, g.Series = r.unique(name), s.name
	}
	n, width := r.IDs.Len(), r.IDs.Len()
	twoMode := g.Shape == graph.TwoMode || g.Shape == graph.Hypergraph
	if twoMode {
		width = r.Columns.Len()
	}
	if g.Shape == graph.Hypergraph {
		edges = int64(s.hyperedges)
	}
	graph.Grow(g.Out, n, width)
	graph.Grow(g.In, width, n)
	r.Graphs = append(r.Graphs, g)
	r.Description.Graphs = append(r.Description.Graphs, graph.GraphSummary{
		Name: g.Name, Edges: edges, Directed: g.Shape == graph.Directed, Weighted: g.Out.Weighted(), TwoMode: twoMode,
		Cleaning: p.Cleaning, Origin: s.origin,
	})
}

package ingest

import (
	"context"

	"github.com/graphfuse/graphfuse/shared/format"
	"github.com/graphfuse/graphfuse/shared/format/layout"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
)

// tableReading returns the settings of covariates or features. The shared
// settings that describe the shape of an edge list do not reach them.
func (r *reader) tableReading(in job.Input) job.Reading {
	shared := r.job.Reading
	shared.Layout, shared.Header, shared.Sheet, shared.Weight = "", "", "", nil
	shared.Source, shared.Target, shared.Layer, shared.EdgeText, shared.TwoMode = "", "", "", "", false
	if len(r.job.Graphs) == 0 {
		shared.Header, shared.Sheet = r.job.Header, r.job.Sheet
	}
	return in.Or(shared)
}

func (r *reader) isVertex(id []byte) bool {
	_, ok := r.IDs.Lookup(string(id))
	return ok
}

func (r *reader) readFeatures(ctx context.Context, in job.Input) error {
	reading := r.tableReading(in)
	reading.Time = ""
	t, err := openInput(ctx, r.source, in, reading, format.Edges)
	if err != nil {
		return err
	}
	defer t.Close()
	if t, err = layout.Features(ctx, t, reading, r.isVertex); err != nil {
		return err
	}
	e := &edgeReader{table: t, reading: reading, sources: r.IDs, targets: &graph.IDs{}}
	if e.roles, err = featureRoles(t, in.Reading, reading); err != nil {
		return err
	}
	if t.Direction == rows.Undirected && !t.TwoMode {
		if err := t.Rewrite(mirrorAll); err != nil {
			return err
		}
	}
	e.builder.Shape = graph.TwoMode
	before := r.IDs.Len()
	if err := r.stream(ctx, e); err != nil {
		return err
	}
	built := e.parts[0].built
	if built.Edges == 0 {
		return rows.Errorf(t.File, "it holds no features: give rows of id,feature or id,feature,value")
	}
	if before > 0 && built.Out.Start(before) == 0 {
		return r.sharesNoID(t, r.IDs.At(min(before, r.IDs.Len()-1)), "")
	}
	r.noteNewVertices(t, before)
	if built.Repeats > 0 {
		r.notef(t.File, "added up %s", counted(built.Repeats, "repeated row"))
	}
	e.origin.Used = nil
	r.keepFeatures(stem(in), e.targets, built, e.origin)
	return nil
}

// featureRoles finds the columns of id, feature and value. Without values, rows are counted.
func featureRoles(t *rows.Table, own, reading job.Reading) (c roles, err error) {
	c = plainRoles()
	if !t.Network {
		if c.source, err = namedKey(t, own, reading); err != nil {
			return c, err
		}
		if c.target = layout.Named(t.Names, layout.FeatureNames...); own.Target != "" {
			if c.target, err = needColumn(t, "target", string(own.Target)); err != nil {
				return c, err
			}
		}
	}
	if err := c.findEnds(t); err != nil {
		return c, err
	}
	value := layout.Named(t.Names, layout.WeightNames...)
	for column := 0; column < t.Width && value == none; column++ {
		if !c.uses(column) && (column > 0 || t.Names == nil || !layout.Index(t.Names[0])) && layout.KindOf(t, column) == layout.Number {
			value = column
		}
	}
	switch {
	case len(own.Weight) > 0 && own.Weight[0] == job.WeightNone:
		value = unweighted
	case len(own.Weight) > 0:
		value, err = needColumn(t, "weight", own.Weight[0])
	case value == none:
		value = rowCount
	}
	c.weights = []int{value}
	return c, err
}

func (r *reader) keepFeatures(name string, features *graph.IDs, built graph.Built, origin graph.Origin) {
	name = r.unique(name)
	r.Features = append(r.Features, graph.Features{Name: name, Names: features, ByVertex: built.Out, ByFeature: built.In})
	r.Description.Features = append(r.Description.Features, graph.FeaturesSummary{Name: name, Features: features.Len(), Entries: built.Edges, Origin: origin})
}

func (r *reader) sharesNoID(t *rows.Table, example, hint string) error {
	return rows.Errorf(t.File, "it shares no id with the graphs: its ids are like %s and theirs like %s; name the column of ids with --id%s",
		rows.Quote(example), rows.Quote(r.IDs.At(0)), hint)
}

func (r *reader) noteNewVertices(t *rows.Table, before int) {
	if added := r.IDs.Len() - before; added > 0 && len(r.series) > 0 {
		r.notef(t.File, "kept %s that no graph has, such as %s, as isolated vertices", counted(added, "id"), rows.Quote(r.IDs.At(before)))
	}
}

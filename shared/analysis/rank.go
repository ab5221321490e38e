package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/analysis/edges"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/result"
)

func (s *study) rank(ctx context.Context) error {
	network, err := s.pooledGraph()
	if err != nil {
		return err
	}
	square, ids := network.Square(), s.bothModes(network)
	if err := s.findRoute(square, ids); err != nil {
		return err
	}
	groups, err := s.group(progress.Part(ctx, 0, 0.4))
	if err != nil {
		return err
	}
	central, err := s.centralities(progress.Part(ctx, 0.4, 0.6), network)
	if err != nil {
		return err
	}
	sources := shuffled(idKeys(ids, s.job.Seed))
	sources = sources[:min(len(sources), cmp.Or(s.job.Searches, searchCount(square)))]
	between, busiest, err := betweenness(progress.Part(ctx, 0.6, 1), square, sources, s.job.Top)
	if err != nil {
		return err
	}
	s.findings.Searches = len(sources)
	n, bridges := s.data.IDs.Len(), bridging(network, groups)
	columns := []result.Column{{Name: "id", Text: s.data.IDs.At}, numbers("centrality", central.overall), numbers("bridging", bridges), numbers("betweenness", between)}
	s.say("Most central: %s.", highest(ids, central.overall))
	if network.Shape == graph.Directed {
		columns = append(columns, numbers("source", central.source), numbers("sink", central.sink))
		s.say("Sources: %s. Sinks: %s.", highest(ids, central.source), highest(ids, central.sink))
	}
	s.table("vertices", n, append(columns, groups.column())...)
	s.table("edges", len(busiest), pairColumns(busiest, ids, ids, "betweenness")...)
	if len(groups.sizes) > 1 {
		s.say("Bridges between the %d groups: %s.", len(groups.sizes), highest(ids, bridges))
	}
	s.say("Choke points: %s.", highest(ids, between[:n]))
	s.say("Edges that carry most paths: %s.", firstFew(len(busiest), func(i int) string { return pairName(busiest[i], network.Shape, ids, ids) }))
	if len(sources) < ids.Len() {
		s.note("betweenness is estimated from searches at %d of %d vertices; --searches takes more", len(sources), ids.Len())
	}
	return nil
}

// pooledGraph adds up the chosen graphs. Those of different series are first brought to a mean weight of 1.
func (s *study) pooledGraph() (edges.Network, error) {
	chosen, err := s.chosenGraphs()
	if err != nil {
		return edges.Network{}, err
	}
	networks, first, oneSeries := make([]edges.Network, len(chosen)), s.data.Graphs[chosen[0]], true
	for k, i := range chosen {
		g := s.data.Graphs[i]
		if networks[k], err = edges.Load(g); err != nil {
			return edges.Network{}, err
		}
		if networks[k].OneMode() != networks[0].OneMode() {
			return edges.Network{}, job.Errorf(job.InvalidJob, "%s and %s do not have the same modes: choose one with --graph", first.Name, g.Name)
		}
		oneSeries = oneSeries && (k == 0 || g.Series != "" && g.Series == first.Series)
	}
	for k, network := range networks {
		if !oneSeries && network.Out.Weighted() {
			mean := floats.Norm(network.Out.Weights, 1) / float64(len(network.Out.Weights))
			networks[k] = network.Reweigh(func(_, _ int, weight float64) float64 { return weight / mean })
		}
	}
	return edges.Sum(networks), nil
}

// bothModes returns the vertices of network.Square. A second mode's ids are marked as such.
func (s *study) bothModes(network edges.Network) *graph.IDs {
	if network.OneMode() {
		return s.data.IDs
	}
	ids := new(graph.IDs)
	for v := range s.data.IDs.Len() {
		ids.Add(s.data.IDs.Append(nil, v))
	}
	for v := range s.data.Columns.Len() {
		name := s.data.Columns.Append(nil, v)
		for size := ids.Len(); int(ids.Add(name)) < size; {
			name = append(name, " (column)"...)
		}
	}
	return ids
}

func (s *study) findRoute(network edges.Network, ids *graph.IDs) error {
	if s.job.Path == nil {
		return nil
	}
	start, err := s.vertex("--path", s.job.Path[0])
	end, err2 := s.vertex("--path", s.job.Path[1])
	if err := cmp.Or(err, err2); err != nil {
		return err
	}
	stops, length := route(network, start, end)
	if stops == nil {
		s.say("No route leads from %s to %s.", s.job.Path[0], s.job.Path[1])
		return nil
	}
	for _, v := range stops {
		s.findings.Path = append(s.findings.Path, ids.At(int(v)))
	}
	s.findings.PathLength = &length
	const longestSaid = 30
	s.say("The most efficient route has length %.4g: %s.", length, listed(s.findings.Path, longestSaid))
	return nil
}

// centralities are scaled to a highest value of 1. Source and sink are for a directed graph.
type centralities struct{ overall, source, sink []float64 }

// centralities takes the leading singular vector of the graph itself. The
// job's embedding would not do: degree scaling and covariates change what leads it.
func (s *study) centralities(ctx context.Context, network edges.Network) (c centralities, err error) {
	if network.Out.Weighted() && slices.Min(network.Out.Weights) < 0 {
		network = network.Reweigh(func(_, _ int, weight float64) float64 { return math.Abs(weight) })
	}
	settings := job.Embedding{Dim: 1, Scale: job.ScaleSpectral, Direction: "both", Transform: s.job.Transform, Seed: s.job.Seed, Views: network.Shape == graph.Directed}
	e, err := embed(ctx, s.env, alone(s.data.IDs, s.data.Columns, network, "all"), settings)
	if err != nil {
		return c, err
	}
	c.overall, err = relativeSizes(ctx, e.x)
	for _, view := range e.Views {
		if strings.HasSuffix(view.Name, ":out") && err == nil {
			c.source, err = relativeSizes(ctx, view.Positions)
		} else if err == nil {
			c.sink, err = relativeSizes(ctx, view.Positions)
		}
	}
	return c, err
}

// relativeSizes returns the absolute values of one column over the largest.
func relativeSizes(ctx context.Context, column result.Rows) ([]float64, error) {
	n, _ := column.Dims()
	sizes := make([]float64, n)
	err := column.Read(ctx, 0, n, sizes)
	largest := cmp.Or(floats.Norm(sizes, math.Inf(1)), 1)
	for v, size := range sizes {
		sizes[v] = math.Abs(size) / largest
	}
	return sizes, err
}

// bridging returns the chance that two of a vertex's edges, drawn by weight,
// lead to different groups. A second mode's vertex counts for the group of most of its own edges.
func bridging(network edges.Network, groups grouping) []float64 {
	weights, labels := make([]float64, len(groups.sizes)), groups.labels
	tally := func(m *graph.CSR, v int, labels []int32) {
		others, entries := m.Row(v)
		for k, other := range others {
			weights[labels[other]] += math.Abs(graph.Weight(entries, k))
		}
	}
	if !network.OneMode() {
		labels = make([]int32, network.Out.Width)
		for column := range labels {
			clear(weights)
			tally(network.In, column, groups.labels)
			labels[column] = int32(floats.MaxIdx(weights))
		}
	}
	bridges := make([]float64, len(groups.labels))
	for v := range bridges {
		clear(weights)
		if tally(network.Out, v, labels); network.Shape == graph.Directed {
			tally(network.In, v, labels)
		}
		if total := floats.Sum(weights); total > 0 {
			bridges[v] = max(0, 1-floats.Dot(weights, weights)/(total*total))
		}
	}
	return bridges
}

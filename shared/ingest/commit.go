package ingest

import (
	"slices"

	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/graph"
)

// commit is the part of reading edges that takes one batch at a time, in order.
func (e *edgeReader) commit(s *edgeBatch, b *rows.Batch) error {
	e.origin.Rows += int64(len(b.Rows))
	e.origin.Outside += int64(len(b.Rows) - len(s.kept))
	e.origin.Skipped += b.Skipped
	e.evidence.Merge(s.evidence)
	if max(e.sources.Len(), e.targets.Len())+s.sources.Len() > graph.MaxIDs {
		return rows.Errorf(b.File, "there are more ids than the limit of %d", graph.MaxIDs)
	}
	if e.origin.Rows-e.origin.Outside > e.maxRows {
		return tooLarge(e.table.File, e.origin.Rows)
	}
	e.number(s)
	if err := e.route(s, b); err != nil {
		return err
	}
	for w := range e.weights {
		if err := e.builder.Add(e.clean(s, w)); err != nil {
			return err
		}
	}
	if e.words != nil {
		return e.words.commit(&s.words, s.ends, e.sources == e.targets)
	}
	return nil
}

// number sets the ends of each kept row. A row without a target gets −1.
func (e *edgeReader) number(s *edgeBatch) {
	n := len(s.kept)
	sources, targets := resize(s.ends[0], n), resize(s.ends[1], n)
	if e.sources == e.targets {
		numbers := e.sources.AddAll(&s.sources)
		for k := range sources {
			sources[k], targets[k] = numbers[2*k], numbers[2*k+1]
		}
	} else {
		copy(sources, e.sources.AddAll(&s.sources))
		numbers, lone := e.targets.AddAll(&s.targets), s.lone
		for k := range targets {
			if len(lone) > 0 && lone[0] == k {
				lone = lone[1:]
			} else {
				targets[k], numbers = numbers[0], numbers[1:]
			}
		}
	}
	for _, k := range s.lone {
		targets[k] = none
	}
	s.ends = [2][]int32{sources, targets}
}

// route finds the first graph of each kept row. It finds none if the file is not split.
func (e *edgeReader) route(s *edgeBatch, b *rows.Batch) error {
	s.graphs = s.graphs[:0]
	if e.layer == none && !e.windowed() {
		return nil
	}
	layers := e.layers.AddAll(&s.layers)
	if e.layers.Len() > maxLayers {
		return rows.Errorf(e.table.File, "column %s has more than the limit of %d layers: --layer takes a column of link types", rows.Quote(columnName(e.table, e.layer)), maxLayers)
	}
	previous, first := partKey{layer: none}, int32(0)
	for k, i := range s.kept {
		var key partKey
		if e.layer != none {
			key.layer = layers[k]
		}
		if e.time != none {
			key.window = s.windows[k]
		}
		if key != previous {
			var known bool
			if first, known = e.first[key]; !known {
				first = e.addParts(key, b.Where(int(i)))
			}
			previous = key
		}
		if len(e.parts) > maxGraphs {
			return b.Errorf(int(i), "the file makes more than the limit of %d graphs: choose a longer --window, or bound it with --from and --until", maxGraphs)
		}
		e.parts[first].rows++
		s.graphs = append(s.graphs, first)
	}
	return nil
}

// addParts starts a graph for each weight, and returns the number of the first.
func (e *edgeReader) addParts(key partKey, where string) int32 {
	e.first[key] = int32(len(e.parts))
	for w := range e.weights {
		e.builder.NewGraph(int(key.layer)*len(e.weights) + w)
		e.parts = append(e.parts, part{partKey: key, weight: w, where: where})
	}
	return e.first[key]
}

// clean returns the rows that are edges under weight w, and counts the others.
func (e *edgeReader) clean(s *edgeBatch, w int) graph.Edges {
	all := graph.Edges{Graph: s.graphs, Source: s.ends[0], Target: s.ends[1], Weight: s.weights[w]}
	dropLoops := e.sources == e.targets && !e.reading.Loops
	if w == 0 && len(s.lone) == 0 && !slices.Contains(all.Weight, 0) && (!dropLoops || !hasLoop(all)) {
		return all
	}
	n := len(all.Source)
	graphs, sources, targets, weights := resize(s.edges.Graph, n), resize(s.edges.Source, n), resize(s.edges.Target, n), resize(s.edges.Weight, n)
	n = 0
	for k, source := range all.Source {
		g := int32(w)
		if all.Graph != nil {
			g += all.Graph[k]
		}
		switch target, weight := all.Target[k], graph.Weight(all.Weight, k); {
		case target == none:
		case weight == 0:
			e.parts[g].Zeros++
		case source == target && dropLoops:
			e.parts[g].Loops++
		default:
			graphs[n], sources[n], targets[n], weights[n] = g, source, target, weight
			n++
		}
	}
	s.edges = graph.Edges{Graph: graphs[:n], Source: sources[:n], Target: targets[:n], Weight: weights[:n]}
	return s.edges
}

func hasLoop(e graph.Edges) bool {
	for k, target := range e.Target[:len(e.Source)] {
		if e.Source[k] == target {
			return true
		}
	}
	return false
}

// resize returns n items of any value, in the memory of s if they fit.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

package network

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/graphfuse/graphfuse/shared/format/layout"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/graph"
)

// ids names the nodes: by the chosen attribute if the file has it, else by the
// first of its labels that tells all nodes apart, else by their keys. It also returns that attribute, or −1.
func (d *Document) ids(chosen string) (rows.Labels, int, error) {
	count, names := d.keys.Len(), d.nodes.columnNames()
	candidates := d.labels
	if slices.Contains(names, chosen) {
		candidates = []string{chosen}
	} else if chosen == "id" {
		candidates = nil
	}
	for _, name := range candidates {
		column := slices.Index(names, name)
		if column < 0 {
			continue
		}
		labels := rows.Labels{Count: count, Append: func(text []byte, i int) []byte {
			if label := d.nodes.get(int(d.recordOf[i]), column); len(label) > 0 {
				return append(text, label...)
			}
			return d.keys.Append(text, i)
		}}
		twice := d.repeated(labels)
		if twice == "" {
			return labels, column, nil
		}
		if name == chosen {
			return labels, 0, rows.Errorf(d.file, "two nodes have the %s %s, so it cannot be the --id", chosen, rows.Quote(twice))
		}
		d.notes = append(d.notes, fmt.Sprintf("two nodes have the %s %s, so that is not used as their id", name, rows.Quote(twice)))
	}
	return rows.Labels{Count: count, Append: d.keys.Append}, -1, nil
}

func (d *Document) second(node int) bool { return d.secondMode != nil && d.secondMode(node) }

// repeated returns a label that two nodes of one mode share, or "".
func (d *Document) repeated(labels rows.Labels) string {
	seen := map[bool]*graph.IDs{false: {}, true: {}}
	for i := range labels.Count {
		ids, label := seen[d.second(i)], labels.Append(nil, i)
		if before := ids.Len(); int(ids.Add(label)) < before {
			return string(label)
		}
	}
	return ""
}

// Vertices returns the nodes' attributes, after a column of ids. ID names the attribute to take those from, or is "".
func (d *Document) Vertices(id string) (*rows.Table, error) {
	if err := d.nodes.check(d.file, d.keys.Len()); err != nil {
		return nil, err
	}
	labels, label, err := d.ids(id)
	if err != nil {
		return nil, err
	}
	names := slices.Concat([]string{"id"}, d.nodes.columnNames())
	if label >= 0 {
		if names[1+label] == id {
			names[0] = id
		}
		names = slices.Delete(names, 1+label, 2+label)
	}
	return rows.Generate(d.file, d.format, "node", names, labels.Count, func(b *rows.Batch, i int) {
		b.EndCell(labels.Append(b.Text, i))
		first := len(b.Cells)
		if d.nodes.addCells(b, int(d.recordOf[i])); label >= 0 {
			b.Cells = slices.Delete(b.Cells, first+label, first+label+1)
		}
	}), nil
}

// Edges returns the edges and their attributes. Beside directed edges, an
// undirected one goes both ways. With twoMode, a node's attribute "bipartite" or "type" can give its mode.
func (d *Document) Edges(id string, twoMode bool) (*rows.Table, error) {
	if err := cmp.Or(d.nodes.check(d.file, 0), d.edges.check(d.file, len(d.ends))); err != nil {
		return nil, err
	}
	if twoMode && d.secondMode == nil {
		d.findModes()
	}
	labels, _, err := d.ids(id)
	if err != nil {
		return nil, err
	}
	if weight := layout.Named(d.edges.columnNames(), layout.WeightNames...); weight >= 0 {
		d.edges.defaults[weight] = cmp.Or(d.edges.defaults[weight], "1")
	}
	declared := rows.Declared{Network: true, Vertices: labels, Direction: d.overallDirection()}
	if d.secondMode != nil {
		if err := d.orient(labels); err != nil {
			return nil, err
		}
		declared.TwoMode, declared.Vertices, declared.Columns = true, d.mode(labels, false), d.mode(labels, true)
	}
	t := rows.Generate(d.file, d.format, "edge", slices.Concat(rows.EdgeNames[:2], d.edges.columnNames()), len(d.ends), func(b *rows.Batch, k int) {
		b.EndCell(labels.Append(b.Text, int(d.ends[k][0])))
		b.EndCell(labels.Append(b.Text, int(d.ends[k][1])))
		d.edges.addCells(b, k)
	})
	t.Declared, t.Notes = declared, d.notes
	if t.TwoMode || t.Direction < rows.Directed {
		return t, nil
	}
	return t, t.Rewrite(func(b *rows.Batch) error {
		b.Mirror(func(i int) bool { return d.directionOf(int(b.Line)-1+i) == rows.Undirected })
		return nil
	})
}

func (d *Document) directionOf(edge int) rows.Direction { return cmp.Or(d.direction[edge], d.directed) }

func (d *Document) overallDirection() rows.Direction {
	if len(d.ends) == 0 {
		return d.directed
	}
	overall := rows.Unstated
	for k := range d.ends {
		if d.directionOf(k) == rows.Directed {
			return rows.Directed
		}
		overall = max(overall, d.directionOf(k))
	}
	return overall
}

// findModes looks for the attribute by which NetworkX and igraph mark the second mode.
func (d *Document) findModes() {
	column := layout.Named(d.nodes.columnNames(), "bipartite", "type")
	if column < 0 {
		return
	}
	modes := make([]bool, d.keys.Len())
	for i := range modes {
		var err error
		if modes[i], err = strconv.ParseBool(string(d.nodes.get(int(d.recordOf[i]), column))); err != nil {
			return
		}
	}
	d.secondMode = func(node int) bool { return modes[node] }
}

// orient turns each edge to start in the first mode.
func (d *Document) orient(labels rows.Labels) error {
	for k, ends := range d.ends {
		if d.second(int(ends[0])) == d.second(int(ends[1])) {
			return rows.Errorf(fmt.Sprintf("%s, edge %d", d.file, k+1), "%s and %s are in the same mode of a two-mode network",
				rows.Quote(labels.Append(nil, int(ends[0]))), rows.Quote(labels.Append(nil, int(ends[1]))))
		}
		if d.second(int(ends[0])) {
			d.ends[k] = [2]int32{ends[1], ends[0]}
		}
	}
	return nil
}

func (d *Document) mode(labels rows.Labels, second bool) rows.Labels {
	var nodes []int32
	for i := range labels.Count {
		if d.second(i) == second {
			nodes = append(nodes, int32(i))
		}
	}
	return rows.Labels{Count: len(nodes), Append: func(text []byte, i int) []byte { return labels.Append(text, int(nodes[i])) }}
}

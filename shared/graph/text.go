package graph

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// String describes the inputs in plain lines, without the notes.
func (d Description) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d vertices", d.Vertices)
	if d.Columns > 0 {
		fmt.Fprintf(&b, ", and %d in the second mode", d.Columns)
	}
	b.WriteString("\n")
	previous := ""
	for _, g := range d.Graphs {
		if origin := g.Origin.text(); origin != previous {
			b.WriteString(origin)
			previous = origin
		}
		b.WriteString(g.text())
	}
	for _, t := range d.Covariates {
		b.WriteString(t.text("covariates"))
	}
	for _, f := range d.Features {
		fmt.Fprintf(&b, "%s  features %q: %d features, %d entries\n", f.text(), f.Name, f.Features, f.Entries)
	}
	if d.Environment != nil {
		b.WriteString(d.Environment.text("environment"))
	}
	return b.String()
}

func (o Origin) text() string {
	facts := []string{o.Format}
	if o.Separator != "" {
		facts = append(facts, fmt.Sprintf("separator %q", o.Separator))
	}
	if o.Header != nil {
		facts = append(facts, either(*o.Header, "header", "no header"))
	}
	if o.Layout != "" {
		facts = append(facts, "layout "+o.Layout)
	}
	text := fmt.Sprintf("\n%s: %s, %d rows\n", o.File, strings.Join(facts, ", "), o.Rows)
	var used []string
	for _, role := range slices.Sorted(maps.Keys(o.Used)) {
		used = append(used, fmt.Sprintf("%s = %q", role, o.Used[role]))
	}
	return text + either(used != nil, "  columns: "+strings.Join(used, ", ")+"\n", "")
}

func (g GraphSummary) text() string {
	shape := either(g.TwoMode, "two-mode", either(g.Directed, "directed", "undirected"))
	edges := either(g.Layout == "hyperedges", "hyperedge", "edge") + either(g.Edges == 1, "", "s")
	text := fmt.Sprintf("  graph %q: %d %s, %s, %s\n", g.Name, g.Edges, edges, shape, either(g.Weighted, "weighted", "unweighted"))
	if s := g.Structure; s != nil && g.Edges > 0 {
		text += fmt.Sprintf("    degrees: min %d, median %d, mean %.1f, max %d\n", s.MinDegree, s.MedianDegree, s.MeanDegree, s.MaxDegree)
		text += fmt.Sprintf("    components: %d, the largest of %d vertices; isolated vertices: %d\n", s.Components, s.LargestComponent, s.Isolated)
	}
	return text
}

func (t TableSummary) text(role string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s  %s %q:\n", t.Origin.text(), role, t.Name)
	for _, c := range t.Columns {
		kind := either(c.Levels > 0, fmt.Sprintf("%d categories", c.Levels), either(c.Log, "numbers, logged", "numbers"))
		fmt.Fprintf(&b, "    %q: %s%s\n", c.Name, kind, either(c.Missing > 0, fmt.Sprintf(", %d missing", c.Missing), ""))
	}
	for _, name := range t.SetAside {
		fmt.Fprintf(&b, "    %q: set aside\n", name)
	}
	return b.String()
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

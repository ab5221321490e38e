package ingest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/graphfuse/graphfuse/shared/format/cell"
	"github.com/graphfuse/graphfuse/shared/format/layout"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/job"
)

const none = -1 // no column

// findColumn returns the column that a name or a number from 1 stands for, or none.
func findColumn(t *rows.Table, name string) (int, error) {
	for _, same := range []func(string) bool{
		func(have string) bool { return have == name },
		func(have string) bool { return layout.Fold(have) == layout.Fold(name) && layout.Fold(name) != "" },
	} {
		if column := slices.IndexFunc(t.Names, same); column >= 0 {
			if slices.ContainsFunc(t.Names[column+1:], same) {
				return none, rows.Errorf(t.File, "two columns are called %s: give the number of the one you mean", rows.Quote(name))
			}
			return column, nil
		}
	}
	if number, err := strconv.Atoi(name); err == nil && number >= 1 && number <= t.Width {
		return number - 1, nil
	}
	return none, nil
}

// needColumn is findColumn for a column that must be there.
func needColumn(t *rows.Table, flag, name string) (int, error) {
	column, err := findColumn(t, name)
	if column != none || err != nil {
		return column, err
	}
	has := fmt.Sprintf("%s and no header: give a number from 1, or --header yes", counted(t.Width, "column"))
	if t.Names != nil {
		has = fmt.Sprintf("%.40q", t.Names[:min(len(t.Names), 30)])
	}
	return none, rows.Errorf(t.File, "there is no column %s for --%s; it has %s", rows.Quote(name), flag, has)
}

// columnName is how a column is given to a flag.
func columnName(t *rows.Table, column int) string {
	if column < len(t.Names) && t.Names[column] != "" {
		return t.Names[column]
	}
	return strconv.Itoa(column + 1)
}

// splitLists returns the names, with any that is no column of t split at its commas.
func splitLists(t *rows.Table, names []string) (split []string) {
	for _, name := range names {
		if slices.Contains(t.Names, name) {
			split = append(split, name)
			continue
		}
		for part := range strings.SplitSeq(name, ",") {
			split = append(split, strings.TrimSpace(part))
		}
	}
	return split
}

// sought records whether an input has the column of a shared setting. Some input must.
func (r *reader) sought(flag, name string, found bool) {
	key := fmt.Sprintf("%s for --%s", rows.Quote(name), flag)
	r.found[key] = r.found[key] || found
}

func (r *reader) checkFound() error {
	for _, key := range slices.Sorted(maps.Keys(r.found)) {
		if !r.found[key] {
			return job.Errorf(job.BadInput, "no input has a column %s: graphfuse inspect shows how each file is read", key)
		}
	}
	return nil
}

// The weights that are no column.
const (
	unweighted = none
	rowCount   = -2
)

// roles are the columns of a table of edges.
type roles struct {
	source, target    int
	layer, time, text int
	weights           []int // at least one; a graph for each
}

func plainRoles() roles {
	return roles{source: none, target: none, layer: none, time: none, text: none}
}

func (c *roles) uses(column int) bool {
	return slices.Contains([]int{c.source, c.target, c.layer, c.time, c.text}, column) || slices.Contains(c.weights, column)
}

// describe returns the column of each role.
func (c *roles) describe(t *rows.Table) map[string]string {
	used := map[string]string{}
	for role, column := range map[string]int{"source": c.source, "target": c.target, "layer": c.layer, "time": c.time, "text": c.text} {
		if column != none && (!t.Network || column > 1) {
			used[role] = columnName(t, column)
		}
	}
	var weights []string
	for _, column := range c.weights {
		if column != unweighted {
			weights = append(weights, weightName(t, column))
		}
	}
	if weights != nil {
		used["weight"] = strings.Join(weights, ", ")
	}
	return used
}

func weightName(t *rows.Table, column int) string {
	switch column {
	case unweighted:
		return job.WeightNone
	case rowCount:
		return job.WeightCount
	}
	return columnName(t, column)
}

// edgeRoles gives each role its column. A file with nothing but ends and a
// weight is spared the shared settings that it has no column for.
func (r *reader) edgeRoles(t *rows.Table, own, reading job.Reading) (c roles, err error) {
	c = plainRoles()
	bare := t.Width <= 2 || t.Width == 3 && layout.Named(t.Names, layout.WeightNames...) >= 0
	find := func(flag, name string, shared bool) int {
		if name == "" || err != nil {
			return none
		}
		column, _ := findColumn(t, name)
		if !shared || !bare || len(r.job.Graphs) == 1 {
			column, err = needColumn(t, flag, name)
		}
		r.sought(flag, name, column != none)
		return column
	}
	if !t.Network {
		c.source = find("source", string(reading.Source), own.Source == "")
		c.target = find("target", string(reading.Target), own.Target == "")
	}
	c.layer = find("layer", string(reading.Layer), own.Layer == "")
	c.time = find("time", string(reading.Time), own.Time == "")
	c.text = find("edge-text", string(reading.EdgeText), own.EdgeText == "")
	for _, name := range splitLists(t, reading.Weight) {
		switch {
		case name == job.WeightNone:
			c.weights = append(c.weights, unweighted)
		case name == job.WeightCount && !slices.Contains(t.Names, name):
			c.weights = append(c.weights, rowCount)
		default:
			if column := find("weight", name, own.Weight == nil); column != none {
				c.weights = append(c.weights, column)
			}
		}
	}
	if len(c.weights) > 1 && slices.Contains(c.weights, unweighted) {
		return c, job.Errorf(job.InvalidJob, "--weight none cannot stand beside other weights: use --weight count")
	}
	if err = cmp.Or(err, c.findEnds(t)); err == nil && c.weights == nil {
		err = c.findWeight(t)
	}
	return c, err
}

// findEnds gives the ends that are still open their usual columns, or else the first free ones.
func (c *roles) findEnds(t *rows.Table) error {
	source, target, usual := layout.Ends(t.Names)
	if t.Network {
		source, target, usual = 0, 1, true
	}
	if usual && c.source == none && !c.uses(source) {
		c.source = source
	}
	if usual && c.target == none && !c.uses(target) {
		c.target = target
	}
	weight := layout.Named(t.Names, layout.WeightNames...)
	for column := 0; column < t.Width && (c.source == none || c.target == none); column++ {
		switch {
		case c.uses(column) || column == weight || column == 0 && t.Width > 2 && t.Names != nil && layout.Index(t.Names[0]):
		case c.source == none:
			c.source = column
		default:
			c.target = column
		}
	}
	if c.source == none || c.target == none || c.source == c.target {
		return rows.Errorf(t.File, "an edge needs a column for its source and another for its target, and of the %s too few are free: name them with --source and --target, or pass --separator", counted(t.Width, "column"))
	}
	return nil
}

// findWeight takes the column with a weight's name, or the third of three without a header.
// It stops at any other column that could be one.
func (c *roles) findWeight(t *rows.Table) error {
	if column := layout.Named(t.Names, layout.WeightNames...); column != none && !c.uses(column) {
		c.weights = []int{column}
		return nil
	}
	c.weights = []int{unweighted}
	lone := t.Names == nil && t.Width == 3
	for column := range t.Width {
		if c.uses(column) || column < len(t.Names) && notAWeight(t, column) {
			continue
		}
		name := columnName(t, column)
		switch kind := layout.KindOf(t, column); {
		case lone && (kind == layout.Date || kind == layout.Number && (layout.All(t, column, looksLikeTime) || ticks(t, column))):
			return rows.Errorf(t.File, "column %s looks like times, not weights: pass --weight none or --weight count to pool them, --time %[1]s with --window to split by them, or --weight %[1]s", name)
		case lone && kind == layout.Number && layout.All(t, c.source, unixTime) && !layout.All(t, c.target, unixTime):
			return rows.Errorf(t.File, "column 1 looks like times, not ids: name the ends with --source and --target, and pass --weight or --time")
		case lone && kind == layout.Number:
			c.weights[0] = column
		case kind == layout.Number:
			return rows.Errorf(t.File, "column %s holds numbers that could be weights: pass --weight %s to use them or --weight none to ignore them, or --layout if the rows are not edges", rows.Quote(name), shellWord(name))
		}
	}
	return nil
}

func notAWeight(t *rows.Table, column int) bool {
	name := t.Names[column]
	return column == 0 && layout.Index(name) || layout.Named([]string{name}, "id", "edgeid", "key", "networkxkey", "label") == 0 ||
		t.Format == "KONECT"
}

// looksLikeTime reports whether a number could be a recent year, date or Unix time.
func looksLikeTime(text []byte) bool {
	t, _, ok := cell.Time(text, cell.Habits{})
	const year1800, year2100 = -5364662400, 4102444800
	return ok && t.Start >= year1800 && t.Start <= year2100 && len(text) >= 4
}

func unixTime(text []byte) bool { return len(text) >= 10 && looksLikeTime(text) }

// ticks reports whether a column's first rows are whole numbers that keep rising, like the seconds since a log began.
func ticks(t *rows.Table, column int) bool {
	var previous, rises int64
	return layout.All(t, column, func(text []byte) bool {
		n, ok := cell.Whole(text)
		ok, rises, previous = ok && n >= previous, rises+min(max(n-previous, 0), 1), n
		return ok
	}) && rises >= 50
}

func shellWord(text string) string {
	if strings.ContainsAny(text, " \t\"'()$&;|<>*?#") {
		return rows.Quote(text)
	}
	return text
}

package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/ingest"
	"github.com/graphfuse/graphfuse/shared/job"
)

const (
	maxColourings = 40
	maxLevels     = 12
	bands         = 7
)

// colouring puts each point of the sample in a level, or at −1 for no value.
type colouring struct {
	Name    string   `json:"name"`
	Ordered bool     `json:"ordered"`
	Levels  []string `json:"levels"`
	Codes   []int    `json:"codes"`
}

// coloured lists the columns of a result that can colour its vertices.
var coloured = []struct {
	table   string
	columns []string
}{
	{"clusters", []string{"cluster"}},
	{"predictions", []string{"prediction", "known"}},
	{"vertices", []string{"cluster", "centrality", "bridging", "betweenness"}},
}

func (s *scatter) addColours(ctx context.Context, f Folder) error {
	for _, source := range coloured {
		if err := s.colourByTable(ctx, f, source.table, source.columns...); err != nil {
			return err
		}
	}
	inputs := f.Summary.Job.Covariates
	if j := f.Summary.Job; j.Labels != "" && f.file("predictions") == "" {
		inputs = slices.Concat([]job.Input{{URI: j.Labels, Reading: job.Reading{Columns: []string{string(j.Target)}}}}, inputs)
	}
	for _, in := range inputs {
		if err := s.colourByCovariates(ctx, f, in); err != nil {
			s.Notes = append(s.Notes, fmt.Sprintf("Some covariates cannot colour the points: %v.", err))
		}
	}
	if err := s.colourByTable(ctx, f, "consistency", "relative"); err != nil {
		return err
	}
	s.Colours = slices.DeleteFunc(s.Colours, func(c colouring) bool { return len(c.Levels) == 0 })
	s.Colours = s.Colours[:min(len(s.Colours), maxColourings)]
	return context.Cause(ctx)
}

func (s *scatter) colourByTable(ctx context.Context, f Folder, table string, columns ...string) error {
	if f.file(table) == "" {
		return nil
	}
	ids, cells := graph.NewIDs(s.Vertices.IDs), make([][]string, len(columns))
	for k := range cells {
		cells[k] = make([]string, len(s.Vertices.IDs))
	}
	err := f.scan(ctx, f.file(table), func(r record) {
		if point, ok := ids.Lookup(string(r.cell("id"))); ok {
			for k, name := range columns {
				cells[k][point] = string(r.cell(name))
			}
		}
	})
	for k, name := range columns {
		numbers, isText := make([]float64, len(cells[k])), name == "cluster" || table == "predictions" && f.Summary.Measure == "accuracy"
		for i, cell := range cells[k] {
			numbers[i] = parse(cell)
		}
		if isText {
			s.Colours = append(s.Colours, byCategory(name, cells[k]))
		} else {
			s.Colours = append(s.Colours, byAmount(name, numbers))
		}
	}
	return err
}

// colourByCovariates reads one input again, as the job did. Categories come first, since they colour best.
func (s *scatter) colourByCovariates(ctx context.Context, f Folder, in job.Input) error {
	if in.URI == job.Stdin || in.URI == "" && in.Table == nil {
		return job.Errorf(job.BadInput, "they were not read from a file")
	}
	j := job.Job{Inputs: job.Inputs{Covariates: []job.Input{in}, Reading: f.Summary.Job.Reading}}
	input, err := ingest.Read(ctx, f.Inputs, j, ingest.Options{})
	if err != nil {
		return err
	}
	defer input.Close()
	for _, table := range input.Tables {
		for _, column := range table.Categories {
			s.Colours = append(s.Colours, byCategory(column.Name, pick(s.Vertices.IDs, input.IDs, "", func(v int) string {
				if column.Codes[v] < 0 {
					return ""
				}
				return column.Levels[column.Codes[v]]
			})))
		}
		for _, column := range table.Numbers[:min(len(table.Numbers), maxColourings)] {
			s.Colours = append(s.Colours, byAmount(column.Name, pick(s.Vertices.IDs, input.IDs, math.NaN(), func(v int) float64 { return column.Values[v] })))
		}
	}
	return nil
}

// pick returns the value of each id in the sample.
func pick[T any](sample []string, ids *graph.IDs, missing T, value func(v int) T) []T {
	values := slices.Repeat([]T{missing}, len(sample))
	for i, id := range sample {
		if v, ok := ids.Lookup(id); ok {
			values[i] = value(v)
		}
	}
	return values
}

// byCategory gives the commonest values a level each, and the rest one together.
func byCategory(name string, values []string) colouring {
	counts := map[string]int{}
	for _, value := range values {
		counts[value]++
	}
	delete(counts, "")
	natural := func(a, b string) int { return cmp.Or(cmp.Compare(parse(a), parse(b)), cmp.Compare(a, b)) }
	levels := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], natural(a, b)) })
	if len(levels) > maxLevels {
		levels = levels[:maxLevels-1]
	}
	slices.SortFunc(levels, natural)
	c := colouring{Name: name, Levels: levels, Codes: make([]int, len(values))}
	if len(levels) < len(counts) {
		c.Levels = append(slices.Clip(levels), fmt.Sprintf("(%d others)", len(counts)-len(levels)))
	}
	for i, value := range values {
		if c.Codes[i] = slices.Index(levels, value); c.Codes[i] < 0 && value != "" {
			c.Codes[i] = len(levels)
		}
	}
	return c
}

// byAmount cuts the values into bands of about equal counts.
func byAmount(name string, values []float64) colouring {
	c := colouring{Name: name, Ordered: true, Codes: make([]int, len(values))}
	sorted := slices.DeleteFunc(slices.Sorted(slices.Values(values)), math.IsNaN)
	var tops []float64
	for start := 0; start < len(sorted); {
		top := sorted[start+(len(sorted)-start-1)/(bands-len(tops))]
		level := short(top)
		if lowest := short(sorted[start]); lowest != level {
			level = lowest + " to " + level
		}
		tops, c.Levels = append(tops, top), append(c.Levels, level)
		start = sort.Search(len(sorted), func(i int) bool { return sorted[i] > top })
	}
	for i, x := range values {
		if c.Codes[i], _ = slices.BinarySearch(tops, x); math.IsNaN(x) {
			c.Codes[i] = -1
		}
	}
	return c
}

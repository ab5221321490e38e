package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/graphfuse/graphfuse/shared/analysis/regress"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/ingest"
	"github.com/graphfuse/graphfuse/shared/job"
)

// Limits on labels.
const (
	fewestLabels = 2 * regress.Folds
	mostLabels   = 50_000 // more would change a linear model little, so a sample stands for them
	mostClasses  = 200
	// mostNumberedClasses is how many distinct whole numbers are still taken for classes.
	mostNumberedClasses = 10
)

// labels are the known values of the target.
type labels struct {
	name    string
	classes []string  // nil for amounts
	known   []float64 // for each vertex, its class or amount, or NaN

	// The labelled vertices that models see, in random order, and their values. Amounts are standardised.
	vertices    []int32
	target      regress.Target
	mean, scale float64
	logged      bool // amounts are modelled by their logarithms
}

// readLabels reads the target, and keeps it from everything that will be embedded.
func (s *study) readLabels(ctx context.Context) (*labels, error) {
	in := job.Input{URI: s.job.Labels, Reading: job.Reading{IDColumn: s.job.IDColumn, Encoding: s.job.Encoding, Decimal: s.job.Decimal}}
	if s.job.Task == job.Classify || slices.Contains(s.job.Categorical, string(s.job.Target)) {
		in.Categorical = job.Texts{string(s.job.Target)}
	}
	ids, table, err := ingest.ReadColumns(ctx, s.env.Source, in, string(s.job.Target))
	if err != nil {
		return nil, err
	}
	l, values := &labels{known: make([]float64, s.data.IDs.Len())}, []float64(nil)
	if len(table.Numbers) > 0 {
		l.name, values = table.Numbers[0].Name, table.Numbers[0].Values
	} else if len(table.Categories) > 0 {
		l.name, l.classes = table.Categories[0].Name, table.Categories[0].Levels
		values = codeValues(table.Categories[0].Codes)
	}
	if err := s.matchLabels(l, ids, values); err != nil {
		return nil, err
	}
	if err := s.settleTask(l); err != nil {
		return nil, err
	}
	return l, s.hideTarget(ctx, l.name)
}

// matchLabels moves the values from the table's rows to the vertices.
func (s *study) matchLabels(l *labels, ids *graph.IDs, values []float64) error {
	floats.AddConst(math.NaN(), l.known)
	strangers := 0
	for row, value := range values {
		if v, ok := s.data.IDs.Lookup(ids.At(row)); ok {
			l.known[v] = value
		} else {
			strangers++
		}
	}
	if strangers == ids.Len() {
		return disjoint(s.job.Labels, ids, s.data.IDs)
	}
	if strangers > 0 {
		s.note("%s: %d ids are in no other input, and were left out", s.job.Labels, strangers)
	}
	l.vertices = slices.DeleteFunc(s.order(), func(v int32) bool { return math.IsNaN(l.known[v]) })
	if len(l.vertices) < fewestLabels {
		return job.Errorf(job.BadInput, "%s gives %q for %d vertices: cross-validation needs at least %d labels", s.job.Labels, s.job.Target, len(l.vertices), fewestLabels)
	}
	if len(l.vertices) > mostLabels {
		s.note("a random %d of the %d labels are used", mostLabels, len(l.vertices))
		l.vertices = l.vertices[:mostLabels]
	}
	return nil
}

// settleTask decides between classes and amounts, and fills in the target.
func (s *study) settleTask(l *labels) error {
	distinct := slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(l.known), math.IsNaN))))
	whole := !slices.ContainsFunc(distinct, func(x float64) bool { return x != math.Trunc(x) })
	logged := slices.ContainsFunc(s.job.Log, func(name string) bool { return strings.EqualFold(name, l.name) })
	switch {
	case len(distinct) < 2:
		return job.Errorf(job.BadInput, "%s: every vertex has the same %q: prediction needs at least two classes or values", s.job.Labels, l.name)
	case l.classes != nil && s.job.Task == job.Regress:
		return job.Errorf(job.BadInput, "%s: %q holds text such as %q, and --task regress needs numbers", s.job.Labels, l.name, l.classes[0])
	case l.classes != nil || s.job.Task == "" && !logged && whole && len(distinct) <= min(mostNumberedClasses, len(l.vertices)/2):
		s.job.Task = job.Classify
		if len(distinct) > min(mostClasses, len(l.vertices)/2) {
			return job.Errorf(job.BadInput, "%s: %q has %d classes among %d labels: it needs at most %d, with two labels each on average; merge the rare ones", s.job.Labels, l.name, len(distinct), len(l.vertices), mostClasses)
		}
		l.numberClasses(distinct)
	default:
		s.job.Task = job.Regress
	}
	l.target = regress.Target{Classes: len(l.classes), Values: l.known}.Pick(l.vertices)
	if l.classes == nil {
		if l.logged = logged; logged && distinct[0] <= 0 {
			return job.Errorf(job.BadInput, "%s: %q holds %g, which has no logarithm: leave it out of --log", s.job.Labels, l.name, distinct[0])
		}
		for i := 0; logged && i < len(l.vertices); i++ {
			l.target.Values[i] = math.Log(l.target.Values[i])
		}
		l.mean, l.scale = stat.PopMeanStdDev(l.target.Values, nil)
		floats.AddConst(-l.mean, l.target.Values)
		floats.Scale(1/cmp.Or(l.scale, 1), l.target.Values)
	}
	return nil
}

// numberClasses numbers the values that occur from 0, in the order of their names.
func (l *labels) numberClasses(distinct []float64) {
	names := make([]string, len(distinct))
	for i, value := range distinct {
		if names[i] = strconv.FormatFloat(value, 'f', -1, 64); l.classes != nil {
			names[i] = l.classes[int(value)]
		}
	}
	l.classes = slices.Sorted(slices.Values(names))
	for v, value := range l.known {
		if i, found := slices.BinarySearch(distinct, value); found {
			class, _ := slices.BinarySearch(l.classes, names[i])
			l.known[v] = float64(class)
		}
	}
}

// hideTarget makes sure that no embedding of this job is made from the target.
// Reading has left out a column that --target names, but not one that it numbers.
func (s *study) hideTarget(ctx context.Context, name string) error {
	for _, table := range s.described.Covariates {
		if slices.ContainsFunc(table.Columns, func(c graph.ColumnSummary) bool { return strings.EqualFold(c.Name, name) }) {
			return job.Errorf(job.InvalidJob, "the target %q is also a covariate in %s: write --target %s, so that it is kept out of the embedding", name, table.Name, name)
		}
	}
	if slices.ContainsFunc(s.job.Features, func(in job.Input) bool { return in.URI == s.job.Labels }) {
		return job.Errorf(job.InvalidJob, "%s holds the target, so it cannot be --features too: give it as --covariates, from which the target is left out", s.job.Labels)
	}
	return s.refuseLeak(ctx, cmp.Or(s.job.Saved, s.job.VectorsFile()), name)
}

// amount undoes the standardising of a model's output.
func (l *labels) amount(output float64) float64 {
	if l.logged {
		return math.Exp(l.mean + l.scale*output)
	}
	return l.mean + l.scale*output
}

// measure names the score.
func (l *labels) measure() string {
	if l.classes != nil {
		return "accuracy"
	}
	return "r2"
}

// codeValues returns categories' codes as numbers, with NaN for those that are missing.
func codeValues(codes []int32) []float64 {
	values := make([]float64, len(codes))
	for i, code := range codes {
		if values[i] = float64(code); code < 0 {
			values[i] = math.NaN()
		}
	}
	return values
}

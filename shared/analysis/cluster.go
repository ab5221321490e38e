package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/analysis/mixture"
	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/result"
)

// grouping puts each vertex in a group. The groups count from 0, the largest first.
type grouping struct {
	labels        []int32
	probabilities []float64
	sizes         []int
}

func (s *study) cluster(ctx context.Context) error {
	groups, err := s.group(progress.Part(ctx, 0, 0.9))
	if err != nil {
		return err
	}
	s.table("clusters", len(groups.labels), result.Column{Name: "id", Text: s.data.IDs.At}, groups.column(), numbers("probability", groups.probabilities))
	if len(groups.sizes) == 1 {
		s.say("One group: the embedding shows no split among the %d vertices.", len(groups.labels))
		return nil
	}
	sizes := make([]string, len(groups.sizes))
	for i, size := range groups.sizes {
		sizes[i] = strconv.Itoa(size)
	}
	s.say("%d groups, of sizes %s.", len(sizes), listed(sizes, 12))
	sure := floats.Count(func(p float64) bool { return p >= 0.9 }, groups.probabilities)
	s.say("%.0f%% of the vertices are placed with a probability of 0.9 or more.", 100*float64(sure)/float64(len(groups.labels)))
	return nil
}

func (g grouping) column() result.Column {
	return result.Column{Name: "cluster", Integer: func(v int) int64 { return int64(g.labels[v]) + 1 }}
}

// group embeds, fits a mixture to a sample of the vertices' directions, and places every vertex.
func (s *study) group(ctx context.Context) (grouping, error) {
	n, wanted := s.data.IDs.Len(), s.job.Groups
	if wanted > n {
		return grouping{}, job.Errorf(job.InvalidJob, "--groups is %d, but there are only %d vertices: ask for fewer", wanted, n)
	}
	e, err := s.embedding(ctx)
	if err != nil {
		return grouping{}, err
	}
	x, expected := groupAxes(e, s.settings().Method, wanted)
	unit, lengths := directions(x)
	placed := slices.DeleteFunc(s.order(), func(v int32) bool { return lengths[v] == 0 })
	if len(placed) < max(1, wanted) {
		return grouping{}, job.Errorf(job.BadInput, "only %d vertices have a position, too few for %d groups: ask for fewer, or give more edges", len(placed), max(1, wanted))
	}
	if len(placed) < n {
		s.note("%d vertices sit at the origin, with no edges or in parts too small for the embedding; they join the largest group, with its share as their probability", n-len(placed))
	}
	const fewest, perGroup, most = 4000, 250, 30_000
	sample := unit.Pick(placed[:min(len(placed), max(fewest, perGroup*expected), most)])
	fit := mixture.Choose
	if wanted > 0 || expected == 1 {
		fit = mixture.Fit
	}
	model, err := fit(ctx, sample, expected, uint64(s.job.Seed))
	if err != nil {
		return grouping{}, err
	}
	groups, err := assign(ctx, model, unit, lengths)
	if len(groups.sizes) < wanted {
		s.note("the positions support only %d of the %d groups asked for", len(groups.sizes), wanted)
	}
	s.findings.Groups, s.findings.GroupSizes = len(groups.sizes), groups.sizes
	s.findings.Covariance, s.findings.DimUsed = string(model.Form), x.D
	return groups, err
}

// assign gives each vertex its likeliest group, and those of length zero the largest.
func assign(ctx context.Context, model *mixture.Model, unit *tall.Matrix, lengths []float64) (grouping, error) {
	g := grouping{labels: make([]int32, unit.N), probabilities: make([]float64, unit.N)}
	err := parallel.Ranges(ctx, unit.N, tall.Chunk, func(_, lo, hi int) error {
		posterior, row := model.Posterior(unit.Slice(lo, hi)), make([]float64, model.Groups)
		for v := lo; v < hi; v++ {
			best := floats.MaxIdx(posterior.Row(v-lo, row))
			g.labels[v], g.probabilities[v] = int32(best), row[best]
		}
		return nil
	})
	if err != nil {
		return g, err
	}
	sizes, bySize, placed := make([]int, model.Groups), make([]int, model.Groups), 0
	for v, label := range g.labels {
		if lengths[v] > 0 {
			sizes[label]++
			placed++
		}
	}
	for label := range bySize {
		bySize[label] = label
	}
	slices.SortStableFunc(bySize, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	renamed := make([]int32, model.Groups)
	for rank, label := range bySize {
		if renamed[label] = int32(rank); sizes[label] > 0 {
			g.sizes = append(g.sizes, sizes[label])
		}
	}
	for v, label := range g.labels {
		if g.labels[v] = renamed[label]; lengths[v] == 0 {
			g.labels[v], g.probabilities[v] = 0, float64(g.sizes[0])/float64(placed)
		}
	}
	g.sizes[0] += unit.N - placed
	return g, nil
}

// groupAxes returns the columns that the groups rest on, without those that
// hold noise, and how many groups they can carry: k groups need k columns.
func groupAxes(e embedding, method string, wanted int) (x *tall.Matrix, groups int) {
	const mostColumns = 32 // of a spectrum with no cliff
	x, values := e.x, e.spectrum()
	switch {
	case method == job.Centroid || method == "":
		energies, axes := tall.Axes(x)
		x, values = x.Times(tall.NewFactor(axes)), energies[:min(x.D, x.N)]
	case method == job.Separate || method == job.MASE || len(e.Values) != x.D:
		return x, cmp.Or(wanted, max(2, min(x.D, mostColumns))) // these columns come in no order of importance
	}
	signal := lastCliff(values)
	switch {
	case wanted > 0:
		return x.Leading(max(2, wanted, signal)), wanted
	case signal <= 1 && isNoise(values[1:], x.N) && oneSigned(x):
		return x.Leading(1), 1
	case signal <= 1:
		signal = mostColumns
	}
	x = x.Leading(signal)
	return x, max(2, x.D)
}

// run is how many gaps of a spectrum are weighed together.
const run = 8

// lastCliff returns how many values come before the last gap that is larger
// than the next eight together, or 0 if none is.
func lastCliff(values []float64) int {
	const least = 0.02 // of the value above; ties and rounding make no cliff
	for k := len(values) - run/2; k >= 1; k-- {
		end := min(k+run, len(values)-1)
		following := (values[k] - values[end]) * run / float64(end-k)
		if gap := values[k-1] - values[k]; gap > following && gap > least*values[k-1] && gap > 1e-4*values[0] {
			return k
		}
	}
	return 0
}

// isNoise reports whether values fall off about as slowly as the top of a
// random matrix of order n. By the semicircle law, the k-th of those lies
// (3πk / 8√2 n)^⅔ below the edge.
func isNoise(values []float64, n int) bool {
	const allowance = 2
	if len(values) <= run {
		return false
	}
	expected := math.Pow(3*math.Pi*run/(8*math.Sqrt2*float64(n)), 2.0/3)
	return values[0]-values[run] <= values[0]*max(allowance*expected, 0.02)
}

// oneSigned reports whether the first column only measures activity, and splits nothing.
func oneSigned(x *tall.Matrix) bool {
	var sum, size float64
	for v := range x.N {
		sum, size = sum+x.At(v, 0), size+math.Abs(x.At(v, 0))
	}
	return math.Abs(sum) >= 0.95*size
}

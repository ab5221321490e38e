package method

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
)

// block is the inputs that share a weight and a σ₁: one input, or the windows of a time series.
type block struct {
	inputs  []*input
	weight  float64
	largest float64 // the size of its largest entry, before any scaling
	size    float64 // about the size of its largest entry, with degree factors and standardising
	taming  Taming
}

// input is one graph, covariate table or feature matrix.
type input struct {
	name  string
	block *block
	parts []*part // side by side

	// Only a graph has these. Its weights are tamed.
	graph   *graph.Graph
	out, in *sums
}

// part is a matrix with a row per vertex. It is a table's numbers, or else
//
//	diag(left) · (forward + diag(diagonal)) · diag(right) − lessLeft · lessRightᵀ
//
// where a nil vector drops out.
type part struct {
	Scaling
	view      string // what its right singular vectors are called, if they are the vertices'
	columns   *graph.IDs
	symmetric bool
	rank      int // at most

	forward, backward     graph.Matrix
	strengths             []float64 // forward's own row sums
	diagonal, left, right []float64
	lessLeft, lessRight   []float64
	numbers               [][]float64
}

// describe turns the dataset into blocks: graphs, then covariates, then features.
func (t *task) describe(ctx context.Context) error {
	for _, series := range inSeries(t.data.Graphs, graphSeries) {
		b, err := t.graphBlock(ctx, series)
		if err != nil {
			return err
		}
		t.blocks = append(t.blocks, b)
	}
	for _, series := range inSeries(t.data.Tables, tableSeries) {
		t.blocks = append(t.blocks, t.tableBlock(series))
	}
	for _, features := range t.data.Features {
		b, err := t.featureBlock(ctx, features)
		if err != nil {
			return err
		}
		t.blocks = append(t.blocks, b)
	}
	return t.weigh()
}

// inSeries groups the items that share a series, in order of first appearance.
func inSeries[T any](items []T, seriesOf func(T) string) (groups [][]T) {
	index := map[string]int{}
	for _, item := range items {
		g, seen := index[seriesOf(item)]
		if !seen || seriesOf(item) == "" {
			g, groups = len(groups), append(groups, nil)
			index[seriesOf(item)] = g
		}
		groups[g] = append(groups[g], item)
	}
	return groups
}

func (t *task) weigh() error {
	var names []string
	for i, b := range t.blocks {
		b.weight, names = 1, append(names, b.inputs[0].name)
		if i < len(t.BlockWeights) {
			b.weight = t.BlockWeights[i]
		}
		for _, in := range b.inputs {
			in.block = b
		}
	}
	if len(t.BlockWeights) == 0 {
		return nil
	}
	if len(t.BlockWeights) != len(t.blocks) {
		return job.Errorf(job.InvalidJob, "--block-weights has %d numbers for %d inputs: give one for each of %q (a time series counts once)", len(t.BlockWeights), len(names), names)
	}
	if floats.Max(t.BlockWeights) == 0 {
		return job.Errorf(job.InvalidJob, "--block-weights are all zero, which leaves nothing to embed")
	}
	return nil
}

// inputs returns the graphs, and the covariates and features.
func (t *task) inputs() (graphs, attributes []*input) {
	for _, b := range t.blocks {
		if b.inputs[0].graph != nil {
			graphs = append(graphs, b.inputs...)
		} else {
			attributes = append(attributes, b.inputs...)
		}
	}
	return graphs, attributes
}

// present reports for each vertex whether it has an edge in a graph.
func (in *input) present() []bool {
	present := make([]bool, len(in.out.absolute))
	for v := range present {
		present[v] = in.out.absolute[v] > 0 || (in.graph.Shape == graph.Directed && in.in.absolute[v] > 0)
	}
	return present
}

// DegreeFactors returns 1 / √(strength + mean strength), or zeros for an empty matrix.
func DegreeFactors(strengths []float64, mean float64) []float64 {
	factors := make([]float64, len(strengths))
	for i := 0; i < len(factors) && mean > 0; i++ {
		factors[i] = 1 / math.Sqrt(strengths[i]+mean)
	}
	return factors
}

func meanOf(values []float64) float64 { return floats.Sum(values) / float64(max(1, len(values))) }

// centre subtracts each column's mean, given the column sums with left applied.
func (p *part) centre(totals []float64) {
	n, _ := p.forward.Dims()
	p.lessLeft, p.lessRight = slices.Repeat([]float64{1}, n), totals
	floats.Scale(1/float64(n), totals)
	if p.right != nil {
		floats.Mul(totals, p.right)
	}
}

// Blocks returns how many block weights a dataset takes.
func Blocks(data *graph.Dataset) int {
	return len(inSeries(data.Graphs, graphSeries)) + len(inSeries(data.Tables, tableSeries)) + len(data.Features)
}

func graphSeries(g graph.Graph) string     { return g.Series }
func tableSeries(table graph.Table) string { return table.Series }

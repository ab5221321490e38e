package analysis

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/analysis/edges"
	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/batch"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/method"
)

// mostColumns bounds the columns that are kept of a spectrum with no cliff.
const mostColumns = 32

// groupAxes returns the columns that the groups rest on, without those that
// hold noise, and how many groups they can carry: k groups need k columns.
func (s *study) groupAxes(ctx context.Context, e embedding) (x *tall.Matrix, groups int, err error) {
	x, values := ordered(e, s.settings().Method)
	signal := lastCliff(values, x.D)
	switch {
	case values == nil:
		return x, cmp.Or(s.job.Groups, max(2, min(x.D, mostColumns))), nil
	case s.job.Groups > 0:
		return x.Leading(max(2, s.job.Groups, signal)), s.job.Groups, nil
	case signal <= 1:
		if signal, err = s.aboveChance(ctx, values, signal); err != nil {
			return nil, 0, err
		}
	}
	if signal == 1 && oneSigned(x) {
		return x.Leading(1), 1, nil
	}
	x = x.Leading(max(2, signal))
	return x, max(2, x.D), nil
}

// ordered returns the positions with their columns in order of importance, and that
// importance. It is nil for the methods that set several embeddings side by side.
func ordered(e embedding, name string) (*tall.Matrix, []float64) {
	switch {
	case name == job.Centroid || name == "":
		energies, axes := tall.Axes(e.x)
		return e.x.Times(tall.NewFactor(axes)), energies
	case name == job.Separate || name == job.MASE || len(e.Values) != e.x.D:
		return e.x, nil
	}
	return e.x, e.spectrum()
}

// rewiring is the input of a batch that embeds the data with its edges joined at random.
type rewiring struct {
	Data     *graph.Dataset
	Settings job.Embedding
}

// secondByChance gives the second value of a rewired embedding. The first measures activity, which rewiring keeps.
var secondByChance = batch.Define("rewire", func(ctx context.Context, in *rewiring, index int) (float64, error) {
	rewired, random := *in.Data, rand.New(rand.NewPCG(uint64(in.Settings.Seed), uint64(index)))
	rewired.Graphs = slices.Clone(rewired.Graphs)
	for i, g := range rewired.Graphs {
		network, err := edges.Load(g)
		if err != nil {
			return 0, err
		}
		rewired.Graphs[i] = network.Rewire(random).Replace(g)
	}
	e, err := embed(quiet(ctx), method.Env{}, &rewired, in.Settings)
	if err != nil {
		return 0, err
	}
	_, values := ordered(e, in.Settings.Method)
	return append(values, 0, 0)[1], nil
})

// aboveChance counts the values that beat what graphs with the same degrees
// give (Horn's parallel analysis). Where that cannot be told cheaply, a cliff after the
// first value stands, and without one every column is kept.
func (s *study) aboveChance(ctx context.Context, values []float64, cliff int) (int, error) {
	const work, mostReplicates, margin = 4_000_000, 9, 1.02 // work is in entries
	in, entries, dense := &rewiring{s.data, rough(s.settings())}, int64(1), false
	for _, g := range s.data.Graphs {
		n, m := g.Out.Dims()
		entries, dense = entries+graph.Entries(g.Out), dense || 2*graph.Entries(g.Out) > int64(n)*int64(m)
	}
	if name := in.Settings.Method; name != job.Joint && name != job.Centroid || !portable(in.Settings) || !s.canEmbedAgain() || entries == 1 || entries > work || dense {
		return cmp.Or(cliff, mostColumns), nil
	}
	if in.Settings.Method == job.Joint {
		in.Settings.Dim = 2
	}
	chance := 0.0
	err := secondByChance.Map(ctx, in, int(min(mostReplicates, work/entries)), func(_ int, value float64) error {
		chance = max(chance, margin*value)
		return nil
	})
	above := floats.Count(func(value float64) bool { return value > chance }, values)
	if above <= 1 && s.data.HasAttributes() { // they were not rewired, so their own groups are still in question
		return cmp.Or(cliff, mostColumns), err
	}
	return min(max(1, above), mostColumns), err
}

// lastCliff returns how many values, up to most, come before the last gap that is larger
// than the next eight together, or 0 if none is.
func lastCliff(values []float64, most int) int {
	const run = 8
	for k := min(most, len(values)-run/2); k >= 1; k-- {
		least := 0.03 // of the value above: ties make no cliff
		if k == most {
			least = 0.1 // nor does the step from the values that were solved for to the rough ones
		}
		end := min(k+run, len(values)-1)
		following := (values[k] - values[end]) * run / float64(end-k)
		if gap := values[k-1] - values[k]; gap > following && gap > least*values[k-1] && gap > 1e-4*values[0] {
			return k
		}
	}
	return 0
}

// oneSigned reports whether the first column only measures activity, and splits nothing.
func oneSigned(x *tall.Matrix) bool {
	var sum, size float64
	for v := range x.N {
		sum, size = sum+x.At(v, 0), size+math.Abs(x.At(v, 0))
	}
	return math.Abs(sum) >= 0.95*size
}

package analysis

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/analysis/edges"
	"github.com/graphfuse/graphfuse/shared/analysis/regress"
	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/raw"
)

// pairKeys gives every pair of vertices a random number.
type pairKeys struct {
	Sources, Targets raw.Slice[uint64]
}

// newPairKeys gives (u, v) and (v, u) the same number unless ordered is set.
func newPairKeys(data *graph.Dataset, shape graph.Shape, ordered bool, seed int64) pairKeys {
	keys := idKeys(data.IDs, seed)
	if columns := columnIDs(data, shape); ordered || columns != data.IDs {
		return pairKeys{keys, idKeys(columns, ^seed)}
	}
	return pairKeys{keys, keys}
}

func (k pairKeys) draw(u, v int, salt uint64) uint64 {
	return scramble(k.Sources[u] + k.Targets[v] + salt)
}

// holdout deals the pairs of one graph into parts, so that the edges of a part can be hidden and looked for.
type holdout struct {
	Data   *graph.Dataset
	Target int // the graph
	Keys   pairKeys
	Parts  int
}

// newHoldout makes parts of a tenth of the edges, or less of a large graph.
func (s *study) newHoldout(target int, network edges.Network) (holdout, error) {
	const fewestEdges, fewestParts, mostHidden = 20, 10, 20_000
	name := s.data.Graphs[target].Name
	if len(s.data.Features) > len(s.job.Features) {
		return holdout{}, job.Errorf(job.InvalidJob, "the words on a hidden edge would give it away: leave out --edge-text to predict links")
	}
	if network.Count() < fewestEdges {
		return holdout{}, job.Errorf(job.BadInput, "%s has %d edges: learning from hidden ones needs at least %d; links --link threshold needs none", name, network.Count(), fewestEdges)
	}
	if absentPairs(network) < 1 {
		return holdout{}, job.Errorf(job.BadInput, "every pair in %s is linked, so there is no link to predict: choose a sparser graph with --graph", name)
	}
	keys := newPairKeys(s.data, network.Shape, network.Shape == graph.Directed, s.job.Seed)
	return holdout{s.data, target, keys, max(fewestParts, network.Count()/mostHidden)}, nil
}

// absentPairs returns how many pairs have no edge, loops aside.
func absentPairs(network edges.Network) float64 {
	n, m := network.Out.Dims()
	absent := float64(n)*float64(m) - float64(len(network.Out.Columns))
	for v := int32(0); network.OneMode() && int(v) < n; v++ {
		if _, loop := slices.BinarySearch(neighbours(network.Out, v), v); !loop {
			absent--
		}
	}
	if network.Shape == graph.Undirected {
		return absent / 2
	}
	return absent
}

// linkTest is the data with some edges hidden, and the pairs to tell apart.
type linkTest struct {
	Data            *graph.Dataset
	Target          int
	Kept            float64 // about what share of the edges
	Present, Absent [][2]int32
}

// hide takes the pairs of parts lo to hi−1 out of every graph on the same
// vertices: another weight column or layer would give them away.
func (h holdout) hide(ctx context.Context, lo, hi int, seed int64) (linkTest, error) {
	hidden := func(u, v int) bool {
		part, _ := bits.Mul64(h.Keys.draw(u, v, 0), uint64(h.Parts))
		return lo <= int(part) && int(part) < hi
	}
	target, err := edges.Load(h.Data.Graphs[h.Target])
	if err != nil {
		return linkTest{}, err
	}
	rest := *h.Data
	rest.Graphs = slices.Clone(rest.Graphs)
	test := linkTest{Data: &rest, Target: h.Target, Kept: 1 - float64(hi-lo)/float64(h.Parts)}
	for i, g := range rest.Graphs {
		network, err := edges.Load(g)
		if err != nil {
			return linkTest{}, err
		}
		if network.OneMode() != target.OneMode() {
			continue
		}
		bothWays := g.Shape == graph.Undirected && target.Shape == graph.Directed
		left, dropped, err := network.Without(ctx, func(u, v int) bool { return hidden(u, v) || bothWays && hidden(v, u) })
		if err != nil {
			return linkTest{}, err
		}
		if rest.Graphs[i] = left.Replace(g); i == h.Target {
			test.Present = dropped
		}
	}
	slices.SortFunc(test.Present, func(a, b [2]int32) int {
		return cmp.Compare(h.Keys.draw(int(a[0]), int(a[1]), 1), h.Keys.draw(int(b[0]), int(b[1]), 1))
	})
	test.Absent = drawAbsent(target, shuffled(h.Keys.Sources), shuffled(h.Keys.Targets), len(test.Present), rand.New(rand.NewPCG(uint64(seed), uint64(lo))))
	return test, nil
}

// drawAbsent draws pairs with no edge, several for each hidden edge.
func drawAbsent(network edges.Network, sources, targets []int32, hidden int, random *rand.Rand) (absent [][2]int32) {
	const perEdge, most, tries = 20, 100_000, 50
	wanted := min(most, perEdge*hidden)
	for try := 0; try < tries*wanted && len(absent) < wanted; try++ {
		u, v := sources[random.IntN(len(sources))], targets[random.IntN(len(targets))]
		if _, linked := slices.BinarySearch(neighbours(network.Out, u), v); !linked && (u != v || !network.OneMode()) {
			absent = append(absent, [2]int32{u, v})
		}
	}
	return absent
}

// examples holds the clues of hidden edges and of absent pairs, row by row.
type examples struct {
	Present, Absent raw.Slice[float64]
}

// examine measures the test's pairs in an embedding of its data.
func (t linkTest) examine(ctx context.Context, x *tall.Matrix, settings job.Embedding) (examples, error) {
	network, err := edges.Load(t.Data.Graphs[t.Target])
	if err != nil {
		return examples{}, err
	}
	p, err := newPairs(ctx, network, x, degreeScaled(settings))
	if err != nil {
		return examples{}, err
	}
	p.kept = t.Kept
	measure := func(list [][2]int32) (rows []float64) {
		for _, pair := range list {
			c := p.clues(pair[0], pair[1], p.shared(pair[0], pair[1]))
			rows = append(rows, c[:]...)
		}
		return rows
	}
	return examples{measure(t.Present), measure(t.Absent)}, nil
}

func degreeScaled(settings job.Embedding) bool { return settings.Scale == job.ScaleDegree }

// halves deals the examples in two.
func (e examples) halves() (halves [2]examples) {
	for i := 0; i < len(e.Present); i += clueCount {
		half := &halves[i/clueCount%2]
		half.Present = append(half.Present, e.Present[i:i+clueCount]...)
	}
	for i := 0; i < len(e.Absent); i += clueCount {
		half := &halves[i/clueCount%2]
		half.Absent = append(half.Absent, e.Absent[i:i+clueCount]...)
	}
	return halves
}

// fit returns a logistic model's weights, with the intercept for even odds beforehand.
func (e examples) fit(ctx context.Context) (*clues, error) {
	present, absent := len(e.Present)/clueCount, len(e.Absent)/clueCount
	if present == 0 || absent == 0 {
		return nil, job.Errorf(job.BadInput, "the graph has too few edges, or too few pairs without one, to learn from: links --link threshold needs neither")
	}
	x, y := tall.New(present+absent, clueCount), regress.Target{Classes: 2, Values: make([]float64, present+absent)}
	for i := range absent {
		x.SetRow(i, e.Absent[i*clueCount:][:clueCount])
	}
	for i := range present {
		x.SetRow(absent+i, e.Present[i*clueCount:][:clueCount])
		y.Values[absent+i] = 1
	}
	model, err := regress.Fit(ctx, x, y, 1)
	if err != nil {
		return nil, err
	}
	weights := new(clues)
	for c := range weights {
		weights[c] = model.Weights.At(c, 1) - model.Weights.At(c, 0)
	}
	weights[clueOne] -= math.Log(float64(present) / float64(absent))
	return weights, nil
}

// auc scores each half of the examples by a model of the other.
func (e examples) auc(ctx context.Context) (regress.Score, error) {
	var present, absent []float64
	halves := e.halves()
	for i, half := range halves {
		weights, err := halves[1-i].fit(ctx)
		if err != nil {
			return regress.Score{}, err
		}
		for row := range slices.Chunk(half.Present, clueCount) {
			present = append(present, floats.Dot(row, weights[:]))
		}
		for row := range slices.Chunk(half.Absent, clueCount) {
			absent = append(absent, floats.Dot(row, weights[:]))
		}
	}
	return regress.AUC(present, absent), nil
}

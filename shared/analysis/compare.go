package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/graphfuse/graphfuse/shared/analysis/edges"
	"github.com/graphfuse/graphfuse/shared/analysis/regress"
	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/batch"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/ingest"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/method"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/shared/sample"
)

// comparison is a latent position test. Its statistic is the Procrustes
// residual between the embedding of First and that of Second, or the Stated positions.
//
// If two graphs come from one process, then for each pair of vertices it is
// equally likely that the graphs' edges are the other way round. So a replicate
// exchanges them for a random half of the pairs, and the test is exact at any
// dimension. Against stated positions, a replicate is a graph drawn from them.
type comparison struct {
	IDs, Columns  *graph.IDs
	First, Second edges.Network
	Keys          pairKeys
	Stated        *result.Dense
	Signs         []float64 // of the stated positions' columns
	Settings      job.Embedding
}

// latent is a graph's positions, and its other factor: the graph is about their product.
type latent struct {
	embedding
	other []*tall.Matrix
}

var replicateComparison = batch.Define("compare", func(ctx context.Context, c *comparison, index int) (float64, error) {
	networks, err := c.replicate(quiet(ctx), index)
	if err != nil {
		return 0, err
	}
	settings := c.Settings
	settings.Tol = max(settings.Tol, 0.02) // the test is exact at any tolerance that all replicates share
	a, b, err := c.place(quiet(ctx), method.Env{}, networks, settings)
	if err != nil {
		return 0, err
	}
	_, residual := procrustes(a, b)
	return residual, nil
})

// replicate returns graphs as chance could have made them. Index 0 gives those observed.
func (c *comparison) replicate(ctx context.Context, index int) ([]edges.Network, error) {
	salt := scramble(uint64(c.Settings.Seed)) + scramble(uint64(index))
	switch {
	case index == 0 && c.Stated != nil:
		return []edges.Network{c.First}, nil
	case index == 0:
		return []edges.Network{c.First, c.Second}, nil
	case c.Stated != nil:
		source, target, err := sample.NewDotProduct(c.Stated, nil, c.Signs).Draw(ctx, int64(salt))
		if err != nil {
			return nil, err
		}
		drawn, err := edges.Load(graph.FromEdges("", graph.Undirected, c.Stated.N, source, target, nil))
		return []edges.Network{drawn}, err
	}
	first, second := edges.Exchange(c.First, c.Second, func(u, v int) bool { return c.Keys.draw(u, v, salt)&1 == 1 })
	return []edges.Network{first, second}, nil
}

// place returns the two sets of positions to be matched.
func (c *comparison) place(ctx context.Context, env method.Env, networks []edges.Network, settings job.Embedding) (a, b latent, err error) {
	if a, err = c.embed(ctx, env, networks[0], settings); err != nil {
		return a, b, err
	}
	if c.Stated == nil {
		b, err = c.embed(ctx, env, networks[1], settings)
		return a, b, err
	}
	x, err := tall.Gather(ctx, c.Stated)
	return a, latent{embedding{x: x}, signed(x, c.Signs)}, err
}

// embed keeps both factors, since positions alone do not tell attraction from repulsion, or an arrow from its reverse.
func (c *comparison) embed(ctx context.Context, env method.Env, network edges.Network, settings job.Embedding) (l latent, err error) {
	settings.Views = network.Shape == graph.Directed
	if l.embedding, err = embed(ctx, env, alone(c.IDs, c.Columns, network, "graph"), settings); err != nil {
		return l, err
	}
	if network.Shape == graph.Undirected {
		l.other = signed(l.x, l.Signs)
		return l, nil
	}
	parts := []result.Rows{l.Columns}
	for _, view := range l.Views {
		parts = append(parts, view.Positions)
	}
	for _, rows := range parts {
		if rows != nil {
			part, err := tall.Gather(ctx, rows)
			if err != nil {
				return l, err
			}
			l.other = append(l.other, part)
		}
	}
	return l, nil
}

// signed returns x with each column times its sign. Missing signs are positive.
func signed(x *tall.Matrix, signs []float64) []*tall.Matrix {
	diagonal := slices.Repeat([]float64{1}, x.D)
	copy(diagonal, signs)
	return []*tall.Matrix{x.Times(tall.NewFactor(mat.NewDiagDense(x.D, diagonal)))}
}

// procrustes returns the orthogonal W that brings both factors of b closest to
// those of a, and the root mean square of ‖A − BW‖ over the factors.
func procrustes(a, b latent) (w *mat.Dense, residual float64) {
	fixed, moving := append([]*tall.Matrix{a.x}, a.other...), append([]*tall.Matrix{b.x}, b.other...)
	cross, energy := mat.NewDense(b.x.D, a.x.D, nil), 0.0
	for i := range fixed {
		cross.Add(cross, tall.Gram(moving[i], fixed[i]))
		energy += fixed[i].Energy() + moving[i].Energy()
	}
	w = method.Procrustes(cross)
	const rounding = 1e-6
	cross.MulElem(cross, w)
	if squared := energy - 2*mat.Sum(cross); squared > rounding*energy {
		residual = math.Sqrt(squared / float64(len(fixed)))
	}
	return w, residual
}

func (s *study) compare(ctx context.Context) error {
	c, names, err := s.newComparison(ctx)
	if err != nil {
		return err
	}
	residuals, done := make([]float64, 1+s.job.Replicates), 0.0
	err = replicateComparison.Map(ctx, c, len(residuals), func(index int, residual float64) error {
		residuals[index], done = residual, done+1
		progress.Report(ctx, progress.Solve, done/float64(1+len(residuals)))
		return nil
	})
	if err != nil {
		return err
	}
	p := regress.PValue(residuals[0], residuals[1:])
	s.findings.Statistic, s.findings.PValue = &residuals[0], &p
	verdict := "differ"
	if p > significance {
		verdict = "could come from one process"
	}
	s.say("%s and %s %s: p = %.3g, from %d replicates in %d dimensions.", names[0], names[1], verdict, p, s.job.Replicates, c.Settings.Dim)
	s.say("Their positions lie %.3g apart; chance alone gives about %.3g.", residuals[0], stat.Mean(residuals[1:], nil))
	return s.showComparison(quiet(ctx), c, names)
}

// newComparison checks the inputs, and returns the test and the names of its two sides.
func (s *study) newComparison(ctx context.Context) (c *comparison, names [2]string, err error) {
	graphs := s.data.Graphs
	if s.job.Positions == "" && len(graphs) != 2 || s.job.Positions != "" && len(graphs) != 1 {
		return nil, names, job.Errorf(job.InvalidJob, "compare takes two graphs, or one with --positions, but the inputs make %d; for a series, use changes", len(graphs))
	}
	if cmp.Or(s.job.Method, job.Joint) != job.Joint || s.job.Reference != "" || s.job.SaveBasis || s.job.BlockWeights != nil || s.data.HasAttributes() {
		return nil, names, job.Errorf(job.InvalidJob, "compare embeds each graph by itself: leave out --method, --reference, --save-basis, --block-weights and any covariates or features")
	}
	s.job.Scale, s.job.Direction = cmp.Or(s.job.Scale, job.ScaleNone), cmp.Or(s.job.Direction, "both")
	s.job.Embedding = s.job.WithDefaults(false)
	c = &comparison{IDs: s.data.IDs, Columns: s.data.Columns, Settings: s.job.Embedding}
	if c.First, err = edges.Load(graphs[0]); err != nil {
		return nil, names, err
	}
	if s.job.Positions != "" {
		return c, [2]string{graphs[0].Name, "positions"}, s.statePositions(ctx, c)
	}
	if graphs[0].Shape != graphs[1].Shape {
		return nil, names, job.Errorf(job.BadInput, "%s and %s are not the same kind of graph: make both directed, undirected or two-mode", graphs[0].Name, graphs[1].Name)
	}
	if c.Second, err = edges.Load(graphs[1]); err != nil {
		return nil, names, err
	}
	c.Keys = newPairKeys(s.data, c.First.Shape, false, s.job.Seed)
	return c, [2]string{graphs[0].Name, graphs[1].Name}, s.chooseDim(quiet(ctx), c)
}

// chooseDim settles an automatic dimension on the sum of the two graphs, which every replicate shares.
func (s *study) chooseDim(ctx context.Context, c *comparison) error {
	if c.Settings.Dim > 0 {
		return nil
	}
	const most = 8 // without a cliff; each column of noise costs power
	e, err := embed(ctx, s.env, alone(c.IDs, c.Columns, edges.Sum([]edges.Network{c.First, c.Second}), "sum"), rough(c.Settings))
	if err != nil {
		return err
	}
	dim := lastCliff(e.spectrum(), e.x.D)
	if dim <= 1 {
		dim = max(min(2, c.IDs.Len()), min(most, e.x.D))
	}
	c.Settings.Dim = job.Dim(dim)
	return nil
}

// statePositions reads the positions, and puts the graph on their vertices.
func (s *study) statePositions(ctx context.Context, c *comparison) error {
	uri, first := s.job.Positions, c.First
	summary, err := s.summaryOf(ctx, uri)
	if err != nil {
		return err
	}
	if scale := cmp.Or(settingsOf(summary).Scale, job.ScaleNone); scale != job.ScaleNone || s.job.Scale != job.ScaleNone {
		return job.Errorf(job.BadInput, "dot products are probabilities only under --scale none: use it to make %s, and to compare", uri)
	}
	if first.Shape != graph.Undirected || first.Out.Weighted() {
		return job.Errorf(job.BadInput, "positions describe an undirected graph without weights, and %s is none: read it with --weight none and without --directed", s.data.Graphs[0].Name)
	}
	if c.IDs, c.Stated, err = ingest.ReadVectors(ctx, s.env.Source, uri); err != nil {
		return err
	}
	if s.job.Dim > 0 && int(s.job.Dim) != c.Stated.D {
		return job.Errorf(job.InvalidJob, "--dim is %d, but %s has %d columns: leave it out", s.job.Dim, uri, c.Stated.D)
	}
	if c.Settings.Dim = job.Dim(c.Stated.D); summary.Spectrum != nil {
		c.Signs = summary.Signs
	}
	renumbered := make([]int32, s.data.IDs.Len())
	for v := range renumbered {
		row, ok := c.IDs.Lookup(s.data.IDs.At(v))
		if !ok {
			return job.Errorf(job.BadInput, "%s has no position for the vertex %q: give one for every vertex", uri, s.data.IDs.At(v))
		}
		renumbered[v] = int32(row)
	}
	var rows, columns []int32
	for u := range int32(len(renumbered)) {
		for _, v := range neighbours(first.Out, u) {
			rows, columns = append(rows, renumbered[u]), append(columns, renumbered[v])
		}
	}
	c.First.Out, s.result.Summary.Vertices = graph.FromEntries(c.Stated.N, c.Stated.N, rows, columns, nil), c.Stated.N
	return nil
}

// showComparison makes the two sides, rotated together, the result's views.
func (s *study) showComparison(ctx context.Context, c *comparison, names [2]string) error {
	networks, _ := c.replicate(ctx, 0)
	a, b, err := c.place(ctx, s.env, networks, c.Settings)
	if err != nil {
		return err
	}
	w, _ := procrustes(a, b)
	rotated, row := b.x.Times(tall.NewFactor(w)), make([]float64, a.x.D)
	views := []result.View{{Name: names[0], Positions: a.x}, {Name: names[1], Positions: rotated}}
	for i, network := range networks {
		views[i].Present = make([]bool, a.x.N)
		for v := range int32(a.x.N) {
			views[i].Present[v] = degree(network.Out, v) > 0 || network.OneMode() && degree(network.Transpose(), v) > 0
		}
	}
	distances := make([]float64, a.x.N)
	mean := a.x.Map(a.x.D, func(v int, from, to []float64) {
		distances[v] = floats.Distance(from, rotated.Row(v, row), 2)
		floats.Scale(0.5, floats.AddTo(to, from, row))
	})
	s.result.Embedding = &result.Embedding{IDs: c.IDs, Positions: mean, Views: views, Spectrum: a.Spectrum, Release: func() {}}
	s.say("Furthest apart: %s.", highest(c.IDs, distances))
	return nil
}

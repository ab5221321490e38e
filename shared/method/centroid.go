package method

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/panel"
	"github.com/graphfuse/graphfuse/shared/progress"
)

// centroid gives each vertex Σ w·g(e) / Σ|w| over its edges e, where g combines the members' vectors.
func (r *run) centroid() error {
	r.expectedSolves = 2
	u, err := r.startingVectors()
	if err != nil {
		return err
	}
	p, err := r.pool()
	if err != nil {
		return err
	}
	if r.CombineFunc != nil {
		return r.customCentroid(p, u)
	}
	round := r.round(p)
	// Every g works term by term, so each panel goes through all the rounds by itself.
	for i, start := range u.Panels {
		x := start
		for k := range r.Rounds {
			next := r.vertices.NewPanel()
			round(next, x, panel.Write{Alpha: 1 - r.Keep})
			if r.Keep > 0 {
				panel.Copy(next, start, panel.Add(r.Keep))
			}
			if k > 0 {
				panel.Free(x)
			}
			if x = next; r.productsMayVanish() {
				if err := r.checkRange(x, min(panel.Width, u.Columns-i*panel.Width), k+1 < r.Rounds); err != nil {
					return err
				}
			}
		}
		panel.Free(start)
		u.Panels[i] = x
		progress.Report(r.ctx, progress.Solve, (float64(r.solves)+float64(i+1)/float64(len(u.Panels)))/float64(r.solves+1))
	}
	r.out.Positions = r.keep(u)
	return nil
}

// round loads the pool, and returns the function that writes one round's result for a panel.
// Over plain edges, with A the weights and m the mass, that is
//
//	mean        (A·u + signed∘u) / 2m
//	product     u ∘ A·u / m
//	difference  Σ A[v][j]·|u[j] − u[v]| / m
//
// and an isolated vertex gets g(u, u).
func (r *run) round(p *pool) func(dst, u panel.Panel, w panel.Write) {
	inverse, own := p.rowFactors(r.Combine)
	factors, ownFactors := r.vertices.LoadColumn(inverse), r.vertices.LoadColumn(own)
	groups := make([]func(dst, u panel.Panel, w panel.Write), len(p.groups))
	for i, g := range p.groups {
		groups[i] = r.groupRound(g, factors)
	}
	return func(dst, u panel.Panel, w panel.Write) {
		if own != nil {
			panel.Scale(dst, u, ownFactors, w)
			w = w.Then()
		}
		for _, pairs := range p.pairs {
			term := w.Times(pairs.factor)
			if r.Combine == "mean" {
				term = term.Times(0.5)
			}
			panel.Product{Matrix: r.matrix(r.vertices, pairs.matrix), Factors: factors, Distance: r.Combine == "difference"}.Apply(dst, u, term)
			w = w.Then()
		}
		if r.Combine == "product" && w.Keep {
			panel.Multiply(dst, u)
		}
		for _, group := range groups {
			group(dst, u, w)
			w = w.Then()
		}
	}
}

// groupRound computes g for each edge of a group, and then each vertex's weighted sum of those.
func (r *run) groupRound(g group, factors panel.Column) func(dst, u panel.Panel, w panel.Write) {
	count, _ := g.members.Dims()
	edges := r.session.NewSpace(count, workBefore(g.members), nil)
	mean := panel.Product{Matrix: edges.LoadMatrix(g.members)}
	if r.Combine == "mean" {
		shares := make([]float64, count)
		for e := range shares {
			shares[e] = 1 / float64(max(1, g.members.Start(e+1)-g.members.Start(e)))
		}
		mean.Factors = edges.LoadColumn(shares)
	}
	sum := panel.Product{Matrix: r.vertices.LoadMatrix(g.incidence.matrix), Factors: factors}
	return func(dst, u panel.Panel, w panel.Write) {
		combined := edges.NewPanel()
		defer panel.Free(combined)
		if r.Combine == "mean" {
			mean.Apply(combined, u, panel.Set)
		} else {
			panel.Fold(combined, mean.Matrix, u, r.Combine == "difference")
		}
		sum.Apply(dst, combined, w.Times(g.incidence.factor))
	}
}

// productsMayVanish reports whether a centroid multiplies so many numbers that it needs float64's range.
func (t *task) productsMayVanish() bool {
	return t.Combine == "product" && (t.Rounds > 1 || t.data.Columns != nil)
}

// checkRange refuses products that have left float64's range, or would in another round.
func (r *run) checkRange(x panel.Panel, columns int, again bool) error {
	limit := 1e280
	if again {
		limit = math.Sqrt(limit)
	}
	for v, row := range rowsOf(panel.Tall{Panels: []panel.Panel{x}, Columns: columns}.Gather()) {
		if size := floats.Norm(row, math.Inf(1)); size != 0 && !(size > 1/limit && size < limit) {
			return job.Errorf(job.InvalidJob, "the products at vertex %q pass the range of a float64: use --combine mean, fewer --rounds, or --vectors with entries near 1 in size", r.data.IDs.At(v))
		}
	}
	return nil
}

package mixture

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/parallel"
)

// Model is a fitted Gaussian mixture.
type Model struct {
	Groups int
	Form   Form

	bic          float64
	coefficients tall.Factor // from monomials to each group's log-density
}

// Posterior returns each point's probability of each group.
func (m *Model) Posterior(x *tall.Matrix) *tall.Matrix {
	shares := m.Form.monomials(x).Times(m.coefficients)
	normalise(shares)
	return shares
}

// normalise turns rows of log-densities into probabilities, and returns the log-likelihood.
func normalise(shares *tall.Matrix) (likelihood float64) {
	row := make([]float64, shares.D)
	for i := range shares.N {
		likelihood += tall.Softmax(shares.Row(i, row))
		shares.SetRow(i, row)
	}
	return likelihood
}

// Fit returns the mixture of the given number of groups whose form has the best BIC.
// The points should be no longer than 1.
func Fit(ctx context.Context, x *tall.Matrix, groups int, seed uint64) (*Model, error) {
	starts, err := bestPartitions(ctx, x, ladder(groups), seed)
	if err != nil {
		return nil, err
	}
	return bestModel(ctx, x, starts[len(starts)-1:])
}

// Choose also picks the number of groups by BIC, up to twice the expected
// number. On many points BIC takes any departure from a Gaussian for one more
// group, so it is offered only as many as k-means finds distinct.
func Choose(ctx context.Context, x *tall.Matrix, expected int, seed uint64) (*Model, error) {
	sizes := slices.Concat(ladder(expected), ladder(2*expected))
	slices.Sort(sizes)
	sizes = slices.DeleteFunc(slices.Compact(sizes), func(size int) bool { return size > max(1, x.N/2) })
	starts, err := bestPartitions(ctx, x, sizes, seed)
	if err != nil {
		return nil, err
	}
	return bestModel(ctx, x, starts[:distinct(x, starts, expected)+1])
}

// distinct returns the last start whose new groups are more than halves of old
// ones. Halving one of k like groups takes off 3/4k of the scatter if it is a
// uniform line, and less if it is rounder or denser in the middle.
// Past the expected number, only a group that halves the scatter counts.
// Where every group overlaps, it returns the start of the expected size.
func distinct(x *tall.Matrix, starts []partition, expected int) int {
	for i := len(starts) - 1; i > 0; i-- {
		before, after := starts[i-1], starts[i]
		needed := 0.75 * float64(after.groups-before.groups) / float64(before.groups)
		if after.groups > expected {
			needed = max(needed, 0.5)
		}
		if 1-after.variance(x)/before.variance(x) > needed {
			return i
		}
	}
	i, found := slices.BinarySearchFunc(starts, expected, func(p partition, size int) int { return cmp.Compare(p.groups, size) })
	if !found {
		i--
	}
	return i
}

// ladder returns the numbers of groups to try: every small one, then wider steps up to most.
func ladder(most int) []int {
	var sizes []int
	for size := 1; size < most; size += max(1, size/6) {
		sizes = append(sizes, size)
	}
	return append(sizes, most)
}

// variance returns the scatter per point and dimension, kept above float32's rounding.
func (p partition) variance(x *tall.Matrix) float64 { return p.scatter/float64(x.N*x.D) + 1e-4 }

// bestPartitions returns the tightest of a few k-means runs at each size.
func bestPartitions(ctx context.Context, x *tall.Matrix, sizes []int, seed uint64) ([]partition, error) {
	const work = 400_000 // points times groups, over all the runs
	runs := make([][]partition, min(8, max(2, work/(x.N*slices.Max(sizes)))))
	err := parallel.For(ctx, len(runs), func(_, run int) (err error) {
		runs[run], err = partitions(ctx, x, sizes, rand.New(rand.NewPCG(seed, uint64(run))))
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, run := range runs[1:] {
		for i, found := range run {
			if found.scatter < runs[0][i].scatter {
				runs[0][i] = found
			}
		}
	}
	return runs[0], nil
}

// bestModel fits every affordable form from every start, and returns the best by BIC.
func bestModel(ctx context.Context, x *tall.Matrix, starts []partition) (*Model, error) {
	const work = 20_000_000 // points times groups times monomials, in one step of EM
	forms, finest := []Form{spherical}, starts[len(starts)-1]
	for _, form := range []Form{diagonal, full} {
		if x.N*finest.groups*form.terms(x.D) <= work {
			forms = append(forms, form)
		}
	}
	models := make([]*Model, len(forms)*len(starts))
	for f, form := range forms {
		monomials := form.monomials(x)
		err := parallel.For(ctx, len(starts), func(_, i int) error {
			models[f*len(starts)+i] = maximise(x, monomials, form, starts[i], finest.variance(x))
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return slices.MinFunc(models, func(a, b *Model) int { return cmp.Compare(a.bic, b.bic) }), nil
}

// maximise runs EM from a partition. Models are comparable only under one typical variance.
func maximise(x, monomials *tall.Matrix, form Form, start partition, typical float64) *Model {
	const rounds, gainPerPoint = 50, 2e-3
	shares, row := tall.New(x.N, start.groups), make([]float64, start.groups)
	for i, label := range start.labels {
		row[label] = 1
		shares.SetRow(i, row)
		row[label] = 0
	}
	model, likelihood, points := &Model{Groups: start.groups, Form: form}, math.Inf(-1), float64(x.N)
	for range rounds {
		moments := tall.Gram(shares, monomials)
		for group := range start.groups {
			form.logDensity(moments.RawRowView(group), x.D, typical)
		}
		model.coefficients = tall.NewFactor(moments.T())
		before := likelihood
		likelihood = normalise(monomials.TimesInto(shares, model.coefficients))
		if likelihood-before < gainPerPoint*points {
			break
		}
	}
	model.bic = float64(start.groups*monomials.D)*math.Log(points) - 2*likelihood
	return model
}

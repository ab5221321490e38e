package regress

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/batch"
	"github.com/graphfuse/graphfuse/shared/raw"
)

// permutations is the input of a permutation test.
type permutations struct {
	Whitened raw.Slice[float64] // X·T row by row, where T·Tᵀ = (XᵀX + λI)⁻¹
	Target   Target
	Seed     uint64
}

// explain gives tr(Yᵀ X (XᵀX + λI)⁻¹ Xᵀ Y): for index 0 of the target as it
// is, and otherwise of a shuffled one. Y is the amounts, or class indicators of unit length.
var explain = batch.Define("permutation", func(_ context.Context, p *permutations, index int) (float64, error) {
	values := slices.Clone(p.Target.Values)
	if index > 0 {
		rand.New(rand.NewPCG(p.Seed, uint64(index))).Shuffle(len(values), func(a, b int) { values[a], values[b] = values[b], values[a] })
	}
	d := len(p.Whitened) / len(values)
	sums, sizes := mat.NewDense(p.Target.Outputs(), d, nil), make([]float64, p.Target.Outputs())
	for i, value := range values {
		output := 0
		if p.Target.Classes > 0 {
			output, value = int(value), 1
		}
		floats.AddScaled(sums.RawRowView(output), value, p.Whitened[i*d:(i+1)*d])
		sizes[output]++
	}
	explained := 0.0
	for output, size := range sizes {
		centred := sums.RawRowView(output)[1:] // whitening leaves the mean in column 0 alone
		explained += floats.Dot(centred, centred) / max(1, size)
	}
	return explained, nil
})

// PermutationTest returns the p-value of "the target has nothing to do with
// x". Its statistic is the variation that a ridge fit explains. The penalty
// depends on x alone, so the test is exact, and a replicate needs no new fit.
func PermutationTest(ctx context.Context, x *tall.Matrix, y Target, replicates int, seed uint64) (float64, error) {
	gram := tall.Gram(x, x)
	typical := (mat.Trace(gram) - gram.At(0, 0)) / float64(x.D)
	whiten, err := whitener(gram, 1, typical+1)
	if err != nil {
		return 0, err
	}
	input := &permutations{make([]float64, x.N*x.D), y, seed}
	if err := x.Times(tall.NewFactor(whiten)).Read(ctx, 0, x.N, input.Whitened); err != nil {
		return 0, err
	}
	statistics := make([]float64, 1+replicates)
	err = explain.Map(ctx, input, len(statistics), func(index int, statistic float64) error {
		statistics[index] = statistic
		return nil
	})
	return PValue(statistics[0], statistics[1:]), err
}

// PValue returns the share of all the statistics, the observed one included,
// that are at least the observed one. Ties within rounding count against it.
func PValue(observed float64, replicates []float64) float64 {
	const rounding = 1e-6
	reached := floats.Count(func(r float64) bool { return r >= observed*(1-rounding)-1e-12 }, replicates)
	return float64(1+reached) / float64(1+len(replicates))
}

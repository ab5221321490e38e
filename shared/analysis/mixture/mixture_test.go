package mixture_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/analysis/mixture"
	"github.com/graphfuse/graphfuse/shared/analysis/tall"
)

// blobs puts point i near corner i mod groups of a cube, displaced by noise(a, b, c) of three normal numbers.
func blobs(groups int, noise func(a, b, c float64) [3]float64) *tall.Matrix {
	random := rand.New(rand.NewPCG(uint64(groups), 1))
	return tall.New(1200, 1).Map(3, func(i int, _, point []float64) {
		for j, offset := range noise(random.NormFloat64(), random.NormFloat64(), random.NormFloat64()) {
			point[j] = float64(i%groups>>j&1) - 0.5 + 0.05*offset
		}
	})
}

func TestChooseFindsGroupsAndForm(t *testing.T) {
	forms := map[mixture.Form]func(a, b, c float64) [3]float64{
		"spherical": func(a, b, c float64) [3]float64 { return [3]float64{a, b, c} },
		"diagonal":  func(a, b, c float64) [3]float64 { return [3]float64{2 * a, b, c / 2} },
		"full":      func(a, b, c float64) [3]float64 { return [3]float64{a, a + b/2, c} },
	}
	for form, noise := range forms {
		for _, groups := range []int{1, 3, 6} { // six is more than are expected
			x := blobs(groups, noise)
			model, err := mixture.Choose(t.Context(), x, 4, 1)
			if err != nil || model.Groups != groups || model.Form != form {
				t.Fatalf("%d %s groups: got %d %s (%v)", groups, form, model.Groups, model.Form, err)
			}
			posterior, row := model.Posterior(x), make([]float64, groups)
			for i := range x.N {
				if floats.MaxIdx(posterior.Row(i, row)) != floats.MaxIdx(posterior.Row(i%groups, row)) {
					t.Fatalf("%d %s groups: point %d is misplaced", groups, form, i)
				}
			}
		}
	}
}

// Between N(−0.3, 0.2²) and N(0.3, 0.2²), Bayes's rule gives log-odds of 15x. The floor on variances softens that a little.
func TestPosteriorFollowsBayesRule(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	x := tall.New(20_000, 1).Map(1, func(i int, _, point []float64) { point[0] = 0.6*float64(i%2) - 0.3 + 0.2*random.NormFloat64() })
	model, err := mixture.Fit(t.Context(), x, 2, 1)
	if err != nil {
		t.Fatal(err)
	}
	x.SetRow(0, []float64{0.1})
	posterior := model.Posterior(x.Slice(0, 1))
	if got, want := max(posterior.At(0, 0), posterior.At(0, 1)), 1/(1+math.Exp(-1.5)); math.Abs(got-want) > 0.04 {
		t.Errorf("probability is %.3f, want %.3f", got, want)
	}
}

func TestEqualPointsAreOneGroup(t *testing.T) {
	x := tall.New(30, 1).Map(2, func(_ int, _, point []float64) { point[0] = 1 })
	if model, err := mixture.Choose(t.Context(), x, 3, 1); err != nil || model.Groups != 1 {
		t.Errorf("got %+v, %v", model, err)
	}
}

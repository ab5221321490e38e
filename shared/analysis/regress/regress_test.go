package regress_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/analysis/regress"
	"github.com/graphfuse/graphfuse/shared/analysis/tall"
)

// generate returns a design, and a target that is effect times its first variable plus unit noise, or that sum's sign.
func generate(seed uint64, n, d, classes int, effect float64) (*tall.Matrix, regress.Target) {
	random := rand.New(rand.NewPCG(seed, 0))
	y := regress.Target{Classes: classes, Values: make([]float64, n)}
	return tall.New(n, 1).Map(d, func(i int, _, row []float64) {
		for j := range row {
			row[j] = random.NormFloat64()
		}
		row[0], y.Values[i] = 1, effect*row[1]+random.NormFloat64()
		if classes > 0 {
			y.Values[i] = (1 + math.Copysign(1, y.Values[i])) / 2
		}
	}), y
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestRidgeSolvesTheNormalEquations(t *testing.T) {
	const penalty = 7
	x, y := generate(1, 50, 11, 0, 2)
	dense := mat.NewDense(x.N, x.D, nil)
	for i := range x.N {
		x.Row(i, dense.RawRowView(i))
	}
	var gram, moments, want mat.Dense
	gram.Mul(dense.T(), dense)
	for j := 1; j < x.D; j++ {
		gram.Set(j, j, gram.At(j, j)+penalty)
	}
	moments.Mul(dense.T(), mat.NewVecDense(x.N, y.Values))
	if err := want.Solve(&gram, &moments); err != nil {
		t.Fatal(err)
	}
	if got := must(regress.Fit(t.Context(), x, y, penalty)).Weights; !mat.EqualApprox(got, &want, 1e-3) {
		t.Errorf("weights are\n%.4f\nwant\n%.4f", mat.Formatted(got.T()), mat.Formatted(want.T()))
	}
}

// With an indicator for a variable, the likeliest probabilities are each cell's frequencies.
func TestLogisticReproducesAContingencyTable(t *testing.T) {
	counts := [2][3]int{{100, 300, 600}, {500, 450, 50}}
	x, y := tall.New(2000, 2), regress.Target{Classes: 3}
	for level, row := range counts {
		for class, count := range row {
			for range count {
				x.SetRow(len(y.Values), []float64{1, float64(level)})
				y.Values = append(y.Values, float64(class))
			}
		}
	}
	predictions := must(regress.Fit(t.Context(), x, y, 1e-3)).Predict(x)
	for level, row := range counts {
		for class, count := range row {
			if got := predictions.At(1000*level, class); math.Abs(got-float64(count)/1000) > 0.005 {
				t.Errorf("level %d, class %d: probability %.4f, want %d in 1000", level, class, got, count)
			}
		}
	}
}

func TestCrossValidationNearsTheBestPossible(t *testing.T) {
	for _, c := range []struct {
		classes      int
		effect, want float64
	}{{0, 1, 0.5}, {0, 0, 0}, {2, 1, 0.75}, {2, 0, 0.5}} {
		x, y := generate(2, 1500, 20, c.classes, c.effect)
		if got := must(regress.CrossValidate(t.Context(), x, y)); math.Abs(got.Value-c.want) > 0.04 {
			t.Errorf("%+v: score %.3f", c, got.Value)
		}
	}
}

func TestPermutationTestIsCalibratedAndPowerful(t *testing.T) {
	const runs = 1000
	for _, classes := range []int{0, 2} {
		null, planted := make([]float64, runs), make([]float64, runs/25)
		for seed := range null {
			x, y := generate(uint64(seed), 40, 12, classes, 0)
			null[seed] = must(regress.PermutationTest(t.Context(), x, y, 99, uint64(seed)))
		}
		for seed := range planted {
			x, y := generate(uint64(seed), 100, 12, classes, 1)
			planted[seed] = must(regress.PermutationTest(t.Context(), x, y, 99, uint64(seed)))
		}
		share := func(ps []float64, level float64) float64 {
			return float64(floats.Count(func(p float64) bool { return p <= level }, ps)) / float64(len(ps))
		}
		for _, level := range []float64{0.05, 0.25, 0.5} {
			if got := share(null, level); math.Abs(got-level) > 3*math.Sqrt(level*(1-level)/runs) {
				t.Errorf("%d classes: %.3f of the null p-values are at most %g", classes, got, level)
			}
		}
		if power := share(planted, 0.05); power < 0.9 {
			t.Errorf("%d classes: power is %.2f", classes, power)
		}
	}
}

func TestSplitDealsEachClassEvenly(t *testing.T) {
	y := regress.Target{Classes: 2, Values: []float64{0, 0, 1, 0, 0, 1, 1, 1, 0, 1}}
	for fold := range regress.Folds {
		if train, test := regress.Split(y, fold); len(train) != 8 || floats.Sum(y.Pick(test).Values) != 1 {
			t.Errorf("fold %d tests rows %v", fold, test)
		}
	}
}

func TestAUCCountsTiesAsHalf(t *testing.T) {
	if got := regress.AUC([]float64{3, 2}, []float64{2, 1, 5, 0}).Value; got != 5.5/8 {
		t.Errorf("AUC is %g, want 5.5/8", got)
	}
}

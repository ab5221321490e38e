package tall_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/result"
)

func randomDense(random *rand.Rand, n, d int) *mat.Dense {
	m := mat.NewDense(n, d, nil)
	m.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, m)
	return m
}

func gather(t *testing.T, m *mat.Dense) *tall.Matrix {
	n, d := m.Dims()
	x, err := tall.Gather(t.Context(), &result.Dense{N: n, D: d, Data: m.RawMatrix().Data})
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func expect(t *testing.T, what string, got *tall.Matrix, want mat.Matrix) {
	t.Helper()
	dense := mat.NewDense(got.N, got.D, nil)
	if err := got.Read(t.Context(), 0, got.N, dense.RawMatrix().Data); err != nil || !mat.EqualApprox(dense, want, 1e-4) {
		t.Errorf("%s of %d × %d differs from gonum's (%v)", what, got.N, got.D, err)
	}
}

func TestProductsMatchGonum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][3]int{{1, 1, 1}, {7, 3, 9}, {33, 8, 8}, {2100, 19, 5}} {
		n, d, k := shape[0], shape[1], shape[2]
		a, small := randomDense(random, n, d), randomDense(random, d, k)
		x := gather(t, a)
		var product, gram mat.Dense
		product.Mul(a, small)
		expect(t, "Times", x.Times(tall.NewFactor(small)), &product)
		gram.Mul(a.T(), &product)
		if !mat.EqualApprox(tall.Gram(x, gather(t, &product)), &gram, 1e-3) {
			t.Errorf("Gram of %v differs from gonum's", shape)
		}
		energies, _ := tall.Axes(x)
		if want := math.Pow(mat.Norm(a, 2), 2); math.Abs(x.Energy()/want-1) > 1e-5 || math.Abs(floats.Sum(energies)/want-1) > 1e-5 {
			t.Errorf("energy of %v is %g and by its axes %g, want %g", shape, x.Energy(), floats.Sum(energies), want)
		}
		expect(t, "Leading", x.Leading(1), a.Slice(0, n, 0, 1))
		expect(t, "Slice", x.Slice(n/2, n), a.Slice(n/2, n, 0, d))
		expect(t, "Pick", x.Pick([]int32{int32(n - 1)}), a.Slice(n-1, n, 0, d))
	}
}

func TestNeighbourSumsIgnoreWeights(t *testing.T) {
	a := graph.FromEntries(2, 3, []int32{0, 0}, []int32{0, 2}, []float64{5, -7})
	sums, err := tall.NeighbourSums(t.Context(), a, gather(t, mat.NewDense(3, 1, []float64{1, 10, 100})), []float32{2, 1, 3})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "NeighbourSums", sums, mat.NewDense(2, 1, []float64{302, 0}))
}

func TestSoftmaxSurvivesLargeValues(t *testing.T) {
	row := []float64{1000, 1000 + math.Log(3), -1000}
	if sum := tall.Softmax(row); math.Abs(sum-1000-math.Log(4)) > 1e-9 || !floats.EqualApprox(row, []float64{0.25, 0.75, 0}, 1e-9) {
		t.Errorf("got %v, with a log-sum of %g", row, sum)
	}
}

package eigen

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/panel"
	"github.com/graphfuse/graphfuse/shared/shard"
)

var spectra = flag.Int("spectra", 60, "random spectra to solve")

// diagonal is an operator with a known spectrum. From a random start it is as hard as any matrix with that spectrum.
type diagonal struct {
	values panel.Column
	cost   float64
}

func (d diagonal) Apply(dst, src panel.Panel, w panel.Write) { panel.Scale(dst, src, d.values, w) }
func (d diagonal) Cost() float64                             { return d.cost }

// withSpectrum returns the problem on a diagonal operator. A low cost invites filtering, and a high one a look at every step.
func withSpectrum(t *testing.T, p Problem, values []float64, double bool, cost float64) Problem {
	session, err := panel.Open(t.Context(), shard.Direct{}, shard.Plan{Blocks: 1, Double: double})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	p.Space = session.NewSpace(len(values), func(row int) int64 { return int64(row) }, func(row int) uint64 { return uint64(row) })
	p.Operator = diagonal{p.Space.LoadColumn(values), cost}
	return p
}

// solve tries float32 first, as the methods do.
func solve(t *testing.T, p Problem, values []float64, cost float64) *Solution {
	t.Helper()
	solution, err := (*Solution)(nil), ErrPrecision
	if p.Tol > 5e-6 {
		solution, err = Solve(t.Context(), withSpectrum(t, p, values, false, cost))
	}
	if errors.Is(err, ErrPrecision) {
		solution, err = Solve(t.Context(), withSpectrum(t, p, values, true, cost))
	}
	if err != nil {
		t.Fatal(err)
	}
	return solution
}

func sortedSingular(kind Kind, values []float64) []float64 {
	var singular []float64
	for _, value := range values {
		singular = append(singular, kind.singular(value))
	}
	slices.SortFunc(singular, func(a, b float64) int { return cmp.Compare(b, a) })
	return singular
}

// checkSolution tests the values against the spectrum, and the vectors against the definition of the tolerance.
func checkSolution(t *testing.T, p Problem, values []float64, got *Solution) {
	t.Helper()
	want, u := append(sortedSingular(p.Kind, values), make([]float64, p.Count)...), got.Vectors.Gather()
	power := 2.0
	if p.Kind == Positive {
		power = 1
	}
	var gram mat.Dense
	gram.Mul(u.T(), u)
	for c, sigma := range got.Singular {
		unit := max(math.Pow(want[c], power), 1e-8*math.Pow(want[0], power))
		if math.Abs(math.Pow(sigma, power)-math.Pow(want[c], power)) > 10*p.Tol*unit {
			t.Fatalf("value %d is %.9g, want %.9g", c, sigma, want[c])
		}
		var residual float64
		for i, value := range values {
			if p.Kind == Symmetric {
				value *= value
			}
			residual = math.Hypot(residual, (value-math.Pow(sigma, power))*u.At(i, c))
		}
		if residual > 1.05*p.Tol*unit {
			t.Fatalf("vector %d has residual %.3g", c, residual/unit)
		}
		for other := range c + 1 {
			expected := 0.0
			if other == c && sigma > 0 {
				expected = 1
			}
			if math.Abs(gram.At(c, other)-expected) > max(1e-12, p.Tol/5) {
				t.Fatalf("vectors %d and %d have product %g", c, other, gram.At(c, other))
			}
		}
	}
}

// awkwardSpectrum has a bulk, which may be missing or tiny, under repeated values, tight clusters and opposite pairs.
func awkwardSpectrum(rng *rand.Rand, kind Kind) (values []float64) {
	sign := func() float64 {
		if kind != Squares && rng.IntN(3) == 0 {
			return -1
		}
		return 1
	}
	pick := func(options ...float64) float64 { return options[rng.IntN(len(options))] }
	edge := pick(0, 1e-5, 1e-2, 0.3, 0.3, 0.6, 0.9)
	for range int(pick(1, 5, 60, 150, 1500, 1500)) {
		values = append(values, sign()*edge*math.Cbrt(rng.Float64())*math.Sqrt(rng.Float64()))
	}
	for range rng.IntN(8) {
		centre, spread, mirrored := sign()*(0.2+rng.Float64()), pick(0, 0, 0, 1e-7, 1e-5, 1e-3, 1e-2), kind == Symmetric && rng.IntN(4) == 0
		for range int(pick(1, 1, 2, 7, 8, 9, 17, 30)) {
			values = append(values, centre*(1+spread*rng.Float64()))
			if mirrored {
				values = append(values, -values[len(values)-1])
			}
		}
	}
	return values
}

func TestAwkwardSpectra(t *testing.T) {
	for seed := range uint64(*spectra) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 0))
			p := Problem{Kind: Kind(rng.IntN(3)), Count: 1 + rng.IntN(48), Tol: []float64{1e-3, 1e-4, 1e-4, 1e-6}[rng.IntN(4)], Seed: seed}
			values, cost := awkwardSpectrum(rng, p.Kind), []float64{1e4, 1e9}[rng.IntN(2)]
			t.Logf("kind %d, %d of %d values from %g, tolerance %g, cost %g", p.Kind, p.Count, len(values), sortedSingular(p.Kind, values)[0], p.Tol, cost)
			checkSolution(t, p, values, solve(t, p, values, cost))

			norm, err := Norm(withSpectrum(t, p, values, true, cost))
			if want := sortedSingular(p.Kind, values)[0]; p.Kind != Positive && (err != nil || math.Abs(norm-want) > p.Tol*want) {
				t.Fatalf("the norm is %.9g (%v), want %.9g", norm, err, want)
			}
		})
	}
}

func bulk(count int, edge float64) []float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = edge * math.Sin(math.Pi*(float64(i)/float64(count)-0.5)) * math.Cbrt(float64(i+1)/float64(count))
	}
	return values
}

func TestChoiceSeesEveryCopy(t *testing.T) {
	values := append(bulk(2000, 0.3), slices.Repeat([]float64{1}, 27)...)
	p := Problem{Kind: Symmetric, Count: 64, Tol: 1e-4, Choose: func(singular []float64) int {
		return max(1, slices.IndexFunc(singular, func(s float64) bool { return s < 0.5 }))
	}}
	got := solve(t, p, values, 1e9)
	if len(got.Singular) != 27 {
		t.Fatalf("kept %d of 27 equal values", len(got.Singular))
	}
	checkSolution(t, p, values, got)
}

// counted counts an operator's products.
type counted struct {
	Operator
	products *int
}

func (c counted) Apply(dst, src panel.Panel, w panel.Write) {
	*c.products++
	c.Operator.Apply(dst, src, w)
}

func TestCloseValuesCostFewProducts(t *testing.T) {
	// Like groups in a large network give such values, and the wanted ones end among them.
	for _, step := range []float64{2e-5, 1.5e-4} {
		values, products := append(bulk(3000, 0.3), 1), 0
		for i := range 19 {
			values = append(values, 0.73*(1+step*float64(i)))
		}
		p := withSpectrum(t, Problem{Kind: Symmetric, Count: 16, Tol: 1e-4}, values, false, 1e9)
		p.Operator = counted{p.Operator, &products}
		got, err := Solve(t.Context(), p)
		if err != nil || products > 70 {
			t.Fatalf("values %g apart took %d products (%v)", step, products, err)
		}
		checkSolution(t, p, values, got)
	}
}

func TestVectorsDoNotDependOnTheStart(t *testing.T) {
	values := append(bulk(500, 0.3), 1, 1, 1, -1, 0.8, -0.7, -0.7)
	p := Problem{Kind: Symmetric, Count: 7, Tol: 1e-9}
	first := solve(t, p, values, 1e9)
	p.Seed = 1
	if !mat.EqualApprox(first.Vectors.Gather(), solve(t, p, values, 1e4).Vectors.Gather(), 1e-7) {
		t.Fatal("two starts gave different vectors")
	}
	if want := []float64{1, 1, 1, -1, 1, -1, -1}; !slices.Equal(first.Signs, want) {
		t.Fatalf("the signs are %v, want %v", first.Signs, want)
	}
}

func TestFloat32KnowsItsLimit(t *testing.T) {
	p := Problem{Kind: Squares, Count: 3, Tol: 1e-4}
	if _, err := Solve(t.Context(), withSpectrum(t, p, append(slices.Repeat([]float64{1e-9}, 300), 1, 3e-7, 2e-7), false, 1e9)); !errors.Is(err, ErrPrecision) {
		t.Fatalf("got %v, want ErrPrecision", err)
	}
}

func TestUnreachableToleranceFails(t *testing.T) {
	p := Problem{Kind: Symmetric, Count: 2, Tol: 1e-18}
	if _, err := Solve(t.Context(), withSpectrum(t, p, append(bulk(300, 0.1), 1, 0.9), true, 1e9)); job.CodeOf(err) != job.NotConverged {
		t.Fatalf("got %v, want %s", err, job.NotConverged)
	}
}

package analysis

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/analysis/edges"
	"github.com/graphfuse/graphfuse/shared/analysis/regress"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
)

// Over every pattern of signs, c must have a mean of zero and the variance s.
func TestShiftHasTheVarianceThatItStates(t *testing.T) {
	const n = 6
	random, l := rand.New(rand.NewPCG(1, 1)), lens{vectors: make([][changeDim]float64, n)}
	for v := range n {
		for j := range changeDim {
			l.vectors[v][j] = random.NormFloat64()
		}
	}
	rows, columns := make([]int32, n), []int32{0, 1, 2, 3, 4, 5}
	before := graph.FromEntries(1, n, rows, columns, slices.Repeat([]float64{10}, n))
	var mean, variance, stated float64
	for signs := range 1 << n {
		weights := make([]float64, n)
		for j := range weights {
			weights[j] = 10 + float64(j*(signs>>j&1*2-1))
		}
		found := l.shiftOf(before, graph.FromEntries(1, n, rows, columns, weights), 0)
		mean, variance, stated = mean+found.c/(1<<n), variance+found.c*found.c/(1<<n), found.s
	}
	if math.Abs(mean) > 1e-9 || math.Abs(variance/stated-1) > 1e-9 {
		t.Errorf("mean %g and variance %g, with %g stated", mean, variance, stated)
	}
}

func TestShiftTestIsCalibratedOnSlowSeries(t *testing.T) {
	const runs, n = 1000, 60
	random := rand.New(rand.NewPCG(2, 2))
	slow := func() []float64 {
		series := []float64{random.NormFloat64()}
		for len(series) < n {
			series = append(series, 0.95*series[len(series)-1]+0.3*random.NormFloat64())
		}
		return series
	}
	var alarms, hits float64
	for range runs {
		a, b := slow(), slow()
		if _, p := shiftTest(a, b); p <= 0.05 {
			alarms++
		}
		floats.Add(b, a)
		if _, p := shiftTest(a, b); p <= 0.05 {
			hits++
		}
	}
	if alarms > 0.07*runs || hits < 0.5*runs {
		t.Errorf("%g false alarms and %g hits in %d", alarms, hits, runs)
	}
}

// A chain of 1,100 diamonds has 2¹¹⁰⁰ shortest paths from end to end.
func TestPathCountsDoNotOverflow(t *testing.T) {
	const diamonds = 1100
	var source, target []int32
	for v := int32(0); v < 3*diamonds; v += 3 {
		source, target = append(source, v, v, v+1, v+2), append(target, v+1, v+2, v+3, v+3)
	}
	network, _ := edges.Load(graph.FromEdges("chain", graph.Directed, 3*diamonds+1, source, target, nil))
	shares, _, err := betweenness(t.Context(), network, []int32{0}, 1)
	if last := shares[3*diamonds-1]; err != nil || floats.HasNaN(shares) || math.Abs(last/shares[3*diamonds-3]-0.5/3) > 1e-6 {
		t.Errorf("the last vertex but one has %g (%v)", last, err)
	}
}

func TestNearTiesGoToTheLowerLossAndThenTheSmaller(t *testing.T) {
	var trials []trial
	for _, score := range [][2]float64{{0.70, 0.1}, {0.80, 0.3}, {0.79, 0.2}, {0.75, 0.4}, {0.79, 0.201}} {
		settings := job.Embedding{Dim: job.Dim(10 - len(trials))}
		trials = append(trials, trial{settings, regress.Score{Value: score[0], Error: 0.02, Loss: score[1]}})
	}
	if got := rankTrials(trials); !slices.Equal(got, []int{4, 2, 1, 3, 0}) {
		t.Errorf("ranked %v", got)
	}
}

package analysis_test

import (
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/graphfuse/graphfuse/shared/job"
)

func compareJob(seed int, dim job.Dim, graphs ...job.Input) job.Job {
	j := jobOn(job.Compare, graphs...)
	j.Dim, j.Replicates, j.Seed = dim, 19, int64(seed)
	return j
}

func TestCompareIsCalibrated(t *testing.T) {
	manyRuns(t)
	for name, c := range map[string]struct {
		dim      job.Dim
		directed bool
	}{"automatic": {0, false}, "too many dimensions": {7, false}, "directed": {2, true}} {
		t.Run(name, func(t *testing.T) {
			ps, model := make([]float64, 60), blocks(2, 0, 0.5, 0.15)
			for seed := range ps {
				random := source(seed)
				ps[seed] = *run(t, compareJob(seed, c.dim, draw(random, 30, c.directed, model), draw(random, 30, c.directed, model))).Summary.PValue
			}
			calibrated(t, ps)
		})
	}
}

func TestCompareHasPower(t *testing.T) {
	manyRuns(t)
	forward := func(u, v int) float64 { return 0.1 + 0.3*float64(u%2*(1-v%2)) }
	for name, c := range map[string]struct {
		a, b     func(u, v int) float64
		directed bool
	}{
		"movers":    {blocks(2, 0, 0.4, 0.1), blocks(2, 8, 0.4, 0.1), false},
		"repulsion": {blocks(2, 0, 0.4, 0.1), blocks(2, 0, 0.1, 0.4), false},
		"density":   {blocks(2, 0, 0.4, 0.1), blocks(2, 0, 0.6, 0.15), false},
		"reversal":  {forward, func(u, v int) float64 { return forward(v, u) }, true},
	} {
		for seed := range 3 {
			random := source(seed)
			r := run(t, compareJob(seed, 0, draw(random, 100, c.directed, c.a), draw(random, 100, c.directed, c.b)))
			if *r.Summary.PValue > 0.05 {
				t.Errorf("%s: %v", name, r.Summary.Answer)
			}
			if d := values(t, r, "consistency", "distance"); name == "movers" && slices.Min(d[:8]) < 2*stat.Mean(d[8:], nil) {
				t.Errorf("the movers lie only %.2f apart", d[:8])
			}
		}
	}
}

func TestCompareFindsAGraphEqualToItself(t *testing.T) {
	g := draw(source(1), 30, false, blocks(2, 0, 0.5, 0.1))
	if s := run(t, compareJob(1, 2, g, g)).Summary; *s.PValue != 1 || *s.Statistic != 0 {
		t.Error(s.Answer)
	}
	refused(t, compareJob(1, 2, g), "two graphs")
	g.Edges.Weight = slices.Repeat([]float64{1e40}, len(g.Edges.Source))
	refused(t, compareJob(1, 2, g, g), "--scale degree")
}

func TestCompareWithPositions(t *testing.T) {
	manyRuns(t)
	const n = 40
	positions := file(t, "positions.csv", "id,x1,x2", n, func(row int) string {
		v := n - 1 - row
		return fmt.Sprintf("%d,0.6,%g", v, 0.5-float64(v%2))
	})
	pValue := func(seed, movers int) float64 {
		j := compareJob(seed, 0, draw(source(seed), n, false, blocks(2, movers, 0.61, 0.11)))
		j.Positions = positions
		return *run(t, j).Summary.PValue
	}
	ps := make([]float64, 100)
	for seed := range ps {
		ps[seed] = pValue(seed, 0)
	}
	calibrated(t, ps)
	if p := pValue(1, 4); p > 0.05 {
		t.Errorf("four movers give p = %g", p)
	}
}

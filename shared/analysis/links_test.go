package analysis_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/graphfuse/graphfuse/shared/job"
)

func allPairs(t *testing.T, n int) string {
	return file(t, "pairs.csv", "source,target", n*n, func(i int) string { return fmt.Sprint(i/n, ",", i%n) })
}

func adjacency(in job.Input) *mat.Dense {
	n := len(in.Edges.IDs)
	a := mat.NewDense(n, n, nil)
	for i, u := range in.Edges.Source {
		if a.Set(u, in.Edges.Target[i], 1); !in.Directed {
			a.Set(in.Edges.Target[i], u, 1)
		}
	}
	return a
}

func TestThresholdLinkIsTheTruncatedDecomposition(t *testing.T) {
	const n, d = 40, 2
	for _, directed := range []bool{false, true} {
		g := draw(source(1), n, directed, blocks(2, 0, 0.1, 0.8)) // the second eigenvalue is negative
		b := adjacency(g)
		for v := range n {
			b.Set(v, v, mat.Sum(b.RowView(v))/(n-1))
		}
		var svd mat.SVD
		var u, want mat.Dense
		svd.Factorize(b, mat.SVDThin)
		svd.UTo(&u)
		want.Product(u.Slice(0, n, 0, d), u.Slice(0, n, 0, d).T(), b)

		j := jobOn(job.Links, g)
		j.Link, j.Scale, j.Dim, j.Tol, j.Pairs = job.LinkThreshold, job.ScaleNone, d, 1e-7, allPairs(t, n)
		r := run(t, j)
		if got := mat.NewDense(n, n, values(t, r, "links", "score")); !mat.EqualApprox(got, &want, 1e-4) {
			t.Errorf("directed %v: the scores are not the reconstruction", directed)
		}
		if ps := values(t, r, "links", "probability"); slices.Min(ps) < 0 || slices.Max(ps) > 1 {
			t.Errorf("probabilities run from %g to %g", slices.Min(ps), slices.Max(ps))
		}
	}
}

func TestLinkProbabilitiesMatchTheModel(t *testing.T) {
	const n = 200
	for _, c := range [][2]float64{{0.2, 0.02}, {0.02, 0.2}} {
		truth := blocks(2, 0, c[0], c[1])
		j := jobOn(job.Links, draw(source(2), n, false, truth))
		j.Dim, j.Pairs = 2, allPairs(t, n)
		a, found := adjacency(j.Graphs[0]), map[float64][]float64{}
		for i, p := range values(t, run(t, j), "links", "probability") {
			if u, v := i/n, i%n; u != v && a.At(u, v) == 0 {
				found[truth(u, v)] = append(found[truth(u, v)], p)
			}
		}
		for want, ps := range found {
			if got := stat.Mean(ps, nil); math.Abs(got-want) > 0.04 {
				t.Errorf("%v: pairs with probability %g get %.3f", c, want, got)
			}
		}
	}
}

// Any skill on a random graph would come from a leak, here through a second copy of it.
func TestHiddenEdgesDoNotLeak(t *testing.T) {
	g := draw(source(3), 200, false, blocks(1, 0, 0.06, 0))
	j := jobOn(job.Links, g, g)
	j.Dim = 40
	reuse := jobOn(job.Links, g, g)
	reuse.Saved = save(t, j)
	for _, j := range []job.Job{j, reuse} {
		if s := run(t, j).Summary; math.Abs(*s.Score-0.5) > 0.07 {
			t.Error(s.Answer)
		}
	}
}

func TestTopLinksAreTheBestOfAllPairs(t *testing.T) {
	const n, top = 90, 25
	for _, directed := range []bool{false, true} {
		j := jobOn(job.Links, draw(source(4), n, directed, func(u, v int) float64 { return 0.8 * math.Exp(-math.Abs(float64(u-v))/6) }))
		j.Dim, j.Pairs = 8, allPairs(t, n)
		var want []float64
		a := adjacency(j.Graphs[0])
		for i, score := range values(t, run(t, j), "links", "score") {
			if u, v := i/n, i%n; a.At(u, v) == 0 && (u < v || directed && u > v) {
				want = append(want, score)
			}
		}
		slices.Sort(want)
		slices.Reverse(want)
		j.Pairs, j.Top = "", top
		if got := values(t, run(t, j), "links", "score"); !slices.Equal(got, want[:top]) {
			t.Errorf("directed %v: got %.3f, want %.3f", directed, got, want[:top])
		}
	}
}

func TestLinksJoinTwoModes(t *testing.T) {
	g := draw(source(5), 60, true, blocks(3, 0, 0.7, 0.02))
	g.Directed, g.TwoMode = false, true
	j := jobOn(job.Links, g)
	j.Dim, j.Top = 3, 50
	r := run(t, j)
	targets := values(t, r, "links", "target")
	for row, source := range values(t, r, "links", "source") {
		if int(source)%3 != int(targets[row])%3 {
			t.Errorf("%g and %g are of different groups", source, targets[row])
		}
	}
}

func TestLinksSayWhatTheyNeed(t *testing.T) {
	refused(t, jobOn(job.Links, draw(source(1), 5, false, blocks(1, 0, 0.8, 0))), "at least 20")
	j := jobOn(job.Links, draw(source(1), 12, false, blocks(1, 0, 1, 0)))
	refused(t, j, "every pair")
	j.Graph = "other"
	refused(t, j, `no graph is called "other"`)
}

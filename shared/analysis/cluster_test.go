package analysis_test

import (
	"math"
	"slices"
	"testing"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/result"
)

// purity is the share of vertices whose cluster is the commonest in their group, v mod groups.
func purity(t *testing.T, r *result.Result, groups int) float64 {
	counts, clusters := make([][64]int, groups), values(t, r, "clusters", "cluster")
	for row, id := range values(t, r, "clusters", "id") {
		counts[int(id)%groups][int(clusters[row])]++
	}
	right := 0
	for _, count := range counts {
		right += slices.Max(count[:])
	}
	return float64(right) / float64(len(clusters))
}

func TestClusterFindsPlantedGroups(t *testing.T) {
	for name, c := range map[string]struct {
		groups          int
		within, between float64
		directed        bool
		method          string
	}{
		"sparse":    {3, 0.05, 0.004, false, ""},
		"many":      {10, 0.4, 0.01, false, ""},
		"repelling": {2, 0.005, 0.08, false, ""},
		"directed":  {4, 0.1, 0.01, true, ""},
		"centroid":  {3, 0.1, 0.004, false, job.Centroid},
	} {
		t.Run(name, func(t *testing.T) {
			j := jobOn(job.Cluster, draw(source(1), 600, c.directed, blocks(c.groups, 0, c.within, c.between)))
			j.Method = c.method
			if r := run(t, j); r.Summary.Groups != c.groups || purity(t, r, c.groups) < 0.96 {
				t.Errorf("found sizes %v with purity %.2f, want %d groups", r.Summary.GroupSizes, purity(t, r, c.groups), c.groups)
			}
		})
	}
}

// Covariates add columns of noise above the graph's, along which a group must not be cut.
func TestClusterKeepsGroupsWholeBesideCovariates(t *testing.T) {
	j := jobOn(job.Cluster, draw(source(1), 900, false, blocks(3, 0, 0.1, 0.005)))
	j.Covariates = []job.Input{{URI: people(t, 900)}}
	if r := run(t, j); r.Summary.Groups != 3 || purity(t, r, 3) < 0.99 {
		t.Error(r.Summary.Answer)
	}
}

func TestClusterFindsNothingInRandomGraphs(t *testing.T) {
	for seed, c := range []struct {
		n             int
		density, skew float64
	}{{60, 0.3, 0}, {200, 0.1, 0}, {500, 0.016, 0}, {400, 0.05, 0.4}} {
		activity := func(v int) float64 { return (1 - c.skew) * math.Pow(float64(c.n)/float64(v+1), c.skew) }
		g := draw(source(seed), c.n, false, func(u, v int) float64 { return c.density * activity(u) * activity(v) })
		if r := run(t, jobOn(job.Cluster, g)); r.Summary.Groups != 1 {
			t.Errorf("%+v: found sizes %v", c, r.Summary.GroupSizes)
		}
	}
}

func TestClusterGivesTheGroupsAskedFor(t *testing.T) {
	j := jobOn(job.Cluster, draw(source(1), 120, false, blocks(4, 0, 0.6, 0.03)))
	for _, j.Groups = range []int{1, 2, 4} {
		if r := run(t, j); r.Summary.Groups != j.Groups || purity(t, r, 4) < 0.98 {
			t.Errorf("asked for %d: sizes %v", j.Groups, r.Summary.GroupSizes)
		}
	}
	j.Groups = 121
	refused(t, j, "only 120 vertices")
}

func TestSimilarListsTheSameGroup(t *testing.T) {
	j := jobOn(job.Similar, draw(source(1), 150, false, blocks(3, 0, 0.5, 0.02)))
	j.To, j.Dim, j.Top = []string{"1", "4"}, 3, 48
	r := run(t, j)
	ids, distances := values(t, r, "similar", "id"), values(t, r, "similar", "distance")
	if len(ids) != 48 || !slices.IsSorted(distances) || slices.ContainsFunc(ids, func(id float64) bool { return int(id)%3 != 1 || id < 5 }) {
		t.Errorf("got %v at %.3f", ids, distances)
	}
	j.To = []string{"nobody"}
	refused(t, j, `"nobody" is no vertex`)
}

func TestSimilarMeasuresCosinesOfSavedVectors(t *testing.T) {
	rows := []string{"a,2,0", "b,0,1", "c,3,3", "d,-1,0", "nowhere,0,0"}
	j := job.Job{Kind: job.Similar}
	j.Saved, j.To = file(t, "vectors.csv", "id,x1,x2", len(rows), func(i int) string { return rows[i] }), []string{"a"}
	r := run(t, j)
	if got := values(t, r, "similar", "distance"); !slices.Equal(texts(t, r, "similar", "id"), []string{"c", "b", "d"}) || math.Abs(got[0]-1+math.Sqrt(0.5)) > 1e-6 || got[2] != 2 {
		t.Errorf("got %v at %v", texts(t, r, "similar", "id"), got)
	}
	j.To = []string{"nowhere"}
	refused(t, j, "sits at the origin")
	j.Dim = 3
	refused(t, j, "cannot apply")
}

package analysis_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/graph/network"
	"gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/stat"

	"github.com/graphfuse/graphfuse/shared/job"
)

func TestBetweennessMatchesGonum(t *testing.T) {
	const n = 30
	for c := range 4 {
		directed, weighted, random := c%2 == 1, c >= 2, source(c)
		in, g := draw(random, n, directed, blocks(2, 0, 0.15, 0.03)), simple.NewWeightedDirectedGraph(0, math.Inf(1))
		for i, u := range in.Edges.Source {
			length, v := 1.0, in.Edges.Target[i]
			if weighted {
				length = float64(int(1) << random.IntN(3))
				in.Edges.Weight = append(in.Edges.Weight, 1/length)
			}
			if g.SetWeightedEdge(g.NewWeightedEdge(simple.Node(u), simple.Node(v), length)); !directed {
				g.SetWeightedEdge(g.NewWeightedEdge(simple.Node(v), simple.Node(u), length))
			}
		}
		paths, r := path.DijkstraAllPaths(g), run(t, jobOn(job.Rank, in))
		want, got := network.BetweennessWeighted(g, paths), values(t, r, "vertices", "betweenness")
		for row, id := range values(t, r, "vertices", "id") {
			if math.Abs(got[row]*(n-1)*(n-2)-want[int64(id)]) > 1e-3 {
				t.Errorf("case %d, vertex %g: %g paths, want %g", c, id, got[row]*(n-1)*(n-2), want[int64(id)])
			}
		}
		wantEdges, sources, targets := network.EdgeBetweennessWeighted(g, paths), values(t, r, "edges", "source"), values(t, r, "edges", "target")
		if len(sources) != len(in.Edges.Source) {
			t.Errorf("case %d: %d edges of %d", c, len(sources), len(in.Edges.Source))
		}
		for row, share := range values(t, r, "edges", "betweenness") {
			u, v := int64(sources[row]), int64(targets[row])
			want := wantEdges[[2]int64{u, v}]
			if !directed {
				want += wantEdges[[2]int64{v, u}]
			}
			if math.Abs(share*n*(n-1)-want) > 1e-3 {
				t.Errorf("case %d, edge %d–%d: %g paths, want %g", c, u, v, share*n*(n-1), want)
			}
		}
	}
}

func TestSampledBetweennessFollowsTheExact(t *testing.T) {
	j := jobOn(job.Rank, draw(source(1), 400, false, func(u, v int) float64 { return 2 / math.Sqrt(float64((u+1)*(v+1))) }))
	j.Dim = 2
	exact := values(t, run(t, j), "vertices", "betweenness")
	j.Searches = 40
	sampled := values(t, run(t, j), "vertices", "betweenness")
	if r, ratio := stat.Correlation(exact, sampled, nil), floats.Sum(sampled)/floats.Sum(exact); r < 0.97 || math.Abs(ratio-1) > 0.1 {
		t.Errorf("correlation %.3f, and ratio of totals %.2f", r, ratio)
	}
}

func TestRankFindsTheBridge(t *testing.T) {
	const middle = 16
	j := jobOn(job.Rank, draw(source(1), middle+1, false, func(u, v int) float64 {
		if v == middle && u < 4 || v < middle && u%2 == v%2 {
			return 1
		}
		return 0
	}))
	j.Groups, j.Path = 2, []string{"10", "11"}
	r := run(t, j)
	for _, column := range []string{"bridging", "betweenness"} {
		if top := texts(t, r, "vertices", "id")[floats.MaxIdx(values(t, r, "vertices", column))]; top != "16" {
			t.Errorf("vertex %s has the highest %s", top, column)
		}
	}
	if s := r.Summary; len(s.Path) != 5 || s.Path[2] != "16" || *s.PathLength != 4 {
		t.Errorf("the route is %v", s.Path)
	}
}

func TestRankFindsSourcesAndSinks(t *testing.T) {
	j := jobOn(job.Rank, draw(source(1), 60, true, func(u, v int) float64 {
		if u == 0 || v == 1 {
			return 0.9
		}
		return 0.1 * float64(min(1, v))
	}))
	j.Path = []string{"1", "0"}
	r := run(t, j)
	ids := texts(t, r, "vertices", "id")
	got := []string{ids[floats.MaxIdx(values(t, r, "vertices", "source"))], ids[floats.MaxIdx(values(t, r, "vertices", "sink"))]}
	if !slices.Equal(got, []string{"0", "1"}) || r.Summary.Path != nil {
		t.Errorf("the source and sink are %v, and the route against the arrows %v", got, r.Summary.Path)
	}
}

package analysis

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/analysis/mixture"
	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/result"
)

// grouping puts each vertex in a group. The groups count from 0, the largest first.
type grouping struct {
	labels        []int32
	probabilities []float64
	sizes         []int
}

func (s *study) cluster(ctx context.Context) error {
	groups, err := s.group(progress.Part(ctx, 0, 0.9))
	if err != nil {
		return err
	}
	s.table("clusters", len(groups.labels), result.Column{Name: "id", Text: s.data.IDs.At}, groups.column(), numbers("probability", groups.probabilities))
	if len(groups.sizes) == 1 {
		s.say("One group: the embedding shows no split among the %d vertices.", len(groups.labels))
		return nil
	}
	sizes := make([]string, len(groups.sizes))
	for i, size := range groups.sizes {
		sizes[i] = strconv.Itoa(size)
	}
	s.say("%d groups, of sizes %s.", len(sizes), listed(sizes, 12))
	sure := floats.Count(func(p float64) bool { return p >= 0.9 }, groups.probabilities)
	share := float64(sure) / float64(len(groups.labels))
	s.say("%.0f%% of the vertices are placed with a probability of 0.9 or more.", 100*share)
	if share < 0.75 {
		s.say("The groups overlap so much that they may only be slices of one cloud.")
	}
	return nil
}

func (g grouping) column() result.Column {
	return result.Column{Name: "cluster", Integer: func(v int) int64 { return int64(g.labels[v]) + 1 }}
}

// group embeds, fits a mixture to a sample of the vertices' directions, and places every vertex.
func (s *study) group(ctx context.Context) (grouping, error) {
	n, wanted := s.data.IDs.Len(), s.job.Groups
	if wanted > n {
		return grouping{}, job.Errorf(job.InvalidJob, "--groups is %d, but there are only %d vertices: ask for fewer", wanted, n)
	}
	e, err := s.embedding(ctx)
	if err != nil {
		return grouping{}, err
	}
	x, expected, err := s.groupAxes(quiet(ctx), e)
	if err != nil {
		return grouping{}, err
	}
	unit, lengths := directions(x)
	placed := slices.DeleteFunc(s.order(), func(v int32) bool { return lengths[v] == 0 })
	if len(placed) < max(1, wanted) {
		return grouping{}, job.Errorf(job.BadInput, "only %d vertices have a position, too few for %d groups: ask for fewer, or give more edges", len(placed), max(1, wanted))
	}
	if len(placed) < n {
		s.note("vertices with no edges, or in parts too small for the embedding, join the largest group with its share as their probability: there are %d", n-len(placed))
	}
	const fewest, perGroup, most = 4000, 250, 30_000
	sample := unit.Pick(placed[:min(len(placed), max(fewest, perGroup*expected), most)])
	fit := mixture.Choose
	if wanted > 0 || expected == 1 {
		fit = mixture.Fit
	}
	model, err := fit(ctx, sample, expected, uint64(s.job.Seed))
	if err != nil {
		return grouping{}, err
	}
	groups, err := assign(ctx, model, unit, lengths)
	if len(groups.sizes) < wanted {
		s.note("the positions support only %d of the %d groups asked for", len(groups.sizes), wanted)
	}
	s.findings.Groups, s.findings.GroupSizes = len(groups.sizes), groups.sizes
	s.findings.Covariance, s.findings.DimUsed = string(model.Form), x.D
	return groups, err
}

// assign gives each vertex its likeliest group, and those of length zero the largest.
func assign(ctx context.Context, model *mixture.Model, unit *tall.Matrix, lengths []float64) (grouping, error) {
	g := grouping{labels: make([]int32, unit.N), probabilities: make([]float64, unit.N)}
	err := parallel.Ranges(ctx, unit.N, tall.Chunk, func(_, lo, hi int) error {
		posterior, row := model.Posterior(unit.Slice(lo, hi)), make([]float64, model.Groups)
		for v := lo; v < hi; v++ {
			best := floats.MaxIdx(posterior.Row(v-lo, row))
			g.labels[v], g.probabilities[v] = int32(best), row[best]
		}
		return nil
	})
	if err != nil {
		return g, err
	}
	sizes, bySize, placed := make([]int, model.Groups), make([]int, model.Groups), 0
	for v, label := range g.labels {
		if lengths[v] > 0 {
			sizes[label]++
			placed++
		}
	}
	for label := range bySize {
		bySize[label] = label
	}
	slices.SortStableFunc(bySize, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	renamed := make([]int32, model.Groups)
	for rank, label := range bySize {
		if renamed[label] = int32(rank); sizes[label] > 0 {
			g.sizes = append(g.sizes, sizes[label])
		}
	}
	for v, label := range g.labels {
		if g.labels[v] = renamed[label]; lengths[v] == 0 {
			g.labels[v], g.probabilities[v] = 0, float64(g.sizes[0])/float64(placed)
		}
	}
	g.sizes[0] += unit.N - placed
	return g, nil
}

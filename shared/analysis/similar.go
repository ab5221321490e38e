package analysis

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/result"
)

// similar lists the vertices with the least mean cosine distance to the given ones.
func (s *study) similar(ctx context.Context) error {
	given := make([]int, len(s.job.To))
	for i, id := range s.job.To {
		var err error
		if given[i], err = s.vertex("--to", id); err != nil {
			return err
		}
	}
	e, err := s.embedding(ctx)
	if err != nil {
		return err
	}
	unit, lengths := directions(e.x)
	centre, row := make([]float64, unit.D), make([]float64, unit.D)
	for i, v := range given {
		if lengths[v] == 0 {
			return job.Errorf(job.BadInput, "--to %q sits at the origin, so nothing resembles it: it has no edges, or lies in a part too small for %d dimensions; try a larger --dim or --method centroid", s.job.To[i], unit.D)
		}
		floats.AddScaled(centre, 1/float64(len(given)), unit.Row(v, row))
	}
	for _, v := range given {
		lengths[v] = 0
	}
	cosines, best := unit.Times(tall.NewFactor(mat.NewVecDense(unit.D, centre))), newLeaders(s.job.Top)
	for v, length := range lengths {
		if length > 0 {
			best.offer(entry{score: cosines.At(v, 0), u: int32(v)})
		}
	}
	nearest := best.sorted()
	id := func(row int) string { return s.data.IDs.At(int(nearest[row].u)) }
	distance := func(row int) float64 { return max(0, 1-nearest[row].score) }
	s.table("similar", len(nearest), result.Column{Name: "id", Text: id}, result.Column{Name: "distance", Number: distance})
	s.say("Most like %s, by cosine distance: %s.", listed(s.job.To, shown), firstFew(len(nearest), func(i int) string {
		return fmt.Sprintf("%s (%.3f)", id(i), distance(i))
	}))
	return nil
}

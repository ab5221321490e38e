package result

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/parallel"
)

// ConsistencyTable is the name of the table that [Consistency] returns.
const ConsistencyTable = "consistency"

// Consistency says how far apart each vertex's two or more views lie:
//
//	distance  the root mean square of ‖a − b‖ over the pairs of views
//	relative  that, over the root mean square of ‖a‖ + ‖b‖: from 0 to 1
//	present   the number of graphs in which the vertex has an edge
func Consistency(ctx context.Context, ids *graph.IDs, views []View) (Table, error) {
	n, d := views[0].Positions.Dims()
	distance, relative := make([]float64, n), make([]float64, n)
	size, k := max(1, min(n, chunkRows(d))), float64(len(views))
	scratch := make([]spread, parallel.Threads(ctx))
	err := parallel.Ranges(ctx, n, size, func(thread, lo, hi int) error {
		s := &scratch[thread]
		s.reset(hi-lo, d)
		for _, view := range views {
			if err := view.Positions.Read(ctx, lo, hi, s.view); err != nil {
				return err
			}
			s.add()
		}
		for i, sums := range s.sums {
			// Over the pairs, Σ‖a − b‖² = k Σ‖a − mean‖² and Σ(‖a‖ + ‖b‖)² = (k − 2) Σ‖a‖² + (Σ‖a‖)².
			distance[lo+i] = math.Sqrt(2 * sums.deviation / (k - 1))
			if sums.deviation > 0 {
				relative[lo+i] = min(1, math.Sqrt(k*sums.deviation/((k-2)*sums.square+sums.norm*sums.norm)))
			}
		}
		return nil
	})
	present := countPresent(n, views)
	return Table{Name: ConsistencyTable, Rows: n, Columns: []Column{
		{Name: "id", Text: ids.At},
		{Name: "distance", Number: func(row int) float64 { return distance[row] }},
		{Name: "relative", Number: func(row int) float64 { return relative[row] }},
		{Name: "present", Integer: func(row int) int64 { return int64(present[row]) }},
	}}, err
}

// spread runs Welford's recurrence over the views of a range of vertices.
type spread struct {
	views      int
	view, mean []float64
	sums       []spreadSums
}

type spreadSums struct{ deviation, norm, square float64 }

func (s *spread) reset(rows, d int) {
	s.views = 0
	s.view = append(s.view[:0], make([]float64, rows*d)...)
	s.mean = append(s.mean[:0], make([]float64, rows*d)...)
	s.sums = append(s.sums[:0], make([]spreadSums, rows)...)
}

func (s *spread) add() {
	s.views++
	d, share := len(s.view)/len(s.sums), 1/float64(s.views)
	for i := range s.sums {
		row, mean, sums := s.view[i*d:(i+1)*d], s.mean[i*d:(i+1)*d], &s.sums[i]
		square := floats.Dot(row, row)
		sums.square += square
		sums.norm += math.Sqrt(square)
		floats.Sub(row, mean)
		sums.deviation += (1 - share) * floats.Dot(row, row)
		floats.AddScaled(mean, share, row)
	}
}

func countPresent(n int, views []View) []int32 {
	counts := make([]int32, n)
	for _, view := range views {
		for v, present := range view.Present {
			if present {
				counts[v]++
			}
		}
	}
	return counts
}

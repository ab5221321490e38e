package eigen

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/panel"
	"github.com/graphfuse/graphfuse/shared/progress"
)

// solver is one solve. Its exported fields are what a checkpoint keeps.
type solver struct {
	problem   Problem
	valueOnly bool

	basis  `msgpack:",inline"`
	Filter filter
	Wanted int
	Choice choice
	Search search

	Products int
	Expected int    // the products by which the pairs should have converged, or 0
	Failures int    // of the true residual
	Streams  uint64 // random panels drawn
	// Best is the least excess since the last fresh start, to a factor of 2, and BestAt when it was reached.
	Best   float64
	BestAt int
}

// Solve returns the problem's eigenpairs. It fails with [ErrPrecision] or [job.NotConverged].
func Solve(ctx context.Context, problem Problem) (*Solution, error) {
	s := newSolver(problem)
	if err := s.begin(); err != nil {
		return nil, err
	}
	for {
		pairs, err := s.advance()
		if err != nil {
			return nil, err
		}
		s.choose(pairs)
		excess := s.worstExcess(pairs)
		progress.Report(ctx, progress.Solve, max(0, 1+math.Log(max(1, min(excess, s.Best)))/math.Log(problem.Tol)))
		if excess > 1 || !s.settled(pairs) {
			err = s.proceed(pairs, excess)
		} else if !s.lookFurther(pairs) {
			var solution *Solution
			if solution, err = s.conclude(pairs); solution != nil {
				return solution, nil
			}
		}
		if err != nil {
			return nil, err
		}
	}
}

func newSolver(problem Problem) *solver {
	s := &solver{problem: problem, Wanted: problem.Count, Best: math.Inf(1)}
	if problem.Choose != nil {
		s.Choice.Stage = rough
	}
	return s
}

// begin resumes from a checkpoint, or starts at random.
func (s *solver) begin() (err error) {
	if s.problem.Checkpoints != nil {
		saved := solver{problem: s.problem}
		if saved.panels, err = s.problem.Checkpoints.Restore(&saved, s.problem.Space); len(saved.panels) > 0 {
			*s = saved
			return err
		}
	}
	s.replaceNext(s.random())
	return err
}

func (s *solver) random() panel.Panel {
	s.Streams++
	return s.problem.Space.Uniform(s.problem.Seed<<20 + s.Streams)
}

// limit returns the panels at which V is full. A space that is hardly larger is spanned whole.
func (s *solver) limit() int {
	limit := basisLimit(s.Wanted)
	if whole := panel.Count(s.problem.Space.Rows()); whole <= limit+2 {
		return whole + limit
	}
	return limit
}

// advance extends the basis until it is worth looking at, and returns its Ritz pairs.
func (s *solver) advance() ([]pair, error) {
	for steps := 1; !s.exhausted(); steps++ {
		s.extend(func(dst, src panel.Panel) { s.Filter.apply(s.problem.Operator, dst, src) })
		if err := s.problem.Space.Err(); err != nil {
			return nil, err
		}
		if s.Products += max(1, s.Filter.Degree); s.size() >= s.limit() || s.worthLooking(steps) {
			break
		}
	}
	if s.coupling == nil {
		s.coupling = mat.NewDense(width, width, nil)
	}
	pairs := s.ritz()
	if len(pairs) > 0 && (math.IsNaN(pairs[0].value) || s.beyondFloat32(pairs)) {
		return nil, s.giveUp(math.Inf(1))
	}
	return pairs, nil
}

// giveUp ends a solve whose relative residual will not fall below the one given.
func (s *solver) giveUp(residual float64) error {
	if !s.problem.Space.Double() {
		return ErrPrecision
	}
	return job.Errorf(job.NotConverged, "the solver reached a residual of %.1e after %d products, short of the tolerance %g: raise --tol, lower --dim, or tame the weights with --transform log",
		residual, s.Products, s.problem.Tol)
}

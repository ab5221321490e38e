package eigen

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/panel"
	"github.com/graphfuse/graphfuse/shared/progress"
)

// solver is one solve. Its exported fields are what a checkpoint keeps.
type solver struct {
	problem Problem
	basis   `msgpack:",inline"`
	Filter  filter
	Wanted  int
	Choice  choice
	Search  search

	Products int
	Failures int    // of the true residual
	Streams  uint64 // random panels drawn
	// Best is the least excess since the last fresh start, to a factor of 2, and BestAt when it was reached.
	Best   float64
	BestAt int
}

var Trace func(format string, args ...any)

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
		if Trace != nil {
			Trace("products %d basis %d wanted %d excess %.3g settled %v filter %v last %v", s.Products, s.size(), s.Wanted, excess, s.settled(pairs), s.Filter, pairs[min(len(pairs), s.Wanted)-1].value)
		}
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

// Times in sparse entries, of about a nanosecond each: a pass over a panel's
// row, a step's fixed part, and decomposing H for each cube of its order.
const (
	rowCost       = 0.6
	stepCost      = 50e3
	decomposeCost = 1.2
)

// overhead is the time of a step's work other than its products, with its share of a restart.
func (s *solver) overhead() float64 {
	order := float64(basisLimit(s.Wanted) * width)
	return stepCost + rowCost*float64(s.problem.Space.Rows())*(10+2.5*order/width) + decomposeCost*order*order*2*width
}

// advance extends the basis until it is worth looking at, and returns its Ritz pairs.
func (s *solver) advance() ([]pair, error) {
	for work := 0.0; !s.exhausted(); {
		s.extend(func(dst, src panel.Panel) { s.Filter.apply(s.problem.Operator, dst, src) })
		if err := s.problem.Space.Err(); err != nil {
			return nil, err
		}
		products := max(1, s.Filter.Degree)
		s.Products += products
		work += stepCost + float64(products)*s.problem.Operator.Cost() + rowCost*float64(s.problem.Space.Rows()*2*s.size())
		order := float64(s.size() * width)
		if s.size() >= s.limit() || (order > float64(s.Wanted) && work > 4*decomposeCost*order*order*order) {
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

// beyondFloat32 reports whether the last wanted value drowns in the rounding of the first.
func (s *solver) beyondFloat32(pairs []pair) bool {
	last := 0
	if s.Choice.Stage != rough {
		last = min(len(pairs), s.Wanted) - 1
	}
	return !s.problem.Space.Double() && pairs[last].reach < 1e-5*s.magnitude(pairs)
}

// magnitude returns what the operator's rounding errors are relative to.
func (s *solver) magnitude(pairs []pair) float64 {
	largest := max(math.Abs(pairs[0].value), math.Abs(pairs[len(pairs)-1].value))
	return max(largest, math.Sqrt(largest*s.problem.Cancelled))
}

// null reports whether a pair is past the operator's rank.
func (s *solver) null(p pair, pairs []pair) bool {
	if s.problem.Kind == Positive {
		return p.reach <= 1e-11*s.magnitude(pairs)
	}
	return p.reach <= 2e-14*s.magnitude(pairs)
}

// excess returns a pair's estimated residual over the one to aim for.
func (s *solver) excess(p pair, pairs []pair) float64 {
	if s.null(p, pairs) {
		return 0
	}
	aim := 0.9 * s.problem.Tol / float64(int(1)<<s.Failures)
	return p.residual / (aim * s.problem.Kind.unit(p.value, pairs[0].value))
}

// converged returns those of the first count pairs whose excess is within a bound.
func (s *solver) converged(pairs []pair, count int, bound float64) []pair {
	return slices.DeleteFunc(slices.Clone(pairs[:min(len(pairs), count)]), func(p pair) bool { return s.excess(p, pairs) > bound })
}

func (s *solver) worstExcess(pairs []pair) (worst float64) {
	for _, p := range pairs[:min(len(pairs), s.Wanted)] {
		worst = max(worst, s.excess(p, pairs))
	}
	return worst
}

// proceed makes room in a full basis, unless the solve has stalled.
func (s *solver) proceed(pairs []pair, excess float64) error {
	const patience = 5000 // products
	if excess < s.Best/2 {
		s.Best, s.BestAt = excess, s.Products
	}
	if s.Products > patience+2*s.BestAt {
		return s.giveUp(excess * s.problem.Tol)
	}
	if s.size() < s.limit() {
		return nil
	}
	if s.Filter.Degree == 0 && s.Choice.Stage != rough && excess > Far && s.startFiltered(pairs) {
		return nil
	}
	// Ritz vectors beyond the wanted ones widen the gap that convergence depends on.
	kept := panel.Count(s.Wanted) + max(1, int(Keep*float64(s.limit()-panel.Count(s.Wanted))))
	s.compress(pairs[:min(len(pairs), kept*width)])
	if s.problem.Checkpoints != nil {
		return s.problem.Checkpoints.Offer(s, s.panels)
	}
	return nil
}

var Keep = 0.35

// startFiltered starts afresh on a polynomial of the operator, if one would pay.
func (s *solver) startFiltered(pairs []pair) bool {
	f := s.chooseFilter(pairs)
	if f.Degree > 0 {
		s.Filter = f
		s.startAfresh(pairs, s.blend(pairs))
	}
	return f.Degree > 0
}

// blend projects a random panel onto the Ritz vectors that have yet to converge.
func (s *solver) blend(pairs []pair) panel.Panel {
	start := s.random()
	y := coordinates(pairs)
	var along, inBasis mat.Dense
	along.Mul(y.T(), panel.Gram(s.panels[:s.size()], start))
	along.Apply(func(i, _ int, x float64) float64 {
		if i >= s.Wanted+width {
			return x / 50 // so that an end of the spectrum that lags is not lost
		}
		return x
	}, &along)
	inBasis.Mul(y, &along)
	// A trace of the random panel itself keeps the block's rank full.
	trace := s.problem.Tol / math.Sqrt(float64(s.problem.Space.Rows()))
	panel.Copy(start, start, panel.Write{Alpha: trace})
	panel.Combine([]panel.Panel{start}, s.panels[:s.size()], &inBasis, panel.Add(1))
	return start
}

// startAfresh keeps the wanted pairs that have converged, and begins a new Krylov sequence.
func (s *solver) startAfresh(pairs []pair, start panel.Panel) {
	locked := s.converged(pairs, s.Wanted, 1)
	for i := range locked {
		locked[i].filtered = s.Filter.at(locked[i].value)
	}
	s.compress(locked)
	s.replaceNext(start)
	s.coupling, s.Best, s.BestAt = nil, math.Inf(1), s.Products
}

// giveUp ends a solve whose relative residual will not fall below the one given.
func (s *solver) giveUp(residual float64) error {
	if !s.problem.Space.Double() {
		return ErrPrecision
	}
	return job.Errorf(job.NotConverged, "the solver reached a residual of %.1e after %d products, short of the tolerance %g: raise --tol, lower --dim, or tame the weights with --transform log",
		residual, s.Products, s.problem.Tol)
}

package eigen

import (
	"math"
	"slices"
)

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

// null reports whether a pair is past the operator's rank, or surely negative where only positive ones count.
func (s *solver) null(p pair, pairs []pair) bool {
	if s.problem.Kind == Positive {
		return math.Abs(p.value)+p.residual <= 1e-11*s.magnitude(pairs) || p.value+100*p.residual < 0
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

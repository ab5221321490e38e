package eigen

import (
	"math"

	"github.com/graphfuse/graphfuse/shared/panel"
)

// Norm returns the largest singular value, to a tenth of the problem's tolerance.
// A value's error is about residual² / gap, so this takes half the steps that its vector would.
func Norm(problem Problem) (float64, error) {
	problem.Count = 1
	s := newSolver(problem)
	s.valueOnly = true
	s.replaceNext(s.random())
	defer func() { panel.Free(s.panels...) }()
	for {
		pairs, err := s.advance()
		if err != nil || len(pairs) == 0 {
			return 0, err
		}
		top := pairs[0]
		if s.null(top, pairs) {
			return 0, nil
		}
		size, bound := problem.Kind.size(top.value), top.residual
		if len(pairs) > width {
			// A gap no wider than the residual says nothing.
			bound *= min(1, top.residual/max(math.SmallestNonzeroFloat64, size-pairs[1].reach))
		}
		excess := bound / (size * problem.Tol / 10)
		if s.exhausted() || (excess <= 1 && len(pairs) > width && s.aheadOfOtherEnd(pairs)) {
			return problem.Kind.singular(top.value), nil
		}
		if err := s.proceed(pairs, excess); err != nil {
			return 0, err
		}
	}
}

// aheadOfOtherEnd reports whether no eigenvalue of the other sign can pass the first.
func (s *solver) aheadOfOtherEnd(pairs []pair) bool {
	for _, p := range pairs {
		if p.value*pairs[0].value < 0 {
			return p.reach <= math.Abs(pairs[0].value) || p.residual <= math.Sqrt(s.problem.Tol)/10*math.Abs(p.value)
		}
	}
	return true
}

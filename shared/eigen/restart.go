package eigen

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/panel"
)

// proceed makes room in a full basis, unless the solve has stalled.
func (s *solver) proceed(pairs []pair, excess float64) error {
	const patience = 5000 // products
	if excess < s.Best/2 {
		s.Best, s.BestAt = excess, s.Products
	}
	if s.Products > patience+2*s.BestAt {
		return s.giveUp(excess * s.problem.Tol)
	}
	s.Expected = 0
	if excess > 1 && len(pairs) >= s.Wanted+width {
		s.Expected = s.Products + int(math.Ceil(s.remaining(pairs, excess)))
	}
	if s.size() < s.limit() {
		return nil
	}
	if f := s.betterFilter(pairs, excess); f.Degree > 0 {
		s.Filter = f
		s.startAfresh(pairs, s.blend(pairs))
	} else {
		// Ritz vectors beyond the wanted ones widen the gap that convergence depends on.
		wanted := panel.Count(s.Wanted)
		s.compress(pairs[:min(len(pairs), (wanted+(s.limit()-wanted)/3)*width)])
	}
	if s.problem.Checkpoints != nil {
		return s.problem.Checkpoints.Offer(s, s.panels)
	}
	return nil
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
	if s.Choice.Stage == rough {
		s.Choice.Scree = nil // the values start rising again from below
	}
	s.coupling, s.Expected, s.Best, s.BestAt = nil, 0, math.Inf(1), s.Products
}

package eigen

import "math"

// The solver's choices rest on these nominal nanoseconds and never on a clock, so that every run takes the same path.
const (
	rowCost       = 0.6  // a pass over one row of a panel
	stepCost      = 50e3 // a step's fixed part
	decomposeCost = 1.2  // decomposing H, for each cube of its order
)

// worthLooking reports whether the Ritz pairs should have converged, or the steps since the last look at them justify another.
func (s *solver) worthLooking(steps int) bool {
	order := float64(s.size() * width)
	step := stepCost + float64(max(1, s.Filter.Degree))*s.problem.Operator.Cost() + rowCost*float64(s.problem.Space.Rows()*2*s.size())
	due := s.Expected > 0 && s.Products >= s.Expected
	return order > float64(s.Wanted) && (due || float64(steps)*step > 4*decomposeCost*order*order*order)
}

// remaining predicts the products to convergence, from the gap to the Ritz value one block past the wanted ones.
func (s *solver) remaining(pairs []pair, excess float64) float64 {
	kind := s.problem.Kind
	rate := s.rate(kind.size(pairs[s.Wanted-1].value), kind.size(pairs[s.Wanted+width-1].value), pairs)
	if products := math.Log(min(excess, 1/s.problem.Tol)) / rate; products >= 0 {
		return min(products, 1e6)
	}
	return 1e6 // there is no gap to measure
}

// evenDegree returns the degree at which a step's products take twice as long as the rest of it, restarts included.
func (s *solver) evenDegree() int {
	order := float64(basisLimit(s.Wanted) * width)
	rest := stepCost + rowCost*float64(s.problem.Space.Rows())*(10+2.5*order/width) + decomposeCost*order*order*2*width
	return int(min(31, 2*rest/s.problem.Operator.Cost()))
}

// betterFilter returns a filter that is worth a fresh start, or none. One is
// where products are cheap, or where so many remain that restarts would lose much.
func (s *solver) betterFilter(pairs []pair, excess float64) filter {
	const nearlyThere = 30
	mayChooseSoon := s.Choice.Stage == rough && s.Products < 3*s.limit()
	if mayChooseSoon || s.valueOnly || excess < nearlyThere || len(pairs) < s.Wanted+width {
		return filter{}
	}
	degree := 0
	if s.Products > s.limit() {
		degree = min(s.Products/3, int(s.remaining(pairs, excess)/5))
	}
	if s.Filter.Degree == 0 {
		degree = max(degree, s.evenDegree())
	}
	if f := s.safeFilter(pairs, degree); 2*f.Degree >= 5*max(1, s.Filter.Degree) {
		return f
	}
	return filter{}
}

// safeFilter returns the highest filter up to a degree that rounding allows, or none.
func (s *solver) safeFilter(pairs []pair, degree int) filter {
	kind := s.problem.Kind
	if kind == Positive || len(pairs) < s.Wanted+width || s.Failures > 0 {
		return filter{}
	}
	for ; degree >= 2; degree-- {
		if kind == Symmetric && degree%2 == 0 {
			continue // only an odd polynomial keeps the eigenvalues' signs
		}
		// Ritz values lie inside the spectrum, so every wanted eigenvalue is beyond this cut.
		last := kind.size(pairs[s.Wanted-1].value)
		cut := min(kind.size(pairs[s.Wanted+width-1].value), last*(1-0.5/float64(degree*degree)))
		if f := newFilter(kind, degree, cut); cut > 0 && s.safe(f, pairs) {
			return f
		}
	}
	return filter{}
}

// safe reports whether rounding stays below the tolerance once the filter has
// magnified the large eigenvalues. Of a converged one, only its error is left to magnify.
func (s *solver) safe(f filter, pairs []pair) bool {
	epsilon := s.problem.Space.Epsilon()
	for _, p := range pairs[:s.Wanted] {
		present := 1.0
		if s.excess(p, pairs) <= 1 {
			present = p.residual/math.Abs(p.value) + epsilon
		}
		// The second bound is float64's, which must resolve the wanted values beside this one in H.
		if gain := math.Abs(f.at(p.value)); !(present*gain <= min(1e4, s.problem.Tol/epsilon/5) && gain <= 1e13*s.problem.Tol) {
			return false
		}
	}
	return true
}

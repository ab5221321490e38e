package eigen

import (
	"math"

	"github.com/graphfuse/graphfuse/shared/panel"
)

// filter is the Chebyshev polynomial that stays within ±1 from Centre − Radius
// to Centre + Radius, and grows fastest outside. Its zero value is p(λ) = λ.
type filter struct {
	Degree         int
	Centre, Radius float64
}

// newFilter damps the eigenvalues whose size is below cut.
func newFilter(kind Kind, degree int, cut float64) filter {
	if kind == Symmetric {
		return filter{degree, 0, cut}
	}
	return filter{degree, cut / 2, cut / 2}
}

// at returns p(value), for a value outside the damped range.
func (f filter) at(value float64) float64 {
	if f.Degree == 0 {
		return value
	}
	x := (value - f.Centre) / f.Radius
	return math.Copysign(math.Cosh(float64(f.Degree)*math.Acosh(max(1, math.Abs(x)))), x)
}

// invert undoes at. Within the damped range it only keeps the order.
func (f filter) invert(filtered float64) float64 {
	x := math.Abs(filtered)
	if x > 1 {
		x = math.Cosh(math.Acosh(x) / float64(f.Degree))
	}
	return f.Centre + f.Radius*math.Copysign(x, filtered)
}

// pair turns a Ritz value and residual of p(A) into those of A.
func (f filter) pair(filtered, residual float64, kind Kind) pair {
	if f.Degree == 0 {
		return pair{value: filtered, filtered: filtered, residual: residual, reach: kind.size(filtered) + residual}
	}
	value := f.invert(filtered)
	// An error along a damped eigenvector is multiplied by about λ in A's residual, and by p(λ) in p(A)'s.
	gain := math.Sqrt(max(filtered*filtered-1, 1e-12))
	if kind == Symmetric {
		gain *= 2 // what counts is A², which does not see the other end of the spectrum
	}
	return pair{value: value, filtered: filtered, residual: residual * math.Abs(value) / gain, reach: f.invert(kind.size(filtered) + residual)}
}

// apply sets dst to p(A)·src by the recurrence T[k+1] = 2X·T[k] − T[k−1], where
// X = (A − Centre) / Radius. The terms are kept with the signs + + − − + +…,
// which turns each step into one product added in place.
func (f filter) apply(operator Operator, dst, src panel.Panel) {
	if f.Degree == 0 {
		operator.Apply(dst, src, panel.Set)
		return
	}
	shifted := func(dst, src panel.Panel, w panel.Write) {
		operator.Apply(dst, src, w.Times(1/f.Radius))
		if f.Centre != 0 {
			panel.Copy(dst, src, panel.Add(-w.Alpha*f.Centre/f.Radius))
		}
	}
	spare := dst.Space.NewPanel()
	defer panel.Free(spare)
	older, newer := spare, dst
	if f.Degree%2 == 0 {
		older, newer = dst, spare
	}
	// Starting from the last term's sign makes that term come out positive.
	start := panel.Write{Alpha: float64(1 - f.Degree&2)}
	panel.Copy(older, src, start)
	shifted(newer, src, start)
	for k := 1; k < f.Degree; k++ {
		shifted(older, newer, panel.Add(float64(2-4*(k%2))))
		older, newer = newer, older
	}
}

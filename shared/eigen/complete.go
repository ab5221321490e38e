package eigen

import (
	"math"
	"slices"
)

// search is the hunt for copies of a repeated value that earlier starts could not reveal.
type search struct {
	Known   []float64 // the wanted values when the last random start was made
	Suspect float64   // the size of the least value that may have more copies, or 0
	Since   int       // the products before that start
}

// settled reports whether the wanted pairs are the leading ones, as far as this start can tell.
func (s *solver) settled(pairs []pair) bool {
	if s.exhausted() {
		return true
	}
	if s.Choice.Stage == rough || len(pairs) <= s.Wanted {
		return false
	}
	if s.null(pairs[s.Wanted-1], pairs) {
		return s.searchedEnough(0, pairs)
	}
	kind := s.problem.Kind
	last, beyond := kind.size(pairs[s.Wanted-1].value), 0.0
	for _, p := range s.runnersUp(pairs) {
		if p.reach > last*(1+3*s.problem.Tol) && s.excess(p, pairs) > 1 {
			return false // it may yet overtake
		}
		if !s.rulesOutCopies(p) {
			beyond = max(beyond, min(last, p.reach))
		}
	}
	return s.searchedEnough(beyond, pairs)
}

// runnersUp returns the first unwanted pair at each end of the spectrum that counts.
func (s *solver) runnersUp(pairs []pair) []pair {
	rest := pairs[s.Wanted:]
	other := slices.IndexFunc(rest, func(p pair) bool { return p.value*rest[0].value < 0 })
	if s.problem.Kind != Symmetric || other < 0 {
		return rest[:1]
	}
	return []pair{rest[0], rest[other]}
}

// rulesOutCopies reports whether the leading pair at one end is so pure that no
// copy of the suspect lies beyond it: a copy would have left 1/√n of itself in the vector.
func (s *solver) rulesOutCopies(p pair) bool {
	gap := s.Search.Suspect - s.problem.Kind.size(p.value)
	return 10*math.Sqrt(float64(s.problem.Space.Rows()))*p.residual <= gap
}

// searchedEnough reports whether a hidden copy of the suspect would have shown
// by now. It starts as about 1/√n of a random vector, and outgrows the
// eigenvalues up to beyond as fast as a Chebyshev polynomial does.
func (s *solver) searchedEnough(beyond float64, pairs []pair) bool {
	if s.Search.Suspect <= beyond*(1+s.problem.Tol) {
		return true
	}
	growth := s.rate(s.Search.Suspect, beyond, pairs) * float64(s.Products-s.Search.Since-1)
	return growth > math.Log(100*math.Sqrt(float64(s.problem.Space.Rows())))
}

// rate returns the logarithm of what each product gains an eigenvalue of some size over those up to beyond.
func (s *solver) rate(size, beyond float64, pairs []pair) float64 {
	lowest := -beyond
	if s.problem.Kind != Symmetric {
		lowest = min(0, pairs[len(pairs)-1].value)
	}
	return math.Acosh(1 + 2*max(1e-9*size, size-beyond)/(beyond-lowest))
}

// lookFurther makes another random start if the last one may have left copies unseen.
func (s *solver) lookFurther(pairs []pair) bool {
	count := s.Wanted
	if s.Choice.Stage == provisional {
		count = s.problem.Count
	}
	suspect := s.suspect(pairs, count)
	if suspect == 0 {
		return false
	}
	if s.Choice.Stage == provisional {
		// The scree may have lacked copies too, so all of it is solved for before choosing again.
		s.Wanted, s.Choice.Stage, s.Filter = count, exact, filter{}
	} else if s.Filter.Degree == 0 {
		s.Filter = s.safeFilter(pairs, s.evenDegree())
	}
	s.Search = search{Suspect: suspect, Since: s.Products}
	for _, p := range s.converged(pairs, s.Wanted, 1) {
		s.Search.Known = append(s.Search.Known, p.value)
	}
	s.startAfresh(pairs, s.random())
	return true
}

// suspect returns the size of the least value of which the last start revealed
// a full block of copies, or 0. Copies of the count-th value change nothing.
func (s *solver) suspect(pairs []pair, count int) float64 {
	kind, tol := s.problem.Kind, s.problem.Tol
	sizeOf := func(place int) float64 {
		if place > len(pairs) {
			return 0
		}
		return kind.size(pairs[place-1].value)
	}
	cut, rest := sizeOf(count), sizeOf(count+width)
	// Ritz values that are still far off come in eights, whatever the spectrum.
	found := s.converged(pairs, count, 30)
	for _, candidate := range slices.Backward(found) {
		value := candidate.value
		if kind.size(value) <= cut*(1+2*tol) || s.null(candidate, pairs) {
			continue
		}
		// Values have been told apart if they differ by much more than their residuals, or by about as much as from the rest.
		window := min(10*tol*math.Abs(value), 10*candidate.residual+s.tie()*math.Abs(value), (kind.size(value)-rest)/width)
		near := func(other float64) int {
			if math.Abs(other-value) <= window {
				return 1
			}
			return 0
		}
		gained := 0
		for _, p := range found {
			gained += near(p.value)
		}
		for _, known := range s.Search.Known {
			gained -= near(known)
		}
		if gained >= width {
			return kind.size(value)
		}
	}
	return 0
}

package eigen

import (
	"math"
	"slices"
)

// choice is the state of choosing how many pairs to keep.
type choice struct {
	Stage int
	Scree []float64 // at the last look
	At    int       // the products by then
}

// The stages of a choice.
const (
	final       = iota // Wanted stands
	rough              // the values are not yet good enough to choose from
	provisional        // Wanted stands unless a value turns out to be much repeated
	exact              // it did, so the choice waits until all the values have converged
)

// choose settles Wanted once the values' remaining drift could not change it.
func (s *solver) choose(pairs []pair) {
	c := &s.Choice
	if c.Stage != rough {
		return
	}
	scree, hoped, drift := s.scree(pairs), make([]float64, s.problem.Count), math.Inf(1)
	if c.Scree != nil {
		drift = 0
		for i, p := range pairs[:min(len(pairs), len(scree))] {
			// Among close eigenvalues, a Ritz value's error falls as 1 / products².
			rise := (scree[i] - c.Scree[i]) / float64(s.Products-c.At) * float64(s.Products) / 2
			hoped[i] = max(scree[i], min(scree[i]+rise, s.problem.Kind.singular(p.reach)))
			drift = max(drift, hoped[i]-scree[i])
		}
		slices.Sort(hoped)
		slices.Reverse(hoped)
	}
	c.Scree, c.At = scree, s.Products
	kept, span := s.problem.Choose(scree), scree[0]-scree[len(scree)-1]
	if s.exhausted() || drift <= max(0.003*span, s.problem.Tol*scree[0]/4) {
		s.Wanted, c.Stage = kept, provisional
	} else if drift <= 0.1*span {
		// A cliff stands out sooner than a bend does.
		likely := s.problem.Choose(hoped)
		if (likely == kept || drift <= 0.05*span) && likely < len(scree) && scree[likely-1]-hoped[likely] > 2*drift {
			s.Wanted, c.Stage = likely, provisional
		}
	}
}

// scree returns the leading Count singular values.
func (s *solver) scree(pairs []pair) []float64 {
	values := make([]float64, s.problem.Count)
	for i, p := range pairs[:min(len(pairs), len(values))] {
		if !s.null(p, pairs) {
			values[i] = s.problem.Kind.singular(p.value)
		}
	}
	return values
}

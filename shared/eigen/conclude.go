package eigen

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/panel"
)

// conclude returns the solution if the wanted pairs pass on their true residuals.
// Otherwise it starts afresh from those that failed, and returns none.
func (s *solver) conclude(pairs []pair) (*Solution, error) {
	if s.Choice.Stage == exact {
		s.Choice.Scree = s.scree(pairs)
		s.Wanted = s.problem.Choose(s.Choice.Scree)
	}
	s.Choice.Stage = final
	rank := 0
	for rank < min(len(pairs), s.Wanted) && !s.null(pairs[rank], pairs) {
		rank++
	}
	s.orient(pairs, rank)
	pairs = pairs[:rank]
	s.compress(pairs)
	worst := s.verify(pairs)
	if err := s.problem.Space.Err(); err != nil {
		return nil, err
	}
	if worst <= s.problem.Tol {
		return s.solution(pairs, worst), nil
	}
	const mostFailures = 3
	hopeless := !s.problem.Space.Double() && s.Filter.Degree == 0 && !(worst < 10*s.problem.Tol)
	if hopeless || s.Failures == mostFailures {
		return nil, s.giveUp(worst)
	}
	s.Failures++
	s.Filter, s.Search.Suspect = filter{}, 0
	s.startAfresh(pairs, s.blend(pairs))
	return nil, nil
}

// tie is the relative difference under which two eigenvalues count as one.
func (s *solver) tie() float64 { return s.problem.Tol / 50 }

// orient makes the first count vectors independent of rounding. The j-th vector
// of a repeated value is what the j-th of some fixed probes has in the
// eigenspace, less the earlier vectors. A probe's entries are positive and
// depend on the row's key alone, so a simple value's vector just gets a sign.
func (s *solver) orient(pairs []pair, count int) {
	var groups [][]int
	probes := 1
	for i := range pairs {
		g := slices.IndexFunc(groups, func(group []int) bool {
			return math.Abs(pairs[group[0]].value-pairs[i].value) <= s.tie()*math.Abs(pairs[i].value)
		})
		if g >= 0 && s.excess(pairs[i], pairs) <= 1 {
			groups[g] = append(groups[g], i)
			probes = max(probes, len(groups[g]))
		} else if i < count {
			groups = append(groups, []int{i})
		}
	}
	if count == 0 {
		return
	}
	overlaps := s.overlaps(panel.Count(probes))
	for _, group := range groups {
		members := make([]pair, len(group))
		for k, i := range group {
			members[k] = pairs[i]
		}
		var along, q, r, turned mat.Dense
		var qr mat.QR
		y := coordinates(members)
		along.Mul(y.T(), overlaps.Slice(0, s.size()*width, 0, len(group)))
		qr.Factorize(&along)
		qr.QTo(&q)
		qr.RTo(&r)
		turned.Mul(y, &q)
		for k, i := range group {
			floats.Scale(math.Copysign(1, r.At(k, k)), mat.Col(pairs[i].y, k, &turned))
		}
	}
}

// overlaps returns Vᵀ times the given panels of probes.
func (s *solver) overlaps(panels int) *mat.Dense {
	all := mat.NewDense(s.size()*width, panels*width, nil)
	for i := range panels {
		probe := s.problem.Space.Uniform(math.MaxUint64 - uint64(i))
		all.Slice(0, s.size()*width, i*width, (i+1)*width).(*mat.Dense).Copy(panel.Gram(s.panels[:s.size()], probe))
		panel.Free(probe)
	}
	return all
}

// verify multiplies the basis, which now holds just these pairs, by the operator.
// It corrects their values and residuals, and returns the worst relative residual.
func (s *solver) verify(pairs []pair) (worst float64) {
	operator, values := s.problem.Operator, make([]float64, len(pairs))
	if s.problem.Verifier != nil {
		operator = s.problem.Verifier()
	}
	for i := range pairs {
		values[i], pairs[i].y = pairs[i].value, make([]float64, s.size()*width)
		pairs[i].y[i] = 1
	}
	for i, u := range s.panels[:s.size()] {
		own := pairs[i*width : min(len(pairs), (i+1)*width)]
		for c, relative := range s.residuals(operator, u, own, panel.Diagonal(values, i), math.Abs(values[0])) {
			own[c].residual = relative * s.problem.Kind.unit(own[c].value, values[0])
			worst = max(worst, relative)
		}
	}
	return worst
}

// residuals returns the relative residuals of one panel's pairs, and makes their values Rayleigh quotients.
func (s *solver) residuals(operator Operator, u panel.Panel, pairs []pair, values *mat.DiagDense, first float64) []float64 {
	// image returns A·x + sign·x·values, and its Gram matrix with u and itself.
	image := func(x panel.Panel, sign float64) (panel.Panel, *mat.Dense) {
		r := x.Space.NewPanel()
		operator.Apply(r, x, panel.Set)
		panel.Combine([]panel.Panel{r}, []panel.Panel{x}, values, panel.Add(sign))
		return r, panel.Gram([]panel.Panel{u, r}, r)
	}
	length := func(gram *mat.Dense, c int) float64 {
		return math.Sqrt(max(0, gram.At(width+c, c)-gram.At(c, c)*gram.At(c, c)))
	}
	r, gram := image(u, -1)
	defer panel.Free(r)
	relative, squares := make([]float64, len(pairs)), make([]float64, len(pairs))
	for c := range pairs {
		pairs[c].value += gram.At(c, c)
		value := pairs[c].value
		relative[c] = length(gram, c) / s.problem.Kind.unit(value, first)
		if s.problem.Kind == Symmetric {
			// A²u − λ²u = (A + λ)·r, which is no longer than (σ₁ + σ)·‖r‖.
			squares[c] = max(value*value, 1e-8*first*first)
			relative[c] = (first + math.Abs(value)) * length(gram, c) / squares[c]
		}
	}
	if s.problem.Kind == Symmetric && floats.Max(relative) > s.problem.Tol {
		exact, gram := image(r, 1)
		defer panel.Free(exact)
		for c := range pairs {
			relative[c] = length(gram, c) / squares[c]
		}
	}
	return relative
}

// solution hands over the basis, with columns of zeros past the rank.
func (s *solver) solution(pairs []pair, residual float64) *Solution {
	next, vectors := s.panels[s.size()], slices.Clone(s.panels[:s.size()])
	for len(vectors) < panel.Count(s.Wanted) {
		vectors = append(vectors, s.problem.Space.Zeros())
	}
	panel.Free(next)
	found := &Solution{
		Vectors: panel.Tall{Panels: vectors, Columns: s.Wanted}, Scree: s.Choice.Scree, Residual: residual,
		Singular: make([]float64, s.Wanted), Signs: slices.Repeat([]float64{1}, s.Wanted),
	}
	for i, p := range pairs {
		found.Singular[i], found.Signs[i] = s.problem.Kind.singular(p.value), math.Copysign(1, p.value)
		if i > 0 {
			found.Singular[i] = min(found.Singular[i], found.Singular[i-1]) // ties differ by rounding
		}
	}
	return found
}

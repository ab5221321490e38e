package method

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/eigen"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/operator"
	"github.com/graphfuse/graphfuse/shared/panel"
	"github.com/graphfuse/graphfuse/shared/progress"
)

// wide is Scale times some maps side by side. Scale keeps the maps' norm near 1.
type wide struct {
	maps      []operator.Map
	owners    []*input // of each map
	space     *panel.Space
	scale     float64
	kind      eigen.Kind
	rank      int     // at most
	cancelled float64 // see [eigen.Problem]
}

// decomposition is the leading singular values and left singular vectors of a matrix.
type decomposition struct {
	*eigen.Solution
	energy []float64 // ‖Mᵀ·U‖² for each map, up to a common factor
}

// sideBySide loads the inputs that are not empty, each multiplied by its block's factor.
func (r *run) sideBySide(inputs []*input, factorOf func(*block) float64) wide {
	w, symmetric := wide{space: r.vertices}, true
	for _, in := range inputs {
		w.scale = max(w.scale, factorOf(in.block)*in.block.size)
	}
	for _, in := range inputs {
		for _, p := range in.parts {
			factor := factorOf(in.block) / w.scale
			if !(factor*in.block.size > 0) || p.rank <= 0 {
				continue
			}
			w.maps, w.owners = append(w.maps, operator.Scaled{Map: r.load(p), Factor: factor}), append(w.owners, in)
			w.rank, symmetric = w.rank+p.rank, symmetric && p.symmetric
			w.cancelled += factor * factor * floats.Dot(p.lessLeft, p.lessLeft) * floats.Dot(p.lessRight, p.lessRight)
		}
	}
	if symmetric && len(w.maps) == 1 {
		w.kind = eigen.Symmetric
	}
	return w
}

func unscaled(*block) float64 { return 1 }

// factor returns what a block is multiplied by: its weight, over its σ₁ unless the scale is none.
// The σ₁ must have been found.
func (r *run) factor(b *block) float64 {
	switch {
	case r.Scale == job.ScaleNone:
		return b.weight
	case r.norms[b] == 0:
		return 0
	}
	return b.weight / r.norms[b]
}

// balance finds σ₁ for the blocks of these inputs.
func (r *run) balance(inputs []*input) error {
	for _, in := range inputs {
		if _, found := r.norms[in.block]; found || r.Scale == job.ScaleNone {
			continue
		}
		r.norms[in.block] = 0
		if w := r.sideBySide(in.block.inputs, unscaled); len(w.maps) > 0 {
			norm, err := eigen.Norm(r.problem(w))
			if err != nil {
				return err
			}
			r.norms[in.block] = norm * w.scale
		}
	}
	return nil
}

// svd decomposes the inputs side by side, keeping dim columns, or with 0 those up to an elbow and at least least.
func (r *run) svd(inputs []*input, dim, least int) (*decomposition, []*input, error) {
	b := inputs[0].block
	if _, balanced := r.norms[b]; balanced || !slices.Equal(inputs, b.inputs) {
		if err := r.balance(inputs); err != nil {
			return nil, nil, err
		}
		w := r.sideBySide(inputs, r.factor)
		d, err := r.decompose(w, dim, least)
		return d, w.owners, err
	}
	// One whole block gives its own σ₁.
	w := r.sideBySide(inputs, unscaled)
	d, err := r.decompose(w, dim, least)
	if err != nil {
		return nil, nil, err
	}
	r.norms[b] = d.Singular[0]
	floats.Scale(r.factor(b), d.Singular)
	floats.Scale(r.factor(b), d.Scree)
	return d, w.owners, nil
}

func (r *run) problem(w wide) eigen.Problem {
	p := eigen.Problem{Operator: operator.Squares{Maps: w.maps}, Space: w.space, Kind: w.kind, Tol: r.Tol, Seed: uint64(r.Seed), Cancelled: w.cancelled}
	if w.kind != eigen.Squares {
		p.Operator = w.maps[0]
	}
	return p
}

// decompose runs the solver, and records its residual.
func (r *run) decompose(w wide, dim, least int) (d *decomposition, err error) {
	d = &decomposition{energy: slices.Repeat([]float64{1}, len(w.maps))}
	if len(w.maps) == 0 {
		d.Solution = &eigen.Solution{Vectors: panel.Tall{Panels: []panel.Panel{w.space.Zeros()}}}
		d.widen(max(1, dim, least))
		return d, nil
	}
	p := r.problem(w)
	p.Count = min(dim, w.rank)
	if dim == 0 {
		length := max(least, screeLength(r.data.IDs.Len()))
		p.Count = min(length, w.rank)
		p.Choose = func(scree []float64) int {
			return min(len(scree), max(least, chooseDim(append(slices.Clone(scree), make([]float64, length-len(scree))...))))
		}
	}
	if len(w.maps) > 1 {
		p.Verifier = func() eigen.Operator {
			clear(d.energy)
			return operator.Squares{Maps: w.maps, Energy: d.energy}
		}
	}
	p.Checkpoints = r.checkpoints(p)
	done, all := float64(r.solves), float64(max(r.expectedSolves, r.solves+1))
	r.solves++
	if d.Solution, err = eigen.Solve(progress.Part(r.ctx, done/all, (done+1)/all), p); err != nil {
		return nil, err
	}
	floats.Scale(w.scale, d.Singular)
	floats.Scale(w.scale, d.Scree)
	if w.kind != eigen.Symmetric {
		d.Signs = nil
	}
	d.widen(max(dim, least))
	r.out.Residual = max(r.out.Residual, d.Residual)
	return d, nil
}

// widen adds columns of zeros, for those past the matrix's rank.
func (d *decomposition) widen(dim int) {
	u := &d.Vectors
	for len(u.Panels) < panel.Count(dim) {
		u.Panels = append(u.Panels, u.Panels[0].Space.Zeros())
	}
	u.Columns = max(u.Columns, dim)
	d.Singular = append(d.Singular, make([]float64, u.Columns-len(d.Singular))...)
}

// powers returns each singular value to a power, with zero for zero.
func (d *decomposition) powers(exponent float64) []float64 {
	powers := make([]float64, len(d.Singular))
	for i, value := range d.Singular {
		if value > 0 {
			powers[i] = math.Pow(value, exponent)
		}
	}
	return powers
}

// scaled turns U into U·S^exponent, and returns it.
func (d *decomposition) scaled(exponent float64) panel.Tall {
	panel.ScaleColumns(d.Vectors.Panels, d.powers(exponent))
	return d.Vectors
}

// right returns the part of V·S^exponent that belongs to a map, as Mᵀ·U·S^(exponent−1). U must not have been scaled.
func (d *decomposition) right(m operator.Map, exponent float64) panel.Tall {
	v := operator.Times(operator.Transposed{Map: m}, d.Vectors)
	panel.ScaleColumns(v.Panels, d.powers(exponent-1))
	return v
}

// report makes d's values the result's.
func (r *run) report(d *decomposition) {
	r.out.Values, r.out.Signs, r.out.Scree = d.Singular, d.Signs, d.Scree
}

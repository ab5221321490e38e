package eigen

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/panel"
)

// basis is V and the next panel, with the small matrices of the Lanczos relation.
type basis struct {
	panels []panel.Panel // V, then next
	// Projected holds H's upper triangle, column by column.
	Projected [][]float64
	// Live is false for a column of zeros, which is left when no new direction exists.
	Live []bool
	// Coupled is the first panel that A·next is not already orthogonal to.
	Coupled  int
	coupling *mat.Dense // R
}

// size returns the panels in V.
func (b *basis) size() int { return len(b.panels) - 1 }

// exhausted reports whether V spans an invariant subspace.
func (b *basis) exhausted() bool { return !slices.Contains(b.Live[b.size()*width:], true) }

// extend moves next into V, and finds the one after it.
func (b *basis) extend(apply func(dst, src panel.Panel)) {
	last := b.panels[b.size()]
	image := last.Space.NewPanel()
	apply(image, last)
	var projection *mat.Dense
	projection, b.coupling = b.push(image, b.Coupled)
	for c := range width {
		b.Projected = append(b.Projected, mat.Col(nil, c, projection))
	}
	b.Coupled = b.size() - 1
}

// push orthonormalises w against the panels and appends it. It returns C and R,
// where the given w is panels·C + w·R. The first pass takes out only the panels
// from coupled on, which hold nearly all of C, so one full pass usually suffices.
func (b *basis) push(w panel.Panel, coupled int) (projection, coupling *mat.Dense) {
	const mostPasses = 6
	held := len(b.panels) * width
	all := mat.NewDense(held+width, width, nil) // C above R
	coupling = all.Slice(held, held+width, 0, width).(*mat.Dense)
	coupling.Copy(identity(width))
	b.panels = append(b.panels, w)

	var white whitening
	for pass, from := 0, coupled; pass < 2 || (!white.clean && pass < mostPasses); pass, from = pass+1, 0 {
		gram := panel.Gram(b.panels[from:], w)
		white = whiten(gram, w.Space.Epsilon(), pass >= 2)
		panel.Combine([]panel.Panel{w}, b.panels[from:], white.update, panel.Set)

		var change mat.Dense
		change.Mul(white.inverse, coupling)
		coupling.Zero()
		rows := all.Slice(from*width, held+width, 0, width).(*mat.Dense)
		rows.Add(rows, &change)
	}
	b.Live = append(b.Live, white.live[:]...)
	if held == 0 {
		return nil, coupling
	}
	return all.Slice(0, held, 0, width).(*mat.Dense), coupling
}

// whitening is one pass of orthonormalising w against V.
type whitening struct {
	update  *mat.Dense // the new w is (V, w)·update
	inverse *mat.Dense // the old w is (V, new w)·inverse
	live    [width]bool
	clean   bool // little cancelled, so the new w is orthonormal to working precision
}

// whiten takes (V, w)ᵀw, which it overwrites. With C = Vᵀw, what is left of w
// has the Gram matrix wᵀw − CᵀC, whose eigenvectors give its directions. One
// that vanishes is blown up for the next pass to judge, or if final is set, dropped.
func whiten(gram *mat.Dense, epsilon float64, final bool) whitening {
	rows, _ := gram.Dims()
	held := rows - width
	norms, remainder := remainderOf(gram, epsilon)
	values, vectors := decompose(remainder)

	white := whitening{update: new(mat.Dense), inverse: gram, clean: true}
	turn := mat.NewDense(width, width, nil)
	for k, value := range values {
		white.live[k] = value > -0.5 && (!final || value > 1e-3)
		white.clean = white.clean && (!white.live[k] || value > 0.25)
		length := math.Sqrt(max(value, 100*epsilon))
		for c, norm := range norms {
			gram.Set(held+k, c, 0)
			if white.live[k] && norm > 0 {
				turn.Set(c, k, vectors.At(c, k)/(norm*length))
				gram.Set(held+k, c, vectors.At(c, k)*norm*length)
			}
		}
	}
	white.update.Mul(gram, turn)
	white.update.Scale(-1, white.update)
	white.update.Slice(held, rows, 0, width).(*mat.Dense).Copy(turn)
	return white
}

// remainderOf returns w's column norms, and wᵀw − CᵀC for columns of unit norm. A column of zeros gets −1.
func remainderOf(gram *mat.Dense, epsilon float64) (norms [width]float64, remainder *mat.SymDense) {
	rows, _ := gram.Dims()
	held := rows - width
	remainder = mat.NewSymDense(width, nil)
	if held > 0 {
		remainder.SymOuterK(1, gram.Slice(0, held, 0, width).T())
	}
	for c := range norms {
		// Smaller squares would be lost to underflow.
		if square := gram.At(held+c, c); square > math.Pow(epsilon, 4) {
			norms[c] = math.Sqrt(square)
		}
	}
	for i := range width {
		for j := i; j < width; j++ {
			value := 0.0
			if norms[i]*norms[j] > 0 {
				value = (gram.At(held+i, j) - remainder.At(i, j)) / (norms[i] * norms[j])
			} else if i == j {
				value = -1
			}
			remainder.SetSym(i, j, value)
		}
	}
	return norms, remainder
}

// compress replaces V by the given Ritz vectors, and keeps next.
func (b *basis) compress(pairs []pair) {
	kept, next := panel.Count(len(pairs)), b.panels[b.size()]
	if kept > 0 {
		panel.Combine(b.panels[:kept], b.panels[:b.size()], coordinates(pairs), panel.Set)
	}
	panel.Free(b.panels[kept:b.size()]...)
	b.Live = append(make([]bool, kept*width), b.Live[b.size()*width:]...)
	b.panels, b.Projected, b.Coupled = append(b.panels[:kept], next), make([][]float64, kept*width), 0
	for i := range b.Projected {
		b.Projected[i] = make([]float64, i+1)
	}
	for i, p := range pairs {
		b.Projected[i][i], b.Live[i] = p.filtered, true
	}
}

// replaceNext starts a new Krylov sequence from a panel.
func (b *basis) replaceNext(start panel.Panel) {
	if len(b.panels) > 0 {
		panel.Free(b.panels[b.size()])
		b.panels, b.Live = b.panels[:b.size()], b.Live[:b.size()*width]
	}
	b.push(start, 0)
	b.Coupled = 0
}

func identity(n int) *mat.DiagDense {
	ones := make([]float64, n)
	for i := range ones {
		ones[i] = 1
	}
	return mat.NewDiagDense(n, ones)
}

package operator

import (
	"math"

	"github.com/graphfuse/graphfuse/shared/panel"
)

// Map is a matrix between two spaces. In each product, dst and src are different panels.
type Map interface {
	Rows() *panel.Space
	Columns() *panel.Space
	// Apply writes M·src to dst.
	Apply(dst, src panel.Panel, w panel.Write)
	// ApplyT writes Mᵀ·src to dst.
	ApplyT(dst, src panel.Panel, w panel.Write)
	// Cost is the time of one product, in nominal nanoseconds.
	Cost() float64
}

// Side is one side of a sparse matrix: its rows, or its columns.
type Side struct {
	Space   *panel.Space
	Entries panel.Matrix // listed by this side
	Factors panel.Column // optional
}

// Sparse is diag(Left.Factors) · (S + diag(Diagonal)) · diag(Right.Factors).
type Sparse struct {
	Left, Right Side
	Diagonal    panel.Column // optional
	Stored      int64        // entries of S
}

func (m *Sparse) Rows() *panel.Space    { return m.Left.Space }
func (m *Sparse) Columns() *panel.Space { return m.Right.Space }

// Cost allows more for each entry as the panel that it reads outgrows the caches.
func (m *Sparse) Cost() float64 {
	entry := min(1.4, max(0.4, 0.8*math.Cbrt(float64(m.Columns().Rows())/1e6)))
	return entry*float64(m.Stored) + 3*float64(m.Rows().Rows())
}

func (m *Sparse) Apply(dst, src panel.Panel, w panel.Write)  { m.apply(m.Left, m.Right, dst, src, w) }
func (m *Sparse) ApplyT(dst, src panel.Panel, w panel.Write) { m.apply(m.Right, m.Left, dst, src, w) }

func (m *Sparse) apply(to, from Side, dst, src panel.Panel, w panel.Write) {
	if from.Factors != (panel.Column{}) {
		scaled := from.Space.NewPanel()
		defer panel.Free(scaled)
		panel.Scale(scaled, src, from.Factors, panel.Set)
		src = scaled
	}
	panel.Product{Matrix: to.Entries, Diagonal: m.Diagonal, Factors: to.Factors}.Apply(dst, src, w)
}

// Dense is a matrix of few columns, held as panels.
type Dense struct {
	Matrix panel.Tall
	Space  *panel.Space // of its columns
}

func (m *Dense) Rows() *panel.Space    { return m.Matrix.Panels[0].Space }
func (m *Dense) Columns() *panel.Space { return m.Space }
func (m *Dense) Cost() float64         { return 0.6 * float64(m.Rows().Rows()*len(m.Matrix.Panels)) }

func (m *Dense) Apply(dst, src panel.Panel, w panel.Write) {
	coefficients := panel.Tall{Panels: []panel.Panel{src}, Columns: panel.Width}.Gather()
	panel.Combine([]panel.Panel{dst}, m.Matrix.Panels, coefficients, w)
}

func (m *Dense) ApplyT(dst, src panel.Panel, w panel.Write) {
	product := m.Space.LoadPanels(panel.Width, panel.Gram(m.Matrix.Panels, src).At)[0]
	defer panel.Free(product)
	panel.Copy(dst, product, w)
}

// LessRankOne is Map − Left·Rightᵀ, which centres a sparse matrix without filling it in.
type LessRankOne struct {
	Map
	Left, Right panel.Panel // only their first columns are not zero
}

func (m *LessRankOne) Apply(dst, src panel.Panel, w panel.Write) {
	m.Map.Apply(dst, src, w)
	panel.Combine([]panel.Panel{dst}, []panel.Panel{m.Left}, panel.Gram([]panel.Panel{m.Right}, src), panel.Add(-w.Alpha))
}

func (m *LessRankOne) ApplyT(dst, src panel.Panel, w panel.Write) {
	m.Map.ApplyT(dst, src, w)
	panel.Combine([]panel.Panel{dst}, []panel.Panel{m.Right}, panel.Gram([]panel.Panel{m.Left}, src), panel.Add(-w.Alpha))
}

// Scaled is Factor · Map.
type Scaled struct {
	Map
	Factor float64
}

func (m Scaled) Apply(dst, src panel.Panel, w panel.Write) { m.Map.Apply(dst, src, w.Times(m.Factor)) }
func (m Scaled) ApplyT(dst, src panel.Panel, w panel.Write) {
	m.Map.ApplyT(dst, src, w.Times(m.Factor))
}

// Transposed is Mapᵀ.
type Transposed struct{ Map }

func (m Transposed) Rows() *panel.Space    { return m.Map.Columns() }
func (m Transposed) Columns() *panel.Space { return m.Map.Rows() }

func (m Transposed) Apply(dst, src panel.Panel, w panel.Write)  { m.Map.ApplyT(dst, src, w) }
func (m Transposed) ApplyT(dst, src panel.Panel, w panel.Write) { m.Map.Apply(dst, src, w) }

// Times returns m · x.
func Times(m Map, x panel.Tall) panel.Tall {
	product := m.Rows().NewTall(x.Columns)
	for i, p := range product.Panels {
		m.Apply(p, x.Panels[i], panel.Set)
	}
	return product
}

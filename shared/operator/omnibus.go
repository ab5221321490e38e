package operator

import "github.com/graphfuse/graphfuse/shared/panel"

// Omnibus is the matrix whose block (i, j) is (Mᵢ + Mⱼ) / 2, for maps between the same two spaces.
type Omnibus []Map

func (o Omnibus) Rows() *panel.Space    { return o[0].Rows().Stacked(len(o)) }
func (o Omnibus) Columns() *panel.Space { return o[0].Columns().Stacked(len(o)) }
func (o Omnibus) Cost() float64         { return Squares{Maps: o}.Cost() }

func (o Omnibus) Apply(dst, src panel.Panel, w panel.Write)  { o.apply(Map.Apply, dst, src, w) }
func (o Omnibus) ApplyT(dst, src panel.Panel, w panel.Write) { o.apply(Map.ApplyT, dst, src, w) }

// apply takes two products a map: layer i of the result is (Mᵢ·Σxⱼ + ΣMⱼ·xⱼ) / 2.
func (o Omnibus) apply(product func(m Map, dst, src panel.Panel, w panel.Write), dst, src panel.Panel, w panel.Write) {
	sum, images := src.Layer(0).Space.NewPanel(), dst.Layer(0).Space.NewPanel()
	defer panel.Free(sum, images)
	term := panel.Set
	for j, m := range o {
		product(m, images, src.Layer(j), term)
		panel.Copy(sum, src.Layer(j), term)
		term = term.Then()
	}
	for i, m := range o {
		product(m, dst.Layer(i), sum, w.Times(0.5))
		panel.Copy(dst.Layer(i), images, w.Times(0.5).Then())
	}
}

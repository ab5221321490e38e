package operator

import (
	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/panel"
)

// Squares is A·Aᵀ = Σ Mᵢ·Mᵢᵀ, where A has the maps side by side.
type Squares struct {
	Maps []Map
	// Energy, if not nil, adds up ‖Mᵢᵀ·src‖² for each map.
	Energy []float64
}

// Apply writes A·Aᵀ·src to dst.
func (s Squares) Apply(dst, src panel.Panel, w panel.Write) {
	for i, m := range s.Maps {
		between := m.Columns().NewPanel()
		m.ApplyT(between, src, panel.Set)
		if s.Energy != nil {
			s.Energy[i] += mat.Trace(panel.Gram([]panel.Panel{between}, between))
		}
		m.Apply(dst, between, w)
		panel.Free(between)
		w = w.Then()
	}
}

// Cost is the time of one Apply, in nominal nanoseconds.
func (s Squares) Cost() (cost float64) {
	for _, m := range s.Maps {
		cost += 2 * m.Cost()
	}
	return cost
}

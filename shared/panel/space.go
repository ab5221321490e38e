package panel

import (
	"sort"

	"github.com/graphfuse/graphfuse/shared/shard"
)

// Space is an ordered set of rows, cut into the run's blocks.
type Space struct {
	*Session
	id     shard.ID
	bounds []int
	key    func(row int) uint64
	keys   shard.ID // once loaded

	base   *Space // itself, unless it is stacked
	layers int
	spare  []shard.ID
}

// Panel is eight columns over a space.
type Panel struct {
	Space  *Space
	layers []shard.ID
}

// NewSpace cuts rows into blocks of equal work, where work(i) is that of the
// rows before i. Key gives what a row's random numbers depend on; it may be nil.
func (s *Session) NewSpace(rows int, work func(row int) int64, key func(row int) uint64) *Space {
	bounds := make([]int, s.Blocks()+1)
	for b := 1; b < s.Blocks(); b++ {
		share := work(rows) * int64(b) / int64(s.Blocks())
		bounds[b] = sort.Search(rows, func(row int) bool { return work(row) >= share })
	}
	bounds[s.Blocks()] = rows
	space := &Space{Session: s, id: s.newID(), bounds: bounds, key: key, layers: 1}
	space.base = space
	s.pending.Spaces = append(s.pending.Spaces, shard.Space{ID: space.id, Bounds: bounds})
	return space
}

// Stacked returns the space of several copies of sp, one under another.
func (sp *Space) Stacked(layers int) *Space {
	return &Space{Session: sp.Session, id: sp.id, bounds: sp.bounds, base: sp, layers: layers}
}

// Rows returns the rows of all layers.
func (sp *Space) Rows() int { return sp.layers * sp.bounds[len(sp.bounds)-1] }

// NewPanel returns a panel of arbitrary numbers.
func (sp *Space) NewPanel() Panel {
	p, base := Panel{sp, make([]shard.ID, sp.layers)}, sp.base
	for l := range p.layers {
		if last := len(base.spare) - 1; last >= 0 {
			p.layers[l], base.spare = base.spare[last], base.spare[:last]
			continue
		}
		p.layers[l] = sp.newID()
		sp.pending.Panels = append(sp.pending.Panels, shard.NewPanel{ID: p.layers[l], Space: sp.id})
		sp.written = append(sp.written, p.layers[l])
	}
	return p
}

// NewPanels returns count panels of arbitrary numbers.
func (sp *Space) NewPanels(count int) []Panel {
	panels := make([]Panel, count)
	for i := range panels {
		panels[i] = sp.NewPanel()
	}
	return panels
}

// Free gives panels back for reuse.
func Free(panels ...Panel) {
	for _, p := range panels {
		p.Space.base.spare = append(p.Space.base.spare, p.layers...)
	}
}

// Layer returns one layer of a stacked panel, sharing its numbers.
func (p Panel) Layer(l int) Panel { return Panel{p.Space.base, p.layers[l : l+1]} }

// Layer returns one layer of each panel.
func Layer(panels []Panel, l int) []Panel {
	layer := make([]Panel, len(panels))
	for i, p := range panels {
		layer[i] = p.Layer(l)
	}
	return layer
}

// byLayer lists the panels' ids, layer by layer.
func byLayer(panels []Panel) [][]shard.ID {
	ids := make([][]shard.ID, len(panels[0].layers))
	for l := range ids {
		ids[l] = make([]shard.ID, len(panels))
		for i, p := range panels {
			ids[l][i] = p.layers[l]
		}
	}
	return ids
}

package panel

import (
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/shard"
)

// Matrix is a sparse matrix whose rows are on the blocks.
type Matrix struct{ id shard.ID }

// Column is one number for each row of a space. Its zero value is no column.
type Column struct{ id shard.ID }

// LoadMatrix sends each block its rows of m.
func (sp *Space) LoadMatrix(m graph.Matrix) Matrix {
	return Matrix{sp.load(sp.newID(), func(load *shard.Load, lo, hi int) (err error) {
		load.Matrix, err = m.Rows(lo, hi)
		return err
	})}
}

// LoadColumn sends each block its values, which must not change afterwards. Nil gives no column.
func (sp *Space) LoadColumn(values []float64) Column {
	if values == nil {
		return Column{}
	}
	return Column{sp.load(sp.newID(), func(load *shard.Load, lo, hi int) error {
		load.Values = values[lo:hi]
		return nil
	})}
}

// LoadTall is [Space.LoadPanels], with the count of columns kept.
func (sp *Space) LoadTall(columns int, entry func(row, column int) float64) Tall {
	return Tall{sp.LoadPanels(columns, entry), columns}
}

// LoadPanels returns the matrix with the given columns and entries, in an unstacked space. Entry is called from several goroutines.
func (sp *Space) LoadPanels(columns int, entry func(row, column int) float64) []Panel {
	panels := sp.NewPanels(Count(columns))
	for i, p := range panels {
		own := min(Width, columns-i*Width)
		sp.load(p.layers[0], func(load *shard.Load, lo, hi int) error {
			load.Values = make([]float64, (hi-lo)*Width)
			for row := lo; row < hi; row++ {
				for c := range own {
					load.Values[(row-lo)*Width+c] = entry(row, i*Width+c)
				}
			}
			return nil
		})
	}
	return panels
}

func (sp *Space) loadKeys() shard.ID {
	if sp.keys == 0 {
		sp.keys = sp.load(sp.newID(), func(load *shard.Load, lo, hi int) error {
			load.Keys = make([]uint64, hi-lo)
			for i := range load.Keys {
				load.Keys[i] = sp.key(lo + i)
			}
			return nil
		})
	}
	return sp.keys
}

// load sends one block's data at a time on each thread, so that little is in memory at once.
func (sp *Space) load(target shard.ID, fill func(load *shard.Load, lo, hi int) error) shard.ID {
	sp.flush()
	sp.versions[target]++
	if sp.err == nil {
		sp.err = parallel.For(sp.ctx, sp.Blocks(), func(_, b int) error {
			load := &shard.Load{Block: b, Target: target}
			if err := fill(load, sp.bounds[b], sp.bounds[b+1]); err != nil {
				return err
			}
			return sp.executor.Load(sp.ctx, load)
		})
	}
	return target
}

package panel

import (
	"context"
	"sort"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/kernel"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/raw"
	"github.com/graphfuse/graphfuse/shared/shard"
)

// Tall is the leading columns of a list of panels.
type Tall struct {
	Panels  []Panel
	Columns int
}

// NewTall returns a matrix of arbitrary numbers.
func (sp *Space) NewTall(columns int) Tall { return Tall{sp.NewPanels(Count(columns)), columns} }

// Dims returns the shape.
func (t Tall) Dims() (rows, columns int) { return t.Panels[0].Space.Rows(), t.Columns }

// Read fills into with rows lo to hi−1 of an unstacked matrix, row by row. It
// sees only what the session has run, and is safe to call from several goroutines.
func (t Tall) Read(ctx context.Context, lo, hi int, into []float64) error {
	if t.Panels[0].Space.Double() {
		return read[float64](ctx, t, lo, hi, into)
	}
	return read[float32](ctx, t, lo, hi, into)
}

// Gather runs what is queued and returns all of the matrix, with its layers one under another.
func (t Tall) Gather() *mat.Dense {
	sp := t.Panels[0].Space
	sp.flush()
	all := mat.NewDense(sp.Rows(), t.Columns, nil)
	for l := 0; l < sp.layers && sp.err == nil; l++ {
		layer, into := Tall{Layer(t.Panels, l), t.Columns}, all.RawMatrix().Data[l*sp.base.Rows()*t.Columns:]
		sp.err = parallel.Ranges(sp.ctx, sp.base.Rows(), shard.PageRows, func(_, lo, hi int) error {
			return layer.Read(sp.ctx, lo, hi, into[lo*t.Columns:])
		})
	}
	return all
}

// pages holds buffers for one span at either precision.
var pages = sync.Pool{New: func() any { return new([shard.PageRows * Width]float64) }}

func read[T kernel.Float](ctx context.Context, t Tall, lo, hi int, into []float64) error {
	page := pages.Get().(*[shard.PageRows * Width]float64)
	defer pages.Put(page)
	sp := t.Panels[0].Space
	for from, to := lo, 0; from < hi; from = to {
		block := sort.SearchInts(sp.bounds, from+1) - 1
		to = min(hi, sp.bounds[block+1], from+shard.PageRows)
		numbers := raw.As[T](page[:])[:(to-from)*Width]
		for i, p := range t.Panels[:Count(t.Columns)] {
			if err := sp.executor.Read(ctx, shard.Span{Panel: p.layers[0], Block: block, Lo: from, Hi: to}, raw.Bytes(numbers)); err != nil {
				return err
			}
			spread(into[(from-lo)*t.Columns+i*Width:], t.Columns, numbers, min(Width, t.Columns-i*Width))
		}
	}
	return nil
}

// spread copies a panel's first columns into a wider matrix.
func spread[T kernel.Float](into []float64, stride int, numbers []T, columns int) {
	for row := range len(numbers) / Width {
		to := into[row*stride:][:columns]
		for c, x := range numbers[row*Width:][:columns] {
			to[c] = float64(x)
		}
	}
}

package panel

import (
	"io"

	"github.com/graphfuse/graphfuse/shared/kernel"
	"github.com/graphfuse/graphfuse/shared/raw"
	"github.com/graphfuse/graphfuse/shared/shard"
)

// Save writes the panel's numbers, raw and at the run's precision, a page at a time.
func (p Panel) Save(w io.Writer) error {
	sp, rowBytes := p.Space, 4*Width
	if sp.Double() {
		rowBytes *= 2
	}
	sp.flush()
	page := make([]byte, min(shard.PageRows, sp.Rows())*rowBytes)
	for _, id := range p.layers {
		for b := range sp.Blocks() {
			for lo := sp.bounds[b]; lo < sp.bounds[b+1] && sp.err == nil; lo += shard.PageRows {
				hi := min(sp.bounds[b+1], lo+shard.PageRows)
				numbers := page[:(hi-lo)*rowBytes]
				if sp.err = sp.executor.Read(sp.ctx, shard.Span{Panel: id, Block: b, Lo: lo, Hi: hi}, numbers); sp.err != nil {
					break
				}
				if _, err := w.Write(numbers); err != nil {
					return err
				}
			}
		}
	}
	return sp.err
}

// Restore reads what Save wrote, a block at a time. The error is the reader's; the session keeps its own.
func (p Panel) Restore(r io.Reader) error {
	sp, read := p.Space, readRows[float32]
	if sp.Double() {
		read = readRows[float64]
	}
	sp.flush()
	for _, id := range p.layers {
		sp.versions[id]++
		for b := 0; b < sp.Blocks() && sp.err == nil; b++ {
			values, err := read(r, sp.bounds[b+1]-sp.bounds[b])
			if err != nil {
				return err
			}
			sp.err = sp.executor.Load(sp.ctx, &shard.Load{Block: b, Target: id, Values: values})
		}
	}
	return nil
}

func readRows[T kernel.Float](r io.Reader, rows int) ([]float64, error) {
	numbers, values := make([]T, rows*Width), make([]float64, rows*Width)
	_, err := io.ReadFull(r, raw.Bytes(numbers))
	spread(values, Width, numbers, Width)
	return values, err
}

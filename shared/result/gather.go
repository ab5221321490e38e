package result

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/graphfuse/graphfuse/shared/parallel"
)

// chunkCells is how many numbers are read at once: few enough to stay in cache.
const chunkCells = 1 << 15

func chunkRows(columns int) int { return max(1, chunkCells/max(1, columns)) }

// Gather returns all of m in memory. A [Dense] is returned as it is.
func Gather(ctx context.Context, m Rows) (*Dense, error) {
	if dense, ok := m.(*Dense); ok {
		return dense, nil
	}
	n, d := m.Dims()
	dense := &Dense{N: n, D: d, Data: make([]float64, n*d)}
	return dense, parallel.Ranges(ctx, n, chunkRows(d), func(_, lo, hi int) error {
		return m.Read(ctx, lo, hi, dense.Data[lo*d:hi*d])
	})
}

// Detach brings all of r into memory, as [Dense] matrices and saved bytes, so that it outlives its run.
func (r *Result) Detach(ctx context.Context) (err error) {
	for i := range r.Files {
		if r.Files[i].Write, err = record(r.Files[i].Write); err != nil {
			return err
		}
	}
	if r.Embedding == nil {
		return nil
	}
	e := *r.Embedding
	r.Embedding, e.Views, e.Release = &e, slices.Clone(e.Views), func() {}
	matrices := []*Rows{&e.Positions, &e.Columns}
	for i := range e.Views {
		matrices = append(matrices, &e.Views[i].Positions)
	}
	for _, m := range matrices {
		if *m == nil {
			continue
		}
		if *m, err = Gather(ctx, *m); err != nil {
			return err
		}
	}
	if e.Basis != nil {
		basis := *e.Basis
		e.Basis = &basis
		basis.Write, err = record(basis.Write)
	}
	return err
}

func record(write func(io.Writer) error) (replay func(io.Writer) error, err error) {
	var saved bytes.Buffer
	err = write(&saved)
	return Bytes(saved.Bytes()), err
}

// Vector returns the position of the vertex with an id, or nil if there is none.
// It is for a result in memory, and shares that memory.
func (e *Embedding) Vector(id string) []float64 {
	if i, ok := e.IDs.Lookup(id); ok {
		return e.Positions.(*Dense).Row(i)
	}
	return nil
}

// Bytes returns the Write function of a [File] that holds data.
func Bytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// stack is the views' matrices, one under another.
type stack []View

func (s stack) Dims() (rows, columns int) {
	rows, columns = s[0].Positions.Dims()
	return rows * len(s), columns
}

func (s stack) Read(ctx context.Context, lo, hi int, into []float64) error {
	n, d := s[0].Positions.Dims()
	for lo < hi {
		count := min(hi-lo, n-lo%n)
		if err := s[lo/n].Positions.Read(ctx, lo%n, lo%n+count, into[:count*d]); err != nil {
			return err
		}
		lo, into = lo+count, into[count*d:]
	}
	return nil
}

// chunks reads a matrix by equal ranges, into one buffer a thread.
type chunks struct {
	m       Rows // nil: no columns
	n, d    int
	size    int
	buffers [][]float64
}

func newChunks(ctx context.Context, n int, m Rows) *chunks {
	c := &chunks{m: m, n: n, buffers: make([][]float64, parallel.Threads(ctx))}
	if m != nil {
		_, c.d = m.Dims()
	}
	c.size = max(1, min(n, chunkRows(max(4, c.d))))
	return c
}

func (c *chunks) count() int { return (c.n + c.size - 1) / c.size }

// read returns chunk i, which is rows lo to hi−1. It is valid until the thread's next read.
func (c *chunks) read(ctx context.Context, thread, i int) (lo, hi int, values []float64, err error) {
	lo, hi = i*c.size, min(c.n, (i+1)*c.size)
	if c.m == nil {
		return lo, hi, nil, nil
	}
	if c.buffers[thread] == nil {
		c.buffers[thread] = make([]float64, c.size*c.d)
	}
	values = c.buffers[thread][:(hi-lo)*c.d]
	return lo, hi, values, c.m.Read(ctx, lo, hi, values)
}

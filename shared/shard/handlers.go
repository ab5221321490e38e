package shard

import (
	"fmt"

	"github.com/graphfuse/graphfuse/shared/kernel"
)

// handler runs a task on block b.
type handler func(thread, b int, results []float64)

// handler prepares a task once for all of the host's blocks.
func (s *state[T]) handler(task Task, source []T) handler {
	switch {
	case task.Product != nil:
		return func(_, b int, _ []float64) { s.product(task.Product, b, source) }
	case task.Fold != nil:
		return func(_, b int, _ []float64) { s.fold(task.Fold, b, source) }
	case task.Scale != nil:
		return func(_, b int, _ []float64) { s.scale(task.Scale, b) }
	case task.Multiply != nil:
		return func(_, b int, _ []float64) { s.multiply(task.Multiply, b) }
	case task.Random != nil:
		return func(_, b int, _ []float64) { s.random(task.Random, b) }
	case task.Gram != nil:
		return func(_, b int, results []float64) { s.gram(task.Gram, b, results) }
	case task.Combine != nil:
		return s.combine(task.Combine)
	}
	panic("shard: unknown task: run the same version everywhere")
}

func (s *state[T]) product(task *Product, b int, source []T) {
	m, dst := s.part(b, task.Matrix), s.panels[task.Dst]
	if len(source) != m.width*kernel.Width || len(dst.block(b)) != (len(m.offsets)-1)*kernel.Width {
		panic(fmt.Sprintf("shard: matrix %d does not fit its panels", task.Matrix))
	}
	p := kernel.Product[T]{
		Offsets: m.offsets, Columns: m.columns, Weights: m.numbers, Dst: dst.block(b), Src: source,
		Diagonal: s.part(b, task.Diagonal).numbers, Factors: s.part(b, task.Factors).numbers,
		Alpha: T(task.Alpha), Keep: task.Keep, Distance: task.Distance,
	}
	if task.Diagonal != 0 || task.Distance {
		p.Own = source[dst.bounds[b]*kernel.Width : dst.bounds[b+1]*kernel.Width]
	}
	s.kernels.Product(&p)
}

func (s *state[T]) fold(task *Fold, b int, source []T) {
	m := s.part(b, task.Matrix)
	kernel.Fold(s.panels[task.Dst].block(b), source, m.offsets, m.columns, task.Range)
}

func (s *state[T]) scale(task *Scale, b int) {
	s.kernels.ScaleAdd(s.panels[task.Dst].block(b), s.panels[task.Src].block(b), s.part(b, task.Factors).numbers, T(task.Alpha), task.Keep)
}

func (s *state[T]) multiply(task *Multiply, b int) {
	kernel.Multiply(s.panels[task.Dst].block(b), s.panels[task.Src].block(b))
}

func (s *state[T]) random(task *Random, b int) {
	kernel.Random(s.panels[task.Dst].block(b), s.part(b, task.Keys).keys, task.Stream, task.Normal)
}

func (s *state[T]) gram(task *Gram, b int, results []float64) {
	for layer := range task.Left {
		s.kernels.Gram(results, s.rowsOf(task.Left[layer], b), s.rowsOf(task.Right[layer], b))
	}
}

func (s *state[T]) combine(task *Combine) handler {
	tiles := kernel.Tiles[T](task.Coefficients, len(task.Dst[0])*kernel.Width)
	return func(thread, b int, _ []float64) {
		for layer := range task.Dst {
			s.scratch[thread] = s.kernels.Combine(s.rowsOf(task.Dst[layer], b), s.rowsOf(task.Src[layer], b), tiles, task.Keep, s.scratch[thread])
		}
	}
}

func (s *state[T]) rowsOf(panels []ID, b int) [][]T {
	rows := make([][]T, len(panels))
	for i, id := range panels {
		rows[i] = s.panels[id].block(b)
	}
	return rows
}

package shard

import (
	"errors"
	"slices"
	"sync"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/kernel"
)

// block is one block's rows of the matrices, columns and keys.
type block[T kernel.Float] struct {
	loading sync.Mutex
	parts   map[ID]part[T]
}

// part is a block's rows of one thing. The zero part stands in for an absent column.
type part[T kernel.Float] struct {
	numbers []T // a column, or a matrix's weights
	keys    []uint64
	offsets []int64
	columns []int32
	width   int
	pages   []bool // the pages of the source that the columns point into
}

func (s *state[T]) part(b int, id ID) part[T] { return s.blocks[b-s.first].parts[id] }

func (s *state[T]) load(load *Load) error {
	if p, ok := s.panels[load.Target]; ok {
		convertInto(p.block(load.Block), load.Values)
		return nil
	}
	loaded := part[T]{numbers: convert[T](load.Values), keys: load.Keys}
	if m := load.Matrix; m != nil {
		if !wellFormed(m) {
			return errors.New("shard: a sparse matrix is malformed")
		}
		loaded = part[T]{numbers: convert[T](m.Weights), offsets: m.Offsets, columns: m.Columns, width: m.Width}
		if s.peers != nil {
			loaded.pages = pagesOf(m)
		}
	}
	b := &s.blocks[load.Block-s.first]
	b.loading.Lock()
	defer b.loading.Unlock()
	if b.parts == nil {
		b.parts = map[ID]part[T]{}
	}
	b.parts[load.Target] = loaded
	return nil
}

// wellFormed checks what the assembly takes on trust.
func wellFormed(m *graph.CSR) bool {
	if len(m.Offsets) == 0 || !slices.IsSorted(m.Offsets) || graph.Entries(m) != int64(len(m.Columns)) {
		return false
	}
	for _, column := range m.Columns {
		if uint(column) >= uint(m.Width) {
			return false
		}
	}
	return m.Weights == nil || len(m.Weights) == len(m.Columns)
}

// convert shares values that are already of the run's precision.
func convert[T kernel.Float](values []float64) []T {
	if same, ok := any(values).([]T); ok || values == nil {
		return same
	}
	converted := make([]T, len(values))
	convertInto(converted, values)
	return converted
}

func convertInto[T kernel.Float](dst []T, values []float64) {
	for i, value := range values[:len(dst)] {
		dst[i] = T(value)
	}
}

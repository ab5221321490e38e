package shard

import (
	"context"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/kernel"
	"github.com/graphfuse/graphfuse/shared/raw"
)

// PageRows is the most rows in a [Span]. Peers' rows are pulled a page at a time.
const PageRows = MaxSpanBytes / (kernel.Width * 8)

// mirror is a host's copy of the pages of a whole panel that it has needed.
type mirror[T kernel.Float] struct {
	of      ID
	version int
	held    []bool // by page
	numbers []T
	free    func()
}

func (m *mirror[T]) release() {
	if m.free != nil {
		m.free()
	}
}

// gather returns the step's source, with every row that the host's matrices point to.
func (s *state[T]) gather(ctx context.Context, step *Step) ([]T, error) {
	if step.Source == 0 {
		return nil, nil
	}
	p := s.panels[step.Source]
	if s.end-s.first == len(p.bounds)-1 {
		return p.numbers, nil
	}
	m := s.mirrorOf(step, p)
	missing := s.missingPages(step, m.held)
	var spans []Span
	var into [][]byte
	for b := range len(p.bounds) - 1 {
		for lo, hi := p.bounds[b], 0; lo < p.bounds[b+1] && (b < s.first || b >= s.end); lo = hi {
			hi = min(p.bounds[b+1], (lo/PageRows+1)*PageRows)
			if missing[lo/PageRows] {
				spans = append(spans, Span{step.Source, b, lo, hi})
				into = append(into, raw.Bytes(m.numbers[lo*kernel.Width:hi*kernel.Width]))
			}
		}
	}
	if len(spans) > 0 {
		if err := s.peers.Pull(ctx, spans, into); err != nil {
			m.of = 0
			return nil, err
		}
	}
	return m.numbers[:p.bounds[len(p.bounds)-1]*kernel.Width], nil
}

// mirrorOf returns the source's mirror, reusing the one that has rested longer if it has none.
func (s *state[T]) mirrorOf(step *Step, p *panel[T]) *mirror[T] {
	m := &s.mirrors[0]
	current := func() bool { return m.of == step.Source && m.version == step.Version }
	if !current() {
		s.mirrors[0], s.mirrors[1] = s.mirrors[1], s.mirrors[0]
	}
	if current() {
		return m
	}
	rows := p.bounds[len(p.bounds)-1]
	if len(m.numbers) < rows*kernel.Width {
		m.release()
		m.numbers, m.free = kernel.Allocate[T](rows * kernel.Width)
	}
	m.of, m.version, m.held = step.Source, step.Version, make([]bool, pageCount(rows))
	copy(m.numbers[p.start*kernel.Width:], p.numbers)
	return m
}

// missingPages returns the pages that the step reads and are not held, and marks them held.
func (s *state[T]) missingPages(step *Step, held []bool) []bool {
	missing := make([]bool, len(held))
	for _, task := range step.Tasks {
		var matrix ID
		if task.Product != nil {
			matrix = task.Product.Matrix
		} else if task.Fold != nil {
			matrix = task.Fold.Matrix
		}
		for b := s.first; b < s.end; b++ {
			for page, read := range s.part(b, matrix).pages {
				if read && !held[page] {
					missing[page], held[page] = true, true
				}
			}
		}
	}
	return missing
}

func pageCount(rows int) int { return (rows + PageRows - 1) / PageRows }

func pagesOf(m *graph.CSR) []bool {
	pages := make([]bool, pageCount(m.Width))
	for _, column := range m.Columns {
		pages[uint32(column)/PageRows] = true
	}
	return pages
}

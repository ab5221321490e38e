package ingest

import (
	"math"
	"slices"

	"github.com/graphfuse/graphfuse/shared/format/cell"
	"github.com/graphfuse/graphfuse/shared/format/rows"
)

// glance returns the habits that the first rows show.
func (e *edgeReader) glance() cell.Habits {
	var s edgeBatch
	_ = e.parseValues(&s, e.table.Head) // the scan meets any error again
	return s.evidence.Habits(e.reading)
}

// parse is the part of reading edges that takes many batches at once.
func (e *edgeReader) parse(s *edgeBatch, b *rows.Batch) error {
	if err := e.parseValues(s, b); err != nil {
		return err
	}
	if err := e.parseEnds(s, b); err != nil {
		return err
	}
	e.sources.Find(&s.sources)
	e.targets.Find(&s.targets)
	if e.layer != none {
		s.layers.Reset(b.Text)
		for _, i := range s.kept {
			span := b.Span(int(i), e.layer)
			if span.Lo == span.Hi {
				return b.Errorf(int(i), "the layer in column %s is empty: fill it in, or remove the row", rows.Quote(columnName(e.table, e.layer)))
			}
			s.layers.Cut(span.Lo, span.Hi)
		}
	}
	if e.words != nil {
		s.words.parse(b, s.kept, e.text)
		e.words.words.Find(&s.words.words)
	}
	return nil
}

// parseValues reads the times, and the weights of the rows within the windows.
func (e *edgeReader) parseValues(s *edgeBatch, b *rows.Batch) error {
	s.kept, s.windows = s.kept[:0], s.windows[:0]
	for i := range b.Rows {
		if e.time != none {
			window, within, err := e.calendar.place(b, i, e.time, e.habits, &s.evidence)
			if err != nil {
				return err
			}
			if !within {
				continue
			}
			s.windows = append(s.windows, window)
		}
		s.kept = append(s.kept, int32(i))
	}
	s.weights = resize(s.weights, len(e.weights))
	for w, column := range e.weights {
		if column < 0 {
			continue
		}
		weights := s.weights[w][:0]
		for _, i := range s.kept {
			span := b.Span(int(i), column)
			x, clue, ok := cell.Number(b.Text[span.Lo:span.Hi], e.habits)
			if !ok || math.Abs(x) > maxWeight {
				return b.Errorf(int(i), "%s in column %s is not a finite number below 1e100: correct or remove the row, or pass --weight none",
					rows.Quote(b.Cell(int(i), column)), rows.Quote(columnName(e.table, column)))
			}
			s.evidence.See(clue, b, int(i), column)
			weights = append(weights, x)
		}
		s.weights[w] = weights
	}
	return nil
}

// parseEnds cuts out the ids. With one mode they go into one list, so that they are numbered as they are read.
func (e *edgeReader) parseEnds(s *edgeBatch, b *rows.Batch) error {
	s.sources.Reset(b.Text)
	s.targets.Reset(b.Text)
	s.lone = s.lone[:0]
	targets := &s.targets
	if e.sources == e.targets {
		targets = &s.sources
	}
	for k, i := range s.kept {
		source, target := b.Span(int(i), e.source), b.Span(int(i), e.target)
		if source.Lo == source.Hi || target.Lo == target.Hi || b.Multiline {
			if err := checkID(e.table, b, int(i), e.source); err != nil {
				return err
			}
			if e.table.Lone && target.Lo == target.Hi {
				if s.lone = append(s.lone, k); targets == &s.targets {
					s.sources.Cut(source.Lo, source.Hi)
					continue
				}
				target = source
			} else if err := checkID(e.table, b, int(i), e.target); err != nil {
				return err
			}
		}
		s.sources.Cut(source.Lo, source.Hi)
		targets.Cut(target.Lo, target.Hi)
	}
	return nil
}

// checkID refuses an id that is empty or spans lines.
func checkID(t *rows.Table, b *rows.Batch, i, column int) error {
	id := b.Cell(i, column)
	if len(id) == 0 {
		return b.Errorf(i, "the id in column %s is empty: fill it in, or remove the row if it holds totals or a remark", rows.Quote(columnName(t, column)))
	}
	if b.Multiline && slices.Contains(id, '\n') {
		return b.Errorf(i, "the id %s holds a line break: look for a stray quote", rows.Quote(id))
	}
	return nil
}

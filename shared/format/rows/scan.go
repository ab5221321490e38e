package rows

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/progress"
)

// Past this many threads, reading and committing set the pace, and more only take memory.
const maxThreads = 12

// Scan reads a table to its end. Each batch goes to parse, on any thread, and
// then to commit, one at a time and in the file's order. Both get the same
// scratch value, which is reused. The error is the first in the file.
func Scan[S any](ctx context.Context, t *Table, parse, commit func(*S, *Batch) error) error {
	threads := min(parallel.Threads(ctx), maxThreads)
	if t.Next == nil {
		threads = 1
	}
	s := scanner{table: t}
	s.changed.L = &s.turns
	err := parallel.For(ctx, threads, func(_, _ int) error {
		var (
			scratch S
			own     Batch
			failure = errStopped // unless the loop ends without a panic
		)
		defer func() { s.stop(failure) }()
		for {
			b, turn, err := s.read(ctx, &own)
			if err == nil && b == &own {
				err = t.finish(b)
			}
			if err == nil {
				err = parse(&scratch, b)
			}
			if !s.await(turn) {
				return nil
			}
			if err == nil {
				err = commit(&scratch, b)
			}
			if err != nil {
				failure = err
				return nil
			}
			s.pass()
		}
	})
	switch {
	case err != nil:
		return err
	case !Ended(s.stopped):
		return s.stopped
	case t.Verify != nil:
		return t.Verify()
	}
	return nil
}

var errStopped = errors.New("reading stopped")

// scanner hands out batches, and turns to commit them.
type scanner struct {
	table *Table

	reading sync.Mutex
	taken   int
	ended   bool

	turns     sync.Mutex
	changed   sync.Cond
	committed int
	stopped   error
}

func (s *scanner) read(ctx context.Context, b *Batch) (_ *Batch, turn int, err error) {
	s.reading.Lock()
	defer s.reading.Unlock()
	turn = s.taken
	s.taken++
	switch {
	case ctx.Err() != nil:
		return nil, turn, context.Cause(ctx)
	case turn == 0:
		return s.table.Head, turn, nil
	case s.ended || s.table.Next == nil:
		return nil, turn, io.EOF
	}
	b.Reset()
	s.ended = true // stays so after a panic
	err = s.table.Next(b)
	s.ended = err != nil
	if s.table.Progress != nil && turn%16 == 0 {
		progress.Report(ctx, progress.Read, min(s.table.Progress(), 1))
	}
	return b, turn, err
}

// await waits for a turn, and reports whether the scan goes on.
func (s *scanner) await(turn int) bool {
	s.turns.Lock()
	defer s.turns.Unlock()
	for s.committed != turn && s.stopped == nil {
		s.changed.Wait()
	}
	return s.stopped == nil
}

func (s *scanner) pass() {
	s.turns.Lock()
	defer s.turns.Unlock()
	s.committed++
	s.changed.Broadcast()
}

func (s *scanner) stop(cause error) {
	s.turns.Lock()
	defer s.turns.Unlock()
	if s.stopped == nil {
		s.stopped = cause
	}
	s.changed.Broadcast()
}

// Each gives every batch to use, one at a time and in order.
func Each(ctx context.Context, t *Table, use func(*Batch) error) error {
	type none struct{}
	return Scan(ctx, t, func(*none, *Batch) error { return nil }, func(_ *none, b *Batch) error { return use(b) })
}

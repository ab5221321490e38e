package parallel

import (
	"context"
	"io"
)

// Ordered calls prepare for each i below count, as [For] does, and then the
// function that it returned: one at a time, in order of i, and on the same
// thread. So at most one prepared item per thread is in memory.
func Ordered(ctx context.Context, count int, prepare func(thread, i int) (finish func() error, err error)) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// The items under way are consecutive and at most one a thread, so they can share a ring.
	turns := make([]chan struct{}, Threads(ctx))
	for i := range turns {
		turns[i] = make(chan struct{}, 1)
	}
	turns[0] <- struct{}{}
	item := func(thread, i int) error {
		finish, err := prepare(thread, i)
		if err != nil {
			return err
		}
		select {
		case <-turns[i%len(turns)]:
		case <-ctx.Done():
			return nil
		}
		if err := finish(); err != nil {
			return err
		}
		turns[(i+1)%len(turns)] <- struct{}{}
		return nil
	}
	return For(ctx, count, func(thread, i int) error {
		if err := guarded(item, thread, i); err != nil {
			stop(err)
		}
		return nil
	})
}

// Write sends count chunks to w in order. Each is made in parallel, by appending to a reused buffer.
func Write(ctx context.Context, w io.Writer, count int, chunk func(thread, i int, buffer []byte) ([]byte, error)) error {
	buffers := make([][]byte, Threads(ctx))
	return Ordered(ctx, count, func(thread, i int) (finish func() error, err error) {
		buffers[thread], err = chunk(thread, i, buffers[thread][:0])
		return func() error {
			_, err := w.Write(buffers[thread])
			return err
		}, err
	})
}

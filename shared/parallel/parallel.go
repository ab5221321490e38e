package parallel

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

type threadsKey struct{}

// WithThreads limits the loops under ctx to n threads. Zero changes nothing.
func WithThreads(ctx context.Context, n int) context.Context {
	if n == 0 {
		return ctx
	}
	return context.WithValue(ctx, threadsKey{}, n)
}

// Threads returns how many threads a loop under ctx uses.
func Threads(ctx context.Context) int {
	if n, ok := ctx.Value(threadsKey{}).(int); ok {
		return n
	}
	return runtime.GOMAXPROCS(0)
}

// For calls body(thread, i) for each i below count, taking them in order.
// Thread is below Threads(ctx), so it can index scratch space. The loop stops
// when ctx ends or a call fails, and returns the error of the lowest i. A
// panic becomes an error, so that one job cannot take a service down.
func For(ctx context.Context, count int, body func(thread, i int) error) error {
	var (
		next     atomic.Int64
		mutex    sync.Mutex
		failure  error
		failedAt = count
		running  sync.WaitGroup
	)
	work := func(thread int) {
		for i := int(next.Add(1)) - 1; i < count && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			if err := guarded(body, thread, i); err != nil {
				next.Store(int64(count))
				mutex.Lock()
				if i < failedAt {
					failure, failedAt = err, i
				}
				mutex.Unlock()
			}
		}
	}
	for thread := 1; thread < min(Threads(ctx), count); thread++ {
		running.Go(func() { work(thread) })
	}
	work(0)
	running.Wait()
	if failure != nil {
		return failure
	}
	return context.Cause(ctx)
}

// Ranges calls body on consecutive ranges [lo, hi) of the given size that cover [0, n).
func Ranges(ctx context.Context, n, size int, body func(thread, lo, hi int) error) error {
	return For(ctx, (n+size-1)/size, func(thread, i int) error {
		return body(thread, i*size, min(n, (i+1)*size))
	})
}

func guarded(body func(thread, i int) error, thread, i int) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return body(thread, i)
}

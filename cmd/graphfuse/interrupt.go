package main

import (
	"context"
	"time"

	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/result"
)

// patience is how long an interrupted job has to clean up after itself.
const patience = 3 * time.Second

// promptly returns what work does, but does not wait for long once ctx has
// ended: a dense factorisation cannot be stopped. A result that is being written
// is always waited for, so that nothing is left half done.
func promptly(ctx context.Context, work func(context.Context) (*result.Summary, error)) (*result.Summary, error) {
	type outcome struct {
		summary *result.Summary
		err     error
	}
	done, writing := make(chan outcome, 1), make(chan struct{}, 1)
	watched := progress.With(ctx, func(phase progress.Phase, fraction float64) {
		if phase == progress.Write {
			select {
			case writing <- struct{}{}:
			default:
			}
		}
		progress.Report(ctx, phase, fraction)
	})
	go func() {
		summary, err := work(watched)
		done <- outcome{summary, err}
	}()
	abandoned := make(chan struct{})
	defer context.AfterFunc(ctx, func() {
		if time.Sleep(patience); len(writing) == 0 {
			close(abandoned)
		}
	})()
	select {
	case o := <-done:
		return o.summary, o.err
	case <-abandoned:
		return nil, context.Cause(ctx)
	}
}

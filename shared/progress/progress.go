package progress

import "context"

// Phase is a stage of a job.
type Phase string

// The phases, in order.
const (
	Read  Phase = "read"
	Solve Phase = "solve"
	Write Phase = "write"
)

// Listener hears how much of a phase is done, from 0 to 1. It must be quick,
// and safe to call from several goroutines.
type Listener func(phase Phase, fraction float64)

type listenerKey struct{}

// With sends the reports made under ctx to listener. Nil silences them.
func With(ctx context.Context, listener Listener) context.Context {
	return context.WithValue(ctx, listenerKey{}, listener)
}

// Part maps the reports made under ctx onto the stretch [from, to] of their phase.
func Part(ctx context.Context, from, to float64) context.Context {
	return With(ctx, func(phase Phase, fraction float64) { Report(ctx, phase, from+fraction*(to-from)) })
}

// Report tells ctx's listener, if it has one.
func Report(ctx context.Context, phase Phase, fraction float64) {
	if listener, _ := ctx.Value(listenerKey{}).(Listener); listener != nil {
		listener(phase, fraction)
	}
}

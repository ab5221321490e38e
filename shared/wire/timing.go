package wire

import (
	"cmp"
	"context"
	"time"
)

// Timing sets how quickly a loss is noticed. Every process of a cluster needs
// the same. Its zero value is the default.
type Timing struct {
	// Lease is how long a silent worker or coordinator keeps what it holds.
	Lease time.Duration
}

// DefaultLease lets work resume well within half a minute of a loss.
const DefaultLease = 10 * time.Second

const beatsPerLease = 10

// Expiry returns the lease, or its default.
func (t Timing) Expiry() time.Duration { return cmp.Or(t.Lease, DefaultLease) }

// Beat is the time between renewals, and before a message is first sent again.
func (t Timing) Beat() time.Duration { return t.Expiry() / beatsPerLease }

// Request bounds one request to JetStream, so that several fit in a lease.
func (t Timing) Request(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, 3*t.Beat())
}

// Retry calls try, as one [Timing.Request] each time, until it succeeds, ctx
// ends, or a lease's worth of beats have passed between the tries.
func (t Timing) Retry(ctx context.Context, try func(context.Context) error) error {
	for tries := 1; ; tries++ {
		bounded, cancel := t.Request(ctx)
		err := try(bounded)
		cancel()
		if err == nil || tries == beatsPerLease || !Sleep(ctx, t.Beat()) {
			return err
		}
	}
}

// Sleep waits, and reports whether ctx is still live.
func Sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
	return ctx.Err() == nil
}

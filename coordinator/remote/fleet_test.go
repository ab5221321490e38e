package remote_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/graphfuse/graphfuse/coordinator/remote"
	"github.com/graphfuse/graphfuse/shared/lease"
	"github.com/graphfuse/graphfuse/shared/shard"
	"github.com/graphfuse/graphfuse/worker"
)

// ledger lends three workers of 100 bytes, and notes who is out.
type ledger struct {
	*worker.Pool
	t   *testing.T
	out []string
}

func (l *ledger) Claim(ctx context.Context, demand lease.Demand) ([]lease.Claim, error) {
	if demand.Wait && len(l.out) > 0 {
		l.t.Error("the fleet holds and waits")
	}
	choose := demand.Choose
	demand.Choose = func(offered []lease.Worker) ([]lease.Worker, bool) {
		offered = slices.Clone(offered)
		for i := range offered {
			offered[i].Memory = 100
		}
		return choose(offered)
	}
	claims, err := l.Pool.Claim(ctx, demand)
	for i, claim := range claims {
		l.out = append(l.out, claim.ID)
		claims[i].Release = func() { l.out = slices.DeleteFunc(l.out, func(id string) bool { return id == claim.ID }) }
	}
	if err != nil {
		return nil, lease.ErrBusy
	}
	return claims, nil
}

func newLedger(t *testing.T) *ledger {
	pool := must(worker.StartPool(t.Context(), 3))
	t.Cleanup(pool.Close)
	return &ledger{Pool: pool, t: t}
}

func (l *ledger) expect(count int) {
	l.t.Helper()
	if len(l.out) != count {
		l.t.Errorf("workers %q are held, not %d", l.out, count)
	}
}

func TestWorkersAreHeldWhileARunIsOnThem(t *testing.T) {
	l := newLedger(t)
	fleet, plan := remote.New(l), shard.Plan{Blocks: 1, Bytes: 60}
	fleet.Workers = 2
	first := must(fleet.Open(t.Context(), plan))
	l.expect(1)
	second := must(fleet.Open(t.Context(), plan))
	if _, err := fleet.Open(t.Context(), plan); !errors.Is(err, lease.ErrBusy) {
		t.Errorf("a run beyond the limit gave %v", err)
	}
	spread := must(fleet.Open(t.Context(), shard.Plan{Blocks: 8, Bytes: 80}))
	first.Close()
	l.expect(2)
	spread.Close()
	l.expect(1)
	second.Close()
	l.expect(0)
}

func TestAWholeFleetIsHeldUntilClose(t *testing.T) {
	l := newLedger(t)
	fleet := remote.New(l)
	fleet.Whole = true
	must(fleet.Open(t.Context(), shard.Plan{Blocks: 1})).Close()
	l.expect(3)
	fleet.Close()
	l.expect(0)
}

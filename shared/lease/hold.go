package lease

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/graphfuse/graphfuse/shared/wire"
)

var errLapsed = errors.New("lease: the claim has lapsed")

// hold is a claim that this process keeps alive.
type hold struct {
	*Board
	worker   string
	holder   Holder
	revision uint64
}

// claim takes a worker, and renews the claim until release is called. A claim
// that lapses needs no report: the worker then refuses its holder's calls.
func (b *Board) claim(ctx context.Context, worker string, holder Holder) (release func(), err error) {
	value, err := json.Marshal(holder)
	if err != nil {
		return nil, err
	}
	h := &hold{Board: b, worker: worker, holder: holder}
	// Cancelling halfway would leave the worker taken for a whole lease.
	bounded, cancel := b.node.Request(context.WithoutCancel(ctx))
	defer cancel()
	if h.revision, err = b.bucket.Create(bounded, claimPrefix+worker, value); err != nil {
		return nil, err
	}
	held, stop := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	go func() {
		defer close(done)
		h.keep(held, value)
	}()
	return func() { stop(); <-done }, nil
}

func (h *hold) keep(held context.Context, value []byte) {
	renew := func(ctx context.Context) error {
		revision, err := h.bucket.Update(ctx, claimPrefix+h.worker, value, h.revision)
		h.revision = max(h.revision, revision)
		return err
	}
	for wire.Sleep(held, h.node.Beat()) {
		if errors.Is(h.swap(renew), errLapsed) {
			return
		}
	}
	_ = h.swap(func(ctx context.Context) error { // failing that, it expires
		return h.bucket.Delete(ctx, claimPrefix+h.worker, jetstream.LastRevision(h.revision))
	})
	h.Announce()
}

// swap writes at the last revision. The revision is behind if the answer to an
// earlier write was lost, so a mismatch is checked against the holder.
func (h *hold) swap(write func(context.Context) error) error {
	ctx, cancel := h.node.Request(context.Background())
	defer cancel()
	if err := write(ctx); !wire.Swapped(err) {
		return err
	}
	var now Holder
	revision, err := h.get(ctx, claimPrefix+h.worker, &now)
	if err != nil {
		return err
	}
	if now != h.holder {
		return errLapsed
	}
	h.revision = revision
	return write(ctx)
}

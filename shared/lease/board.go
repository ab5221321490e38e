package lease

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/graphfuse/graphfuse/shared/wire"
)

const (
	workerPrefix = "worker."
	claimPrefix  = "claim."
	waitPrefix   = "wait."
)

// Board is the bucket of leases.
type Board struct {
	node   *wire.Node
	bucket jetstream.KeyValue
}

// advert is the value of a worker's key.
type advert struct {
	Worker
	Version  string `json:"version"`
	Draining bool   `json:"draining,omitempty"`
}

// Holder is the value of a claim's key. Its zero value is nobody.
type Holder struct {
	Job     string `json:"job"`
	Epoch   uint64 `json:"epoch"`
	Session string `json:"session"`
}

// Open opens the board, and makes it if need be.
func Open(ctx context.Context, node *wire.Node) (*Board, error) {
	b := &Board{node: node}
	return b, node.Declare(ctx, func(ctx context.Context) (err error) {
		b.bucket, err = node.Bucket(ctx, "leases", node.Expiry())
		return err
	})
}

// Advertise offers a worker for one lease. Nobody claims one that is draining.
func (b *Board) Advertise(ctx context.Context, worker Worker, draining bool) error {
	value, err := json.Marshal(advert{worker, b.node.Version, draining})
	if err != nil {
		return err
	}
	ctx, cancel := b.node.Request(ctx)
	defer cancel()
	_, err = b.bucket.Put(ctx, workerPrefix+worker.ID, value)
	return err
}

// Holder returns who holds a worker.
func (b *Board) Holder(ctx context.Context, worker string) (holder Holder, err error) {
	_, err = b.get(ctx, claimPrefix+worker, &holder)
	return holder, err
}

// Announce tells the jobs that wait to look again. They do so every beat
// anyway, since expiry is silent and this message can be lost.
func (b *Board) Announce() { _ = b.node.Control.Publish(wire.FreedSubject, nil) }

// get leaves into alone if the key is absent.
func (b *Board) get(ctx context.Context, key string, into any) (revision uint64, err error) {
	ctx, cancel := b.node.Request(ctx)
	defer cancel()
	entry, err := b.bucket.Get(ctx, key)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	return entry.Revision(), json.Unmarshal(entry.Value(), into)
}

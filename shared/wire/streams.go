package wire

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/graphfuse/graphfuse/shared/job"
)

// InternalPrefix starts the name of every stream and bucket that graphfuse makes.
const InternalPrefix = "graphfuse-"

// Declare repeats a step of setting up JetStream until it succeeds, since a
// NATS cluster takes a while to elect its leaders.
func (n *Node) Declare(ctx context.Context, step func(context.Context) error) error {
	for {
		err := n.whenUp(ctx, step)
		if err == nil {
			return nil
		}
		if errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
			return job.Errorf(job.Forbidden, "this NATS account has no JetStream: coordinators and workers need the service's account, not a submitter's")
		}
		n.Log.Warn("waiting for JetStream", zap.Int("replicas", n.Replicas), zap.Error(err))
		if !Sleep(ctx, n.Beat()) {
			return context.Cause(ctx)
		}
	}
}

// whenUp first asks whether JetStream is up, which a server without a leader does not answer.
func (n *Node) whenUp(ctx context.Context, step func(context.Context) error) error {
	asking, cancel := n.Request(ctx)
	defer cancel()
	if _, err := n.JetStream.AccountInfo(asking); err != nil {
		return err
	}
	ctx, cancel = context.WithTimeout(ctx, n.Expiry())
	defer cancel()
	return step(ctx)
}

// Bucket opens a key-value bucket, and makes it if need be. Entries expire
// after ttl, unless that is zero. Reads go to the stream's leader, because a
// replica could miss a write that was acknowledged.
func (n *Node) Bucket(ctx context.Context, name string, ttl time.Duration) (jetstream.KeyValue, error) {
	name = InternalPrefix + name
	stream, err := n.JetStream.Stream(ctx, "KV_"+name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		if _, err = n.JetStream.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: name, TTL: ttl, Replicas: n.Replicas}); err == nil {
			stream, err = n.JetStream.Stream(ctx, "KV_"+name)
		}
	}
	if err != nil {
		return nil, err
	}
	if config := stream.CachedInfo().Config; config.AllowDirect || config.MaxAge != ttl {
		config.AllowDirect, config.MaxAge, config.Duplicates = false, ttl, 0
		if _, err := n.JetStream.UpdateStream(ctx, config); err != nil {
			return nil, err
		}
	}
	return n.JetStream.KeyValue(ctx, name)
}

// Scan visits every entry of a bucket, and then passes the changes that follow
// to after, if that is not nil. It gives up when the entries stall for 3 beats.
func (n *Node) Scan(ctx context.Context, bucket jetstream.KeyValue, visit func(jetstream.KeyValueEntry), after func(changes <-chan jetstream.KeyValueEntry)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil) // ends the watch
	stalled := time.AfterFunc(3*n.Beat(), func() { cancel(context.DeadlineExceeded) })
	defer stalled.Stop()
	watcher, err := bucket.WatchAll(ctx)
	if err != nil {
		return err
	}
	defer func() { go discard(watcher.Updates()) }()
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case entry, open := <-watcher.Updates():
			switch stalled.Stop(); {
			case !open:
				return errors.New("the watch of a bucket ended early")
			case entry == nil:
				if after != nil {
					after(watcher.Updates())
				}
				return nil
			case entry.Operation() == jetstream.KeyValuePut:
				visit(entry)
			}
			stalled.Reset(3 * n.Beat())
		}
	}
}

// discard lets a watcher end, which it cannot while its channel is full.
func discard(updates <-chan jetstream.KeyValueEntry) {
	for open := true; open; {
		_, open = <-updates
	}
}

// Swapped reports whether a write failed because another came first.
func Swapped(err error) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant)
}

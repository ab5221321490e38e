package wire

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/graphfuse/graphfuse/shared/job"
)

// InternalPrefix starts the name of every stream and bucket that graphfuse makes.
const InternalPrefix = "graphfuse-"

// Declare repeats a step of setting up JetStream until it succeeds, since a
// NATS cluster takes a while to elect its leaders. Processes that make the same
// replicated stream at once can all go unanswered, so each pauses at random.
func (n *Node) Declare(ctx context.Context, step func(context.Context) error) error {
	pause := time.Duration(0)
	if n.Replicas > 1 {
		pause = rand.N(n.Beat() / 2)
	}
	for limit := 2 * n.Beat(); Sleep(ctx, pause); limit, pause = min(limit+n.Beat()/2, n.Expiry()), rand.N(n.Beat()) {
		bounded, cancel := context.WithTimeout(ctx, limit)
		_, err := n.JetStream.AccountInfo(bounded) // the one request that a submitter's account answers
		if err == nil {
			err = step(bounded)
		}
		if cancel(); err == nil {
			return nil
		}
		if errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
			return job.Errorf(job.Forbidden, "this NATS account has no JetStream: coordinators and workers need the service's account, not a submitter's")
		}
		n.Log.Warn("waiting for JetStream", zap.Int("replicas", n.Replicas), zap.Error(err))
	}
	return context.Cause(ctx)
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

// StreamOf returns the stream behind a bucket.
func (n *Node) StreamOf(ctx context.Context, bucket jetstream.KeyValue) (jetstream.Stream, error) {
	return n.JetStream.Stream(ctx, "KV_"+bucket.Bucket())
}

// KeySubject returns a key's subject in that stream.
func KeySubject(bucket jetstream.KeyValue, key string) string {
	return "$KV." + bucket.Bucket() + "." + key
}

// Swapped reports whether a write failed because another came first.
func Swapped(err error) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant)
}

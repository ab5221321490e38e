package queue

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/store"
	"github.com/graphfuse/graphfuse/shared/wire"
)

// What a job's own object buckets hold. Deleting a whole bucket also removes
// the parts of objects that a lost process left.
const (
	forInputs      = "inputs-" // a random name follows
	forCheckpoints = "checkpoints"
	forResult      = "result"
)

// ownBucket names a job's bucket. The id is hashed, since a bucket is a
// folder on a server whose file system may ignore case.
func ownBucket(id, purpose string) string {
	sum := sha256.Sum256([]byte(id))
	return fmt.Sprintf("%s%x-%s", wire.InternalPrefix, sum[:12], purpose)
}

// keptResult is where the service keeps the result of a job that names no place.
func keptResult(id string) string { return "nats://" + ownBucket(id, forResult) + "/" }

func withOut(j job.Job) job.Job {
	if j.Out == "" && j.Kind != job.Inspect {
		j.Out = keptResult(j.ID)
	}
	return j
}

// internalBucket returns the bucket of an address, if it is one of the service's.
func internalBucket(uri string) (name string, internal bool) {
	name, _ = store.SplitObjectAddress(uri)
	return name, job.Scheme(uri) == "nats" && strings.HasPrefix(strings.ToLower(name), wire.InternalPrefix)
}

// makeBucket notes the job's id in the bucket's description, for the sweep.
func makeBucket(ctx context.Context, js jetstream.JetStream, settings wire.Settings, id, name string) error {
	err := settings.Retry(ctx, func(ctx context.Context) error {
		_, err := js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: name, Description: id, Replicas: settings.Replicas})
		if errors.Is(err, jetstream.ErrBucketExists) {
			return nil
		}
		return err
	})
	if err != nil {
		return job.Errorf(job.Unavailable, "cannot make the bucket %s: %v", name, err)
	}
	return nil
}

func deleteBucket(ctx context.Context, js jetstream.JetStream, timing wire.Timing, name string) error {
	ctx, cancel := timing.Request(ctx)
	defer cancel()
	if err := js.DeleteStream(ctx, "OBJ_"+name); !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	return nil
}

package queue

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/store"
)

// fence is the store of one attempt. It keeps the job out of the service's
// buckets, but for its own, and lets only the job's owner commit.
type fence struct{ attempt *attempt }

func (f fence) mayRead(uri string) error {
	if name, internal := internalBucket(uri); internal && !strings.HasPrefix(name, ownBucket(f.attempt.id, forInputs)) {
		return forbidden(uri)
	}
	return nil
}

func forbidden(uri string) error {
	return job.Errorf(job.Forbidden, "%s is in one of the service's own buckets: use a bucket of yours", uri)
}

func (f fence) Open(ctx context.Context, uri string) (io.ReadCloser, int64, error) {
	if err := f.mayRead(uri); err != nil {
		return nil, 0, err
	}
	return f.attempt.stores.Open(ctx, uri)
}

func (f fence) List(ctx context.Context, uri string) ([]string, error) {
	if err := f.mayRead(uri); err != nil {
		return nil, err
	}
	return f.attempt.stores.List(ctx, uri)
}

// Stage notes the staging in the record, so that it is swept if this process is lost.
func (f fence) Stage(ctx context.Context, uri string) (store.Staged, error) {
	a := f.attempt
	if name, internal := internalBucket(uri); internal {
		if uri != keptResult(a.id) {
			return nil, forbidden(uri)
		}
		if err := makeBucket(ctx, a.JetStream, a.Settings, a.id, name); err != nil {
			return nil, err
		}
	}
	staged, err := a.stores.Stage(ctx, uri)
	if err != nil {
		return nil, err
	}
	_, err = a.edit(ctx, func(r *record) {
		if name := store.StagingName(staged); !slices.Contains(r.Stagings, name) {
			r.Stagings = append(r.Stagings, name)
		}
	})
	if err != nil {
		staged.Discard()
		return nil, err
	}
	return fenced{staged, a}, nil
}

type fenced struct {
	store.Staged
	attempt *attempt
}

// Commit first marks the record, which fails for a superseded attempt and from then on stops a cancel.
func (f fenced) Commit(ctx context.Context) error {
	if _, err := f.attempt.edit(ctx, func(r *record) { r.Committing = true }); err != nil {
		return err
	}
	return f.Staged.Commit(ctx)
}

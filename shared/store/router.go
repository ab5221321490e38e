package store

import (
	"context"
	"io"

	"github.com/graphfuse/graphfuse/shared/job"
)

// Router is a [Store] that picks another by an address's scheme. Paths have the scheme "".
type Router map[string]Store

// Default reaches whatever this process can: any path, and any bucket that its credentials open.
func Default() Router { return Router{"": Local{}, "s3": NewS3("s3://")} }

func (r Router) pick(uri string) (Store, error) {
	scheme := job.Scheme(uri)
	if store := r[scheme]; store != nil {
		return store, nil
	}
	if scheme == "" {
		return nil, job.Errorf(job.Forbidden, "%s: this service takes no paths: use an address, or start it with --data-root", uri)
	}
	return nil, job.Errorf(job.Forbidden, "%s:// addresses are not served here: use a path or an s3:// address, or nats:// on a cluster", scheme)
}

// Open implements [Source].
func (r Router) Open(ctx context.Context, uri string) (io.ReadCloser, int64, error) {
	store, err := r.pick(uri)
	if err != nil {
		return nil, 0, err
	}
	return store.Open(ctx, uri)
}

// List implements [Source].
func (r Router) List(ctx context.Context, uri string) ([]string, error) {
	store, err := r.pick(uri)
	if err != nil {
		return nil, err
	}
	return store.List(ctx, uri)
}

// Stage implements [Store].
func (r Router) Stage(ctx context.Context, uri string) (Staged, error) {
	store, err := r.pick(uri)
	if err != nil {
		return nil, err
	}
	return store.Stage(ctx, uri)
}

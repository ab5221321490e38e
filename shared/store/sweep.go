package store

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/graphfuse/graphfuse/shared/job"
)

// Sweeper is a [Store] that can remove what a lost process had staged.
type Sweeper interface {
	// Sweep removes the staging of a result for uri, named by [StagingName].
	// Its commit must not have begun.
	Sweep(ctx context.Context, uri, staging string) error
}

// StagingName returns the name under which a result is being written.
func StagingName(staged Staged) string {
	switch s := staged.(type) {
	case *stagedFolder:
		return s.hidden
	case *stagedObjects:
		return s.hidden.key[strings.LastIndex(s.hidden.key, "/")+1:]
	case *stagedChunks:
		return s.hidden
	}
	return ""
}

// Sweep implements [Sweeper].
func (r Router) Sweep(ctx context.Context, uri, staging string) error {
	sweeper, ok := r[job.Scheme(uri)].(Sweeper)
	if !ok || len(staging) <= len(stagingPrefix) || !strings.HasPrefix(staging, stagingPrefix) || strings.ContainsAny(staging, `/\`) {
		return nil
	}
	return sweeper.Sweep(ctx, uri, staging)
}

// Sweep implements [Sweeper].
func (r *Root) Sweep(_ context.Context, uri, staging string) error {
	return r.root.RemoveAll(filepath.Join(filepath.Dir(filepath.Clean(uri)), staging))
}

// Sweep implements [Sweeper]. Parts of an unfinished upload are left to the bucket's lifecycle rules.
func (s *S3) Sweep(ctx context.Context, uri, staging string) error {
	target, err := s.locate(uri)
	if err != nil {
		return err
	}
	names, err := target.child(staging).names(ctx)
	for i := 0; i < len(names) && err == nil; i++ {
		err = target.child(staging).child(names[i]).remove(ctx)
	}
	return err
}

// Sweep implements [Sweeper].
func (o *Objects) Sweep(ctx context.Context, uri, staging string) error {
	b, object, err := o.locate(ctx, uri)
	if err != nil {
		return err
	}
	return b.sweep(ctx, folderOf(object), staging)
}

func (b *bucket) sweep(ctx context.Context, folder, staging string) error {
	prefix := folder + staging + "/"
	names, err := b.names(ctx, prefix)
	for i := 0; i < len(names) && err == nil; i++ {
		err = b.remove(ctx, prefix+names[i])
	}
	if err != nil {
		return err
	}
	nuids, err := b.tokens(ctx, b.chunkSubject(""))
	for i := 0; i < len(nuids) && err == nil; i++ {
		if strings.HasPrefix(nuids[i], nuidPrefix(staging)) {
			err = b.purge(ctx, b.chunkSubject(nuids[i]))
		}
	}
	return err
}

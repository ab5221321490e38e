package store

import (
	"context"
	"io"
)

// Source opens inputs by address.
type Source interface {
	// Open returns a file's bytes and their count, or −1 when that is unknown.
	// The reader is also an [io.ReaderAt] where the store can seek.
	Open(ctx context.Context, uri string) (io.ReadCloser, int64, error)
	// List returns the addresses of the files under a folder, sorted. It
	// returns none, and no error, when uri is itself a file.
	List(ctx context.Context, uri string) ([]string, error)
}

// Store also takes results.
type Store interface {
	Source
	// Stage starts a result for uri. It fails at once if uri holds anything
	// but an earlier result.
	Stage(ctx context.Context, uri string) (Staged, error)
}

// Staged is a result being written. Nobody sees it before Commit.
type Staged interface {
	Create(ctx context.Context, name string) (io.WriteCloser, error)
	// Open reads back a file that was created and closed.
	Open(ctx context.Context, name string) (io.ReadCloser, int64, error)
	// Commit replaces any earlier result.
	Commit(ctx context.Context) error
	// Discard removes what was written. After Commit it does nothing.
	Discard()
}

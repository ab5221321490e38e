package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/graphfuse/graphfuse/shared/job"
)

// Root is the files under one folder, for a service. No path leads out of it,
// not even through a symbolic link. Its results are on disk when Commit returns.
type Root struct{ root *os.Root }

// NewRoot opens a folder.
func NewRoot(folder string) (*Root, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, fileError(folder, err)
	}
	return &Root{root}, nil
}

// Close releases the folder.
func (r *Root) Close() error { return r.root.Close() }

// stat is [os.Root.Stat], with a Forbidden error for a path that leads outside.
func (r *Root) stat(uri string) (fs.FileInfo, error) {
	info, err := r.root.Stat(uri)
	// The system did not refuse it, so os.Root did.
	if _, system := errors.AsType[syscall.Errno](err); !filepath.IsLocal(uri) || err != nil && !system {
		return nil, job.Errorf(job.Forbidden, "%s is outside the service's --data-root: give a relative path under it", uri)
	}
	return info, fileError(uri, err)
}

// Open implements [Source].
func (r *Root) Open(ctx context.Context, uri string) (io.ReadCloser, int64, error) {
	info, err := r.stat(uri)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() && !info.IsDir() {
		return nil, 0, job.Errorf(job.BadInput, "%s is a pipe or a device: give a file", uri)
	}
	return openFile(ctx, uri, r.root.Open)
}

// List implements [Source].
func (r *Root) List(_ context.Context, uri string) ([]string, error) {
	if info, err := r.stat(uri); err != nil || !info.IsDir() {
		return nil, err
	}
	folder, err := fs.Sub(r.root.FS(), filepath.ToSlash(filepath.Clean(uri)))
	if err != nil {
		return nil, fileError(uri, err)
	}
	return listFiles(uri, folder)
}

// Stage implements [Store].
func (r *Root) Stage(_ context.Context, uri string) (Staged, error) {
	if _, err := r.stat(uri); job.CodeOf(err) == job.Forbidden {
		return nil, err
	}
	path := filepath.Clean(uri)
	if path == "." {
		return nil, cannotReplace(uri, "the data root")
	}
	if err := r.root.MkdirAll(filepath.Dir(path), folderMode); err != nil {
		return nil, fileError(uri, err)
	}
	parent, err := r.root.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, fileError(uri, err)
	}
	return stageFolder(&stagedFolder{uri: uri, parent: parent, name: filepath.Base(path), durable: true})
}

package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/graphfuse/graphfuse/shared/job"
)

// Local is this machine's files, and standard input as "-".
type Local struct{}

// Open implements [Source].
func (Local) Open(ctx context.Context, uri string) (io.ReadCloser, int64, error) {
	if uri == job.Stdin {
		return interruptible(ctx, io.NopCloser(os.Stdin)), -1, nil
	}
	return openFile(ctx, uri, os.Open)
}

// List implements [Source].
func (Local) List(_ context.Context, uri string) ([]string, error) {
	if uri == job.Stdin {
		return nil, nil
	}
	if info, err := os.Stat(uri); err != nil || !info.IsDir() {
		return nil, fileError(uri, err)
	}
	return listFiles(uri, os.DirFS(uri))
}

// Stage implements [Store]. A symbolic link keeps pointing at the result.
func (Local) Stage(_ context.Context, uri string) (Staged, error) {
	path, err := filepath.Abs(uri)
	if err != nil {
		return nil, err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if isWorkingFolder(path) {
		return nil, cannotReplace(uri, "the current folder")
	}
	if err := os.MkdirAll(filepath.Dir(path), folderMode); err != nil {
		return nil, fileError(uri, err)
	}
	parent, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, fileError(uri, err)
	}
	return stageFolder(&stagedFolder{uri: uri, parent: parent, name: filepath.Base(path)})
}

func isWorkingFolder(path string) bool {
	here, hereErr := os.Stat(".")
	there, thereErr := os.Stat(path)
	return hereErr == nil && thereErr == nil && os.SameFile(here, there)
}

func openFile(ctx context.Context, uri string, open func(string) (*os.File, error)) (io.ReadCloser, int64, error) {
	file, err := open(uri)
	if err != nil {
		return nil, 0, fileError(uri, err)
	}
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, 0, errors.Join(err, file.Close())
	case info.IsDir():
		_ = file.Close()
		return nil, 0, job.Errorf(job.BadInput, "%s is a folder with no file to read: give a file, or a folder of part files", uri)
	case !info.Mode().IsRegular():
		return interruptible(ctx, file), -1, nil
	}
	return file, info.Size(), nil
}

// interruptible returns a pipe's bytes through a reader that gives up when ctx ends.
func interruptible(ctx context.Context, source io.ReadCloser) io.ReadCloser {
	reader, writer := io.Pipe()
	stop := context.AfterFunc(ctx, func() { writer.CloseWithError(context.Cause(ctx)) })
	go func() {
		defer stop()
		defer source.Close()
		_, err := io.Copy(writer, source)
		writer.CloseWithError(err)
	}()
	return reader
}

func listFiles(uri string, folder fs.FS) (files []string, err error) {
	err = fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, filepath.Join(uri, path))
		}
		return err
	})
	slices.Sort(files)
	return files, fileError(uri, err)
}

// fileError words a failure to reach a path that the user gave.
func fileError(uri string, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		return job.Errorf(job.BadInput, "%s does not exist: check the path", uri)
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return job.Errorf(job.BadInput, "%s: %v", uri, err)
}

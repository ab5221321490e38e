package store

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/graphfuse/graphfuse/shared/job"
)

// folderMode leaves permissions to the umask.
const folderMode = 0o777

// stagedFolder is a hidden folder that is renamed to the result beside it.
type stagedFolder struct {
	uri          string
	parent       *os.Root
	name, hidden string
	// durable files reach the disk before they appear. That takes time, so it is
	// for services, and for when a power cut could cost the earlier result too.
	durable bool
}

func stageFolder(s *stagedFolder) (Staged, error) {
	s.hidden = stagingPrefix + rand.Text()
	earlier, err := s.checkTarget()
	if err == nil {
		err = s.rehearse(earlier != nil)
	}
	if err != nil {
		s.Discard()
		return nil, err
	}
	s.durable = s.durable || earlier != nil && slices.Contains(earlier.names, SummaryFile)
	return s, nil
}

// occupant is the folder that a result would replace.
type occupant struct {
	names []string
	mode  fs.FileMode
}

// checkTarget returns what is at the result's place, or nil, and fails if that may not be replaced.
func (s *stagedFolder) checkTarget() (*occupant, error) {
	info, err := s.parent.Lstat(s.name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fileError(s.uri, err)
	}
	if !info.IsDir() {
		return nil, job.Errorf(job.InvalidJob, "%s is a file or a link, and a result is a folder: give --out a new or empty one", s.uri)
	}
	entries, err := fs.ReadDir(s.parent.FS(), s.name)
	if err != nil {
		return nil, fileError(s.uri, err)
	}
	earlier := &occupant{mode: info.Mode()}
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		earlier.names = append(earlier.names, name)
	}
	return earlier, CheckReplaceable(s.uri, earlier.names, func(name string) (io.ReadCloser, error) {
		return s.parent.Open(path.Join(s.name, name))
	})
}

// rehearse finds out before the work whether Commit will be allowed. It leaves
// nothing behind, so neither does a run that is killed before it writes.
func (s *stagedFolder) rehearse(exists bool) error {
	if err := s.parent.Mkdir(s.hidden, folderMode); err != nil {
		if exists {
			return cannotReplace(s.uri, "in a folder that is not writable")
		}
		return fileError(s.uri, err)
	}
	if !exists {
		return s.parent.Remove(s.hidden)
	}
	inside := path.Join(s.name, s.hidden)
	if s.parent.Rename(s.hidden, inside) != nil {
		return cannotReplace(s.uri, "a mount point, or read-only")
	}
	return s.parent.Remove(inside)
}

func cannotReplace(uri, what string) error {
	return job.Errorf(job.InvalidJob, "%s is %s, so a result cannot take its place: give --out a folder such as %s", uri, what, job.Join(uri, "result"))
}

func (s *stagedFolder) Create(_ context.Context, name string) (io.WriteCloser, error) {
	if err := s.parent.MkdirAll(s.hidden, folderMode); err != nil {
		return nil, err
	}
	file, err := s.parent.Create(path.Join(s.hidden, name))
	if err != nil {
		return nil, err
	}
	if s.durable {
		return syncedFile{file}, nil
	}
	return file, nil
}

type syncedFile struct{ *os.File }

func (f syncedFile) Close() error { return errors.Join(f.Sync(), f.File.Close()) }

func (s *stagedFolder) Open(ctx context.Context, name string) (io.ReadCloser, int64, error) {
	return openFile(ctx, path.Join(s.hidden, name), s.parent.Open)
}

func (s *stagedFolder) Commit(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	earlier, err := s.checkTarget() // somebody may have saved a file there meanwhile
	if err != nil {
		return err
	}
	if earlier == nil {
		err = s.parent.Rename(s.hidden, s.name)
	} else {
		err = s.swap(earlier)
	}
	if err == nil && s.durable {
		s.syncFolder(s.name)
		s.syncFolder(".")
	}
	return err
}

func (s *stagedFolder) swap(earlier *occupant) error {
	_ = s.parent.Chmod(s.hidden, earlier.mode) // a private folder stays private, where the file system has modes
	aside := s.hidden + "-earlier"
	if err := s.parent.Rename(s.name, aside); err != nil {
		return err
	}
	if err := s.parent.Rename(s.hidden, s.name); err != nil {
		return errors.Join(err, s.parent.Rename(aside, s.name))
	}
	_ = s.parent.RemoveAll(aside) // the result is in place whatever happens here
	return nil
}

// syncFolder is a best effort, since some systems cannot sync a folder.
func (s *stagedFolder) syncFolder(name string) {
	if folder, err := s.parent.Open(name); err == nil {
		_ = syncedFile{folder}.Close()
	}
}

func (s *stagedFolder) Discard() {
	_ = s.parent.RemoveAll(s.hidden)
	_ = s.parent.Close()
}

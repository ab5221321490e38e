package graph

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/graphfuse/graphfuse/shared/raw"
)

const (
	pageWords = 2048
	slabWords = 1 << 21 // the most that is allocated at once
)

// Space keeps builders' edges and the matrices made from them. The zero value keeps them in memory.
type Space struct {
	spool, rows *scratchFile // nil in memory

	mutex     sync.Mutex
	free      []page
	slab      []uint64
	allocated int // words
}

// A page is pageWords words: in memory, or at an offset of the spool file.
type page struct {
	words []uint64
	at    int64
}

// NewSpace returns a space that keeps edges in files under dir, or in memory if dir is "".
func NewSpace(dir string) (s *Space, err error) {
	s = &Space{}
	if dir == "" {
		return s, nil
	}
	if s.spool, err = newScratchFile(dir); err == nil {
		s.rows, err = newScratchFile(dir)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("keeping edges on disk: %w", err), s.Close())
	}
	return s, nil
}

// Trim gives back what only builders need. None may be used after it.
func (s *Space) Trim() error {
	s.free, s.slab = nil, nil
	if s.allocated > 2*slabWords {
		debug.FreeOSMemory()
	}
	s.allocated = 0
	return s.spool.close()
}

// Close removes the files. Matrices that were kept in them can no longer be read.
func (s *Space) Close() error { return errors.Join(s.spool.close(), s.rows.close()) }

func (s *Space) take() page {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if last := len(s.free) - 1; last >= 0 {
		p := s.free[last]
		s.free = s.free[:last]
		return p
	}
	if s.spool != nil {
		return page{at: s.spool.reserve(8 * pageWords)}
	}
	if len(s.slab) == 0 {
		s.slab = Large[uint64](min(max(s.allocated, pageWords), slabWords))
		s.allocated += len(s.slab)
	}
	p := page{words: s.slab[:pageWords:pageWords]}
	s.slab = s.slab[pageWords:]
	return p
}

func (s *Space) giveBack(pages []page) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.free = append(s.free, pages...)
}

// seal keeps a full page of words, and returns it with an empty buffer to go on in.
func (s *Space) seal(words []uint64) (page, []uint64, error) {
	p := s.take()
	if s.spool == nil {
		return page{words: words}, p.words[:0], nil
	}
	return p, words[:0], s.write(p, words)
}

func (s *Space) write(p page, words []uint64) error {
	if s.spool == nil {
		copy(p.words, words)
		return nil
	}
	return s.spool.write(raw.Bytes(words), p.at)
}

func (s *Space) read(p page, into []uint64) error {
	if s.spool == nil {
		copy(into, p.words)
		return nil
	}
	return s.spool.read(raw.Bytes(into), p.at)
}

// scratchFile is a temporary file that is handed out in stretches.
type scratchFile struct {
	file   *os.File
	size   atomic.Int64
	linked bool // Windows keeps an open file's name
	closed atomic.Bool
}

func newScratchFile(dir string) (*scratchFile, error) {
	file, err := os.CreateTemp(dir, "graphfuse-edges-")
	if err != nil {
		return nil, err
	}
	// Without a name, the file goes even if the process is killed.
	return &scratchFile{file: file, linked: os.Remove(file.Name()) != nil}, nil
}

func (f *scratchFile) reserve(bytes int64) int64 { return f.size.Add(bytes) - bytes }

func (f *scratchFile) write(data []byte, at int64) error {
	_, err := f.file.WriteAt(data, at)
	return err
}

func (f *scratchFile) read(into []byte, at int64) error {
	_, err := f.file.ReadAt(into, at)
	return err
}

func (f *scratchFile) close() error {
	if f == nil || f.closed.Swap(true) {
		return nil
	}
	err := f.file.Close()
	if f.linked {
		err = errors.Join(err, os.Remove(f.file.Name()))
	}
	return err
}

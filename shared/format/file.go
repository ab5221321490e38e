package format

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/store"
)

const (
	peekSize = 16 << 10
	// maxBuffered bounds a format that needs to seek, in a stream that cannot.
	maxBuffered = 2 << 30
)

// file is an input's bytes, without their compression.
type file struct {
	*bufio.Reader
	name    string
	stored  *meter
	size    int64       // as stored, or −1
	seeker  io.ReaderAt // nil unless the stored bytes are the content
	closers []func() error

	unzipped bool
}

func openFile(ctx context.Context, source store.Source, uri string) (*file, error) {
	in, size, err := source.Open(ctx, uri)
	if err != nil {
		return nil, err
	}
	f := &file{name: uri, size: size, closers: []func() error{in.Close}}
	if uri == job.Stdin {
		f.name = "standard input"
	}
	if size >= 0 {
		f.seeker, _ = in.(io.ReaderAt)
	}
	f.stored = &meter{ctx: ctx, in: in}
	f.Reader = bufio.NewReaderSize(f.stored, peekSize)
	if err := f.decompress(); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *file) close() { (&rows.Table{Closers: f.closers}).Close() }

// storedSize returns the file's size, or what has been read of a pipe.
func (f *file) storedSize() int64 { return max(f.size, f.stored.count) }

// start returns the first bytes, and leaves them to be read.
func (f *file) start() ([]byte, error) {
	start, err := f.Peek(peekSize)
	if rows.Ended(err) {
		err = nil
	}
	return start, err
}

func (f *file) decompress() error {
	start, err := f.start()
	var plain io.ReadCloser
	switch {
	case err != nil:
		return err
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		plain, err = gzip.NewReader(bufio.NewReaderSize(f.Reader, 64<<10))
	case bytes.HasPrefix(start, []byte("\x28\xb5\x2f\xfd")), len(start) > 4 && start[0]>>4 == 5 && string(start[1:4]) == "\x2a\x4d\x18":
		var decoder *zstd.Decoder
		decoder, err = zstd.NewReader(f.Reader, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		plain = decoder.IOReadCloser()
	default:
		return nil
	}
	if err != nil {
		return f.damaged(err)
	}
	f.unpack(plain)
	return nil
}

// unpack goes on with the bytes of a decompressor.
func (f *file) unpack(plain io.ReadCloser) {
	f.closers = append(f.closers, plain.Close)
	f.Reader, f.seeker = bufio.NewReaderSize(&expansion{file: f, in: plain}, peekSize), nil
}

// damaged blames the file for a decoder's error, unless the store or the context failed under it.
func (f *file) damaged(err error) error {
	if f.stored.failure != nil {
		return f.stored.failure
	}
	if _, coded := errors.AsType[*job.Error](err); coded {
		return err
	}
	return rows.Errorf(f.name, "the file is damaged or cut short (%v): copy or export it again", err)
}

// guard runs a decoder. The libraries for binary formats may panic on a damaged file.
func (f *file) guard(decode func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = f.damaged(fmt.Errorf("%v", cause))
		}
	}()
	if err = decode(); err != nil {
		return f.damaged(err)
	}
	return nil
}

// decode turns text into UTF-8 without a byte-order mark, and reports whether it had another encoding.
func (f *file) decode(start []byte, charset string) (recoded bool, err error) {
	if bytes.HasPrefix(start, []byte("\ufeff")) {
		_, err = f.Discard(len("\ufeff"))
		return false, err
	}
	from := unicode.UTF8
	if charset != "" {
		if from, err = htmlindex.Get(charset); err != nil {
			return false, job.Errorf(job.InvalidJob, "--encoding %s is not known: give a name such as utf-8, windows-1252 or shift_jis", rows.Quote(charset))
		}
	}
	if from == unicode.UTF8 && !bytes.HasPrefix(start, []byte("\xff\xfe")) && !bytes.HasPrefix(start, []byte("\xfe\xff")) {
		return false, nil
	}
	f.Reader = bufio.NewReaderSize(transform.NewReader(f.Reader, unicode.BOMOverride(from.NewDecoder())), peekSize)
	return true, nil
}

// seekable returns the whole content, for a format whose index is at its end.
func (f *file) seekable() (*io.SectionReader, error) {
	if f.seeker != nil {
		return io.NewSectionReader(meterAt{f.stored, f.seeker}, 0, f.size), nil
	}
	data, err := io.ReadAll(io.LimitReader(f, maxBuffered+1))
	if len(data) > maxBuffered {
		return nil, rows.Errorf(f.name, "this format is limited to %d GiB when piped or compressed: give it as a plain file", maxBuffered>>30)
	}
	return io.NewSectionReader(bytes.NewReader(slices.Clip(data)), 0, int64(len(data))), err
}

// meter counts the bytes that come from a store, and stops when its context ends.
type meter struct {
	ctx     context.Context
	in      io.Reader
	count   int64
	failure error
}

func (m *meter) Read(p []byte) (int, error) {
	return m.measure(func() (int, error) { return m.in.Read(p) })
}

func (m *meter) measure(read func() (int, error)) (n int, err error) {
	if err = context.Cause(m.ctx); err == nil {
		n, err = read()
	}
	if m.count += int64(n); err != nil && !rows.Ended(err) {
		m.failure = err
	}
	return n, err
}

type meterAt struct {
	*meter
	at io.ReaderAt
}

func (m meterAt) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, io.ErrUnexpectedEOF // the file's fault, and not the store's
	}
	return m.measure(func() (int, error) { return m.at.ReadAt(p, offset) })
}

// expansion refuses a decompression bomb.
type expansion struct {
	file  *file
	in    io.Reader
	count int64
}

func (e *expansion) Read(p []byte) (int, error) {
	n, err := e.in.Read(p)
	e.count += int64(n)
	if bomb := rows.CheckExpansion(e.file.name, e.count, e.file.storedSize()); bomb != nil {
		return 0, bomb
	}
	if err != nil && !rows.Ended(err) {
		err = e.file.damaged(err)
	}
	return n, err
}

package delimited

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/graphfuse/graphfuse/shared/format/rows"
)

// Blanks is the separator that stands for any run of spaces and tabs.
const Blanks = ' '

const (
	headSize  = 32 << 10
	chunkSize = 256 << 10
)

// Options says what is known about a text.
type Options struct {
	// Separator is used if it is Blanks or the text holds it. Otherwise the text decides.
	Separator byte
	// Ragged says that rows differ in length.
	Ragged bool
}

// Open starts reading UTF-8 text.
func Open(file string, in io.Reader, o Options) (*rows.Table, error) {
	r := &reader{file: file, in: in, line: 1}
	comment, comments, err := r.skipComments()
	if err != nil {
		return nil, err
	}
	if r.dialect = dialect(o.Separator); o.Separator != Blanks && bytes.IndexByte(r.pending, o.Separator) < 0 || o.Separator == 0 {
		r.dialect = sniff(r.pending, r.ended, o.Ragged)
	}
	t := &rows.Table{File: file, Format: "delimited", Separator: string(rune(r.dialect)), Next: r.next}
	if err := t.Start(); err != nil {
		return nil, err
	}
	if t.Head.Skipped += comments; r.ended && len(r.pending) == 0 {
		t.Next = nil
	}
	if b := r.dialect.splitCopy([]byte(strings.TrimLeft(comment, "#% \t"))); len(b.Rows) > 0 {
		t.Comment = b.Strings(0)
	}
	return t, nil
}

// reader cuts text into chunks of whole rows.
type reader struct {
	file    string
	in      io.Reader
	dialect dialect
	pending []byte // read, and not yet in a chunk
	line    int64  // of pending
	ended   bool
	started bool
}

// fill reads until text has the given size or the input ends.
func (r *reader) fill(text []byte, size int) ([]byte, error) {
	from := max(len(text)-1, 0)
	for len(text) < size && !r.ended {
		if len(text) == cap(text) {
			text = slices.Grow(text, min(max(3*len(text), 4096), size+padding-len(text)))
		}
		n, err := r.in.Read(text[len(text):min(size, cap(text))])
		text, r.ended = text[:len(text)+n], err == io.EOF
		if err != nil && !r.ended {
			return nil, err
		}
	}
	mendLineEnds(text[from:])
	return text, nil
}

// mendLineEnds turns each bare CR into LF. One at the very end waits for what follows.
func mendLineEnds(text []byte) {
	for {
		i := bytes.IndexByte(text, '\r')
		if i < 0 || i+1 == len(text) {
			return
		}
		if text[i+1] != '\n' {
			text[i] = '\n'
		}
		text = text[i+1:]
	}
}

// skipComments drops the comments and empty lines above the first row, and
// leaves several lines pending. It returns the last comment, and their count.
func (r *reader) skipComments() (last string, count int64, err error) {
	for size := headSize; ; {
		if r.pending, err = r.fill(r.pending, size); err != nil {
			return "", 0, err
		}
		before := r.line
		for {
			line, rest, whole := bytes.Cut(r.pending, newline)
			line = bytes.TrimSpace(line)
			if !whole || len(line) > 0 && !isComment(line, '\t') {
				break
			}
			if len(line) > 0 {
				last, count = string(line), count+1
			}
			r.pending, r.line = rest, r.line+1
		}
		switch {
		case r.ended || r.line == before && (size > rows.MaxLine || bytes.Count(r.pending, newline) >= 8):
			return last, count, nil
		case r.line == before:
			size *= 2
		}
	}
}

var newline = []byte{'\n'}

// next reads a chunk, and leaves the splitting for later.
func (r *reader) next(b *rows.Batch) (err error) {
	text, cut := append(b.Text, r.pending...), 0
	size := len(text)
	if r.started {
		size += chunkSize
	}
	r.started = true
	for ; cut == 0; size = 2 * max(size, headSize) {
		if text, err = r.fill(text, size); err != nil {
			return err
		}
		if len(text) == 0 && r.ended {
			return io.EOF
		}
		if cut = r.dialect.lastRowEnd(text); cut == 0 && len(text) > rows.MaxLine {
			return r.errorf("the row is longer than the limit of %d MiB: look for a quote that is never closed", rows.MaxLine>>20)
		}
		if r.ended {
			cut = len(text)
		}
	}
	r.pending = append(r.pending[:0], text[cut:]...)
	b.Text, b.File, b.Line, b.Finish = text[:cut], r.file, r.line, r.dialect.split
	r.line += int64(bytes.Count(b.Text, newline))
	return nil
}

func (r *reader) errorf(format string, args ...any) error {
	b := rows.Batch{File: r.file, Line: r.line, Rows: []rows.Row{{}}}
	return b.Errorf(0, format, args...)
}

// lastRowEnd returns the place after the last line end that is outside quotes, or 0.
func (d dialect) lastRowEnd(text []byte) int {
	end := 0
	for at := 0; ; {
		quote := bytes.IndexByte(text[at:], '"')
		if quote < 0 {
			quote = len(text) - at
		}
		if i := bytes.LastIndexByte(text[at:at+quote], '\n'); i >= 0 {
			end = at + i + 1
		}
		if at += quote; at == len(text) {
			return end
		}
		if !d.startsCell(text, at) {
			at++
		} else if at, _ = closingQuote(text, at); at < 0 {
			return end
		}
	}
}

// startsCell reports whether only blanks lie between the last separator and at.
func (d dialect) startsCell(text []byte, at int) bool {
	for at--; at >= 0; at-- {
		if c := text[at]; c == '\n' || d.separates(c) {
			return true
		} else if c != ' ' && c != '\t' {
			return false
		}
	}
	return true
}

// closingQuote returns the place after the quote that closes the one at open, or −1, and whether any was doubled.
func closingQuote(text []byte, open int) (after int, doubled bool) {
	for after = open + 1; ; after++ {
		i := bytes.IndexByte(text[after:], '"')
		if i < 0 {
			return -1, doubled
		}
		if after += i + 1; after == len(text) || text[after] != '"' {
			return after, doubled
		}
		doubled = true
	}
}

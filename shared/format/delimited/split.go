package delimited

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"github.com/graphfuse/graphfuse/shared/format/cell"
	"github.com/graphfuse/graphfuse/shared/format/rows"
)

// A dialect is its separator.
type dialect byte

func (d dialect) separates(c byte) bool { return c == byte(d) || d == Blanks && c == '\t' }

// padding is the line ends after a chunk, which let it be read a word at a time.
const padding = 8

const everyByte = 0x0101010101010101

// unusual marks the bytes that call for a closer look at either end of a cell.
var unusual = func() (table [256]bool) {
	for c := range table {
		table[c] = c <= ' ' || c >= utf8.RuneSelf || c == '"' || c == '\'' || c == '#' || c == '%'
	}
	return table
}()

// cellEnd returns the place of the first separator or line end from at.
func cellEnd(text []byte, at int, separator, other uint64) int {
	for ; ; at += 8 {
		w := binary.LittleEndian.Uint64(text[at:])
		a, b, c := w^separator, w^other, w^'\n'*everyByte
		if zeros := ((a-everyByte)&^a | (b-everyByte)&^b | (c-everyByte)&^c) & (0x80 * everyByte); zeros != 0 {
			return at + bits.TrailingZeros64(zeros)>>3
		}
	}
}

// split finds the rows and cells of a batch's text.
func (d dialect) split(b *rows.Batch) error {
	size, valid := len(b.Text), utf8.Valid(b.Text)
	b.Text = append(b.Text, "\n\n\n\n\n\n\n\n\n"[:padding+1]...)
	s := splitter{Batch: b, dialect: d, separator: uint64(d) * everyByte, other: uint64(d) * everyByte}
	if d == Blanks {
		s.other = '\t' * everyByte
	}
	for at := 0; at < size; s.line++ {
		if at = s.plainRows(at, size); at < size {
			var err error
			if at, err = s.row(at); err != nil {
				return err
			}
		}
	}
	if !valid {
		return checkEncoding(b)
	}
	return nil
}

type splitter struct {
	*rows.Batch
	dialect
	separator, other uint64 // a separator in every byte
	line             uint32
}

// plainRows splits rows from at until one needs a closer look, and returns where that starts.
func (s *splitter) plainRows(start, size int) int {
	text, cells, list, line := s.Text, s.Cells, s.Rows, s.line
	separator, other, first := s.separator, s.other, len(cells)
	for at := start; at < size; {
		end := cellEnd(text, at, separator, other)
		hi := end
		if hi == at || unusual[text[at]] {
			break
		}
		if last := text[hi-1]; unusual[last] {
			if hi--; last != '\r' || unusual[text[hi-1]] {
				break
			}
		}
		cells = append(cells, rows.Span{Lo: uint32(at), Hi: uint32(hi)})
		if at = end + 1; text[end] == '\n' {
			list = append(list, rows.Row{First: uint32(first), Count: uint32(len(cells) - first), Line: line})
			start, first = at, len(cells)
			line++
		}
	}
	s.Cells, s.Rows, s.line = cells[:first], list, line
	return start
}

// row splits any one row, and returns where the next starts.
func (s *splitter) row(at int) (int, error) {
	text, first, line, filled := s.Text, len(s.Cells), s.line, false
	if isComment(text[s.skipBlanks(at):], byte(s.dialect)) {
		s.Skipped++
		return at + bytes.IndexByte(text[at:], '\n') + 1, nil
	}
	for done := false; !done; {
		span, end, ok := s.cell(s.skipBlanks(at))
		if !ok {
			s.Rows = append(s.Rows, rows.Row{Line: s.line})
			return 0, s.Errorf(len(s.Rows)-1, `a quote opens here and is never closed: close it, or double it inside a quoted cell`)
		}
		if s.dialect != Blanks || text[s.skipBlanks(at)] != '\n' {
			s.Cells = append(s.Cells, span)
		}
		filled = filled || span.Hi > span.Lo
		at, done = end+1, text[end] == '\n'
	}
	if filled {
		s.Rows = append(s.Rows, rows.Row{First: uint32(first), Count: uint32(len(s.Cells) - first), Line: line})
	} else {
		s.Cells = s.Cells[:first]
	}
	return at, nil
}

// isComment reports whether a line starts with # or % and is surely no row. "#tag,#other" is a row.
func isComment(line []byte, separator byte) bool {
	if line[0] != '#' && line[0] != '%' {
		return false
	}
	return len(line) == 1 || line[1] == line[0] || line[1] <= ' ' && (line[1] != separator || separator == Blanks)
}

// skipBlanks passes the blanks before a cell.
func (s *splitter) skipBlanks(at int) int {
	for c := s.Text[at]; c == ' ' || c == '\r' || c == '\t' && s.dialect != '\t'; c = s.Text[at] {
		at++
	}
	return at
}

// cell returns the cell that starts at at, and the place of the separator or line end after it.
func (s *splitter) cell(at int) (span rows.Span, end int, ok bool) {
	text := s.Text
	if text[at] == '"' {
		after, doubled := closingQuote(text, at)
		if after < 0 {
			return span, 0, false
		}
		inside := text[at+1 : after-1]
		if end = after; !s.separates(text[end]) {
			end = s.skipBlanks(end)
		}
		closed, broken := s.separates(text[end]) || text[end] == '\n', bytes.IndexByte(inside, '\n') >= 0
		if closed && broken {
			s.Multiline = true
			s.line += uint32(bytes.Count(inside, newline))
		}
		if closed && doubled {
			inside = inside[:copy(inside, bytes.ReplaceAll(inside, []byte(`""`), []byte(`"`)))]
		}
		if closed || broken {
			return trim(text, at+1, at+1+len(inside)), end, closed
		}
		// More follows the closing quote, so the quotes are part of the cell.
	}
	end = cellEnd(text, at, s.separator, s.other)
	return trim(text, at, end), end, true
}

// trim takes off blanks and invisible characters, and the apostrophe that guards a formula.
func trim(text []byte, lo, hi int) rows.Span {
	if lo < hi && (unusual[text[lo]] || unusual[text[hi-1]]) {
		lo = hi - len(bytes.TrimLeftFunc(text[lo:hi], invisible))
		hi = lo + len(bytes.TrimRightFunc(text[lo:hi], invisible))
		if lo < hi && text[lo] == '\'' && cell.Formula(text[lo:hi]) {
			lo++
		}
	}
	return rows.Span{Lo: uint32(lo), Hi: uint32(hi)}
}

func invisible(r rune) bool {
	return unicode.IsSpace(r) || r == 0 || r == '\x1a' || r == '\ufeff' || r == '\u200b'
}

// checkEncoding finds the first cell that is not UTF-8. A comment may hold anything.
func checkEncoding(b *rows.Batch) error {
	for i, row := range b.Rows {
		for column := range int(row.Count) {
			if text := b.Cell(i, column); !utf8.Valid(text) {
				return b.Errorf(i, "%s is not UTF-8: save the file as UTF-8, or name its character set, as in --encoding windows-1252", rows.Quote(text))
			}
		}
	}
	return nil
}

// splitCopy splits as much of text as it can, and leaves text as it is.
func (d dialect) splitCopy(text []byte) *rows.Batch {
	b := &rows.Batch{Text: append(make([]byte, 0, len(text)+padding+1), text...)}
	_ = d.split(b) // the rows before a fault are kept
	return b
}

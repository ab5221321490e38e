package delimited

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/graphfuse/graphfuse/shared/format/cell"
	"github.com/graphfuse/graphfuse/shared/format/rows"
)

const sniffLines = 100

// networkx matches a row that ends in a Python dictionary, whose commas separate nothing.
var networkx = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^\s,;]+ \S+ \{('.*)?\}\r?\n`) })

// sniff returns the separator that gives the longest run of rows of one width.
// A tie goes to the rarer character, as in a;b;1,5. Blanks also occur inside
// cells, so they must win clearly.
func sniff(text []byte, whole, ragged bool) dialect {
	text = firstLines(text, whole)
	if bytes.IndexByte(text, '{') >= 0 && networkx().Match(text) {
		return Blanks
	}
	best, longest := dialect(','), 0
	var bestRows *rows.Batch
	for _, d := range []dialect{'\t', ';', '|', ','} {
		if bytes.IndexByte(text, byte(d)) < 0 {
			continue
		}
		b := d.splitCopy(text)
		if run := longestRun(b, ragged); run > longest {
			best, longest, bestRows = d, run, b
		}
	}
	if bytes.IndexByte(text, ' ') < 0 && best != '\t' {
		return best
	}
	b := dialect(Blanks).splitCopy(text)
	run := longestRun(b, ragged)
	if run > 2*longest || run > 0 && run >= longest && best.liesWithinNumbers(b, bestRows) {
		return Blanks
	}
	return best
}

func firstLines(text []byte, whole bool) []byte {
	end := 0
	for range sniffLines {
		i := bytes.IndexByte(text[end:], '\n')
		if i < 0 && (whole || end == 0) {
			return text
		}
		end += i + 1
	}
	return text[:end]
}

// longestRun counts the most consecutive lines that split alike, into two cells or more.
func longestRun(b *rows.Batch, ragged bool) (longest int) {
	run := 0
	for i, row := range b.Rows {
		if i > 0 && !ragged && (row.Count != b.Rows[i-1].Count || row.Line > b.Rows[i-1].Line+1 && !b.Multiline) {
			run = 0
		}
		if row.Count >= 2 {
			run++
		}
		longest = max(longest, run)
	}
	return longest
}

// liesWithinNumbers reports whether the rows make more sense split at blanks
// than at d: as in "a b 0,5", or in numbers with both spaces and tabs between them.
func (d dialect) liesWithinNumbers(atBlanks, atSeparator *rows.Batch) bool {
	last := len(atBlanks.Rows) - 1
	width := atBlanks.Rows[last].Count
	if d != ',' && d != '\t' || d == ',' && width < 3 || width == atSeparator.Rows[len(atSeparator.Rows)-1].Count {
		return false
	}
	for i := min(1, last); i <= last; i++ {
		for column := range int(atBlanks.Rows[i].Count) {
			text := atBlanks.Cell(i, column)
			if _, _, ok := cell.Number(text, cell.Habits{}); !ok && (d == '\t' || bytes.IndexByte(text, ',') >= 0) {
				return false
			}
		}
	}
	return true
}

package ingest

import (
	"context"
	"unicode"
	"unicode/utf8"

	"github.com/graphfuse/graphfuse/shared/format/cell"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/graph"
)

// wordCounter counts the words on each vertex's edges.
type wordCounter struct {
	words   *graph.IDs
	builder graph.Builder
}

func newWordCounter(space *graph.Space) *wordCounter {
	c := &wordCounter{&graph.IDs{}, graph.Builder{Space: space, Shape: graph.TwoMode, Weighted: true}}
	c.builder.NewGraph(0)
	return c
}

type wordBatch struct {
	words graph.Names
	items []int32 // the kept row of each word
	edges graph.Edges
}

// parse finds the words of a column: runs of letters and digits, in lower
// case. In the scripts that have no spaces, each character is a word.
func (s *wordBatch) parse(b *rows.Batch, kept []int32, column int) {
	s.words.Reset(s.words.Text[:0])
	s.items = s.items[:0]
	for k, i := range kept {
		text, start := b.Cell(int(i), column), len(s.words.Text)
		if cell.Blank(text) {
			continue
		}
		end := func() {
			if len(s.words.Text) > start {
				s.words.Cut(uint32(start), uint32(len(s.words.Text)))
				s.items, start = append(s.items, int32(k)), len(s.words.Text)
			}
		}
		for _, c := range string(text) {
			alone := c >= 0x2e80 && unicode.In(c, unicode.Han, unicode.Hiragana)
			letter := unicode.IsLetter(c) || unicode.IsDigit(c) || c >= utf8.RuneSelf && unicode.IsMark(c)
			if alone || !letter {
				end()
			}
			if letter {
				s.words.Text = utf8.AppendRune(s.words.Text, unicode.ToLower(c))
			}
			if alone {
				end()
			}
		}
		end()
	}
}

// commit counts each word for its row's source and, if that is another vertex, its target.
func (c *wordCounter) commit(s *wordBatch, ends [2][]int32, oneMode bool) error {
	numbers := c.words.AddAll(&s.words)
	vertices, words := s.edges.Source[:0], s.edges.Target[:0]
	for i, k := range s.items {
		source, target := ends[0][k], ends[1][k]
		vertices, words = append(vertices, source), append(words, numbers[i])
		if oneMode && target != source && target != none {
			vertices, words = append(vertices, target), append(words, numbers[i])
		}
	}
	s.edges.Source, s.edges.Target = vertices, words
	return c.builder.Add(s.edges)
}

func (r *reader) keepWords(ctx context.Context, e *edgeReader, file string) error {
	if e.words.words.Len() == 0 {
		return rows.Errorf(e.table.File, "column %s holds no words for --edge-text", rows.Quote(columnName(e.table, e.text)))
	}
	built, err := e.words.builder.Build(ctx, r.IDs.Len(), e.words.words.Len())
	if err == nil {
		r.keepFeatures(join(file, columnName(e.table, e.text)), e.words.words, built[0], e.origin)
	}
	return err
}

package layout

import (
	"bytes"
	"path"
	"slices"
	"strconv"

	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/job"
)

// lists turns rows of vertices into edges: from the first to each other one,
// or from each to the hyperedge that is named by the row's line.
func lists(t *rows.Table, r job.Reading) error {
	if t.Names == nil {
		header := len(t.Head.Rows) > 0 && (r.Header == job.Yes || r.Header == "" && likelyListHeader(t))
		if t.Header = &header; header {
			t.Head.Rows = t.Head.Rows[1:]
		}
	}
	hyper, file := r.Layout == job.LayoutHyperedges, t.File
	t.Names, t.Width = rows.EdgeNames[:2], 2
	t.Declared = rows.Declared{Network: true, Layout: r.Layout, TwoMode: hyper, Lone: !hyper}
	return t.Rewrite(func(b *rows.Batch) error {
		lists := slices.Clone(b.Rows)
		b.Rows = b.Rows[:0]
		for _, list := range lists {
			members := b.Cells[list.First : list.First+list.Count]
			if hyper {
				addHyperedge(b, members, list.Line, file)
			} else {
				addNeighbours(b, members, list.Line)
			}
		}
		return nil
	})
}

// likelyListHeader reports whether the first row is words above numbers, or only the usual words.
func likelyListHeader(t *rows.Table) bool {
	names := t.Head.Strings(0)
	if from(t, 1).numeric(0, 2) && len(t.Head.Rows) > 1 {
		return !slices.ContainsFunc(names, func(name string) bool { return kindOf([]byte(name)) == Number })
	}
	return vertexWord(names[0]) && !from(t, 1).resembles(names[:1]) &&
		Named(names, "neighbors", "neighbours", "friends", "members", "targets", "member3") >= 0
}

func addRow(b *rows.Batch, line uint32, cells ...rows.Span) {
	b.Rows = append(b.Rows, rows.Row{First: uint32(len(b.Cells)), Count: uint32(len(cells)), Line: line})
	b.Cells = append(b.Cells, cells...)
}

func addHyperedge(b *rows.Batch, members []rows.Span, line uint32, whole string) {
	lo := len(b.Text)
	if b.File != whole {
		b.Text = append(b.Text, path.Clean(b.File[min(len(path.Clean(whole)), len(b.File)):])+":"...)
	}
	b.Text = strconv.AppendInt(b.Text, b.Line+int64(line), 10)
	for _, member := range members {
		if member.Hi > member.Lo {
			addRow(b, line, member, rows.Span{Lo: uint32(lo), Hi: uint32(len(b.Text))})
		}
	}
}

func addNeighbours(b *rows.Batch, members []rows.Span, line uint32) {
	first, before := members[0], len(b.Rows)
	if first.Hi > first.Lo+1 && b.Text[first.Hi-1] == ':' {
		first.Hi--
	} else if colon := bytes.Index(b.Text[first.Lo:first.Hi], []byte(": ")); colon > 0 { // as in "a: b, c"
		members[0].Lo, first.Hi = first.Lo+uint32(colon)+2, first.Lo+uint32(colon)
		addRow(b, line, first, members[0])
	}
	for _, member := range members[1:] {
		if member.Hi > member.Lo {
			addRow(b, line, first, member)
		}
	}
	if len(b.Rows) == before {
		addRow(b, line, first, rows.Span{})
	}
}

// hasDictionaries reports whether rows are like "a b {'weight': 2}", as NetworkX writes them.
func hasDictionaries(t *rows.Table) bool {
	if t.Separator != " " || len(t.Head.Rows) == 0 {
		return false
	}
	third := t.Head.Cell(0, 2)
	return string(third) == "{}" || bytes.HasPrefix(third, []byte("{'"))
}

// dictionaries keeps each row's ends and, if the first rows have any, its weight, which NetworkX takes as 1 where absent.
func dictionaries(t *rows.Table) error {
	t.Names, t.Width = rows.EdgeNames[:2], 2
	t.Declared = rows.Declared{Network: true, Layout: job.LayoutEdges}
	if bytes.Contains(t.Head.Text, []byte("'weight':")) {
		t.Names, t.Width = rows.EdgeNames, 3
	}
	return t.Rewrite(func(b *rows.Batch) error {
		b.Add("1")
		one := b.Cells[len(b.Cells)-1]
		for i, row := range b.Rows {
			if !bytes.HasPrefix(b.Cell(i, 2), []byte("{")) {
				return b.Errorf(i, "the row is not two ids and a dictionary, like the first: an id may not hold a space")
			}
			weight := one
			for column := 2; column+1 < int(row.Count); column++ {
				if string(bytes.TrimPrefix(b.Cell(i, column), []byte("{"))) == "'weight':" {
					weight = b.Span(i, column+1)
					text := bytes.TrimRight(b.Text[weight.Lo:weight.Hi], ",})")
					weight.Lo, weight.Hi = weight.Lo+uint32(bytes.IndexByte(text, '(')+1), weight.Lo+uint32(len(text)) // as in np.float64(2.5)
				}
			}
			b.Cells[row.First+2], b.Rows[i].Count = weight, 3
		}
		return nil
	})
}

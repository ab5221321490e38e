package layout

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/job"
)

// Edges returns a network's table as rows of edges. It may read t to its end and return another.
func Edges(ctx context.Context, t *rows.Table, r job.Reading) (*rows.Table, error) {
	columns := []string{string(r.Source), string(r.Target), string(r.Layer), string(r.Time), string(r.EdgeText)}
	for _, weight := range r.Weight {
		if weight != job.WeightNone && weight != job.WeightCount {
			columns = append(columns, weight)
		}
	}
	j := judge{likely: likelyEdgeHeader, known: func(cells []string) bool {
		source, _, usual := Ends(cells)
		numbered := usual && strings.HasSuffix(cells[source], "1") // node1 and node2 may well be ids
		return usual && (!numbered || !from(t, 0).resembles(cells[:2])) || namesAny(cells, columns...)
	}}
	switch {
	case t.Network:
		return t, j.takeHeader(t, "")
	case r.Layout == job.LayoutAdjList || r.Layout == job.LayoutHyperedges:
		return t, lists(t, r)
	case r.Layout == "" && hasDictionaries(t):
		return t, dictionaries(t)
	}
	if t.Names == nil {
		j.dropTitles(t)
	}
	if r.Layout == job.LayoutMatrix {
		return matrix(ctx, t, r, false)
	}
	if r.Layout == "" && !slices.ContainsFunc(columns, func(column string) bool { return column != "" }) && looksLikeMatrix(t, j) {
		return matrix(ctx, t, r, true)
	}
	t.Layout = job.LayoutEdges
	if err := j.takeHeader(t, r.Header); err != nil {
		return nil, err
	}
	t.MaybeHeader = r.Header == "" && t.Names == nil && len(t.Head.Rows) > 3 && couldBeHeader(t, 0)
	return t, nil
}

// Pairs settles the header of a table whose rows are pairs of ids.
func Pairs(t *rows.Table, r job.Reading) error {
	r.Layout = job.LayoutEdges
	_, err := Edges(context.Background(), t, r) // that layout reads nothing
	return err
}

// Features returns a table of features as rows of id, feature and perhaps value.
func Features(ctx context.Context, t *rows.Table, r job.Reading, isVertex func([]byte) bool) (*rows.Table, error) {
	r.TwoMode = true
	j := keyedJudge(r, isVertex)
	if !t.Network && t.Names == nil {
		j.dropTitles(t)
	}
	if t.Network || r.Layout == job.LayoutAdjList {
		return Edges(ctx, t, r)
	}
	if r.Layout == job.LayoutMatrix || r.Layout == "" && hasFeatureColumns(t, j) {
		return matrix(ctx, t, r, false)
	}
	t.Layout = job.LayoutEdges
	return t, j.takeHeader(t, r.Header)
}

// hasFeatureColumns reports whether a table has a row for each vertex and a column for each feature.
func hasFeatureColumns(t *rows.Table, j judge) bool {
	names, body := t.Names, from(t, 0)
	if names == nil && len(t.Head.Rows) > 0 && j.isHeader(t, 0) {
		names, body = t.Head.Strings(0), from(t, 1)
	}
	width := body.extent(body.width())
	if Named(names, FeatureNames...) >= 0 || width < 3 || !body.numeric(1, width) {
		return false
	}
	return width > 3 || len(names) == 3 && Named(names, WeightNames...) < 0 && body.distinct(0)
}

// FeatureNames are the usual names of a column of features.
var FeatureNames = []string{"feature", "featureid", "word", "term", "token", "tag", "attribute"}

// Keyed settles the header of a table with a row for each key. IsKey knows some of the keys, or is nil.
func Keyed(t *rows.Table, r job.Reading, isKey func([]byte) bool) error {
	j := keyedJudge(r, isKey)
	if t.Names == nil {
		skip(t, word2vecCount(t))
		j.dropTitles(t)
	}
	return j.takeHeader(t, r.Header)
}

// word2vecCount is 1 if the first row only gives the number of rows and of numbers in each.
func word2vecCount(t *rows.Table) int {
	head := t.Head
	if len(head.Rows) > 1 && head.Rows[0].Count == 2 && head.Rows[1].Count > 2 && t.Separator == " " &&
		kindOf(head.Cell(0, 0)) == Number && string(head.Cell(0, 1)) == strconv.Itoa(int(head.Rows[1].Count)-1) {
		return 1
	}
	return 0
}

// keyedJudge expects a header, unless the first row is like those below it.
func keyedJudge(r job.Reading, isKey func([]byte) bool) judge {
	known := func(cells []string) bool {
		if len(cells) > 0 && cells[0] == "ID" && isKey != nil && isKey([]byte("ID")) {
			return false
		}
		return len(cells) > 1 && (slices.ContainsFunc(IDNames, func(name string) bool { return slices.ContainsFunc(cells, is(name)) }) ||
			namesAny(cells, string(r.IDColumn)))
	}
	return judge{known, func(t *rows.Table, i int) bool {
		first := t.Head.Cell(i, 0)
		differs, alike := contrast(t, i)
		switch {
		case len(first) == 0:
			return true
		case isKey != nil && isKey(first):
			return false
		case kindOf(first) != Text:
			return differs > 0 && alike == 0
		}
		return alike == 0 || differs > 0 || vertexWord(string(first)) || yearsOrCounts(t.Head.Strings(i)[1:])
	}}
}

// yearsOrCounts reports whether several names are consecutive whole numbers.
func yearsOrCounts(names []string) bool {
	for i := 1; i < len(names); i++ {
		if n, err := strconv.Atoi(names[i-1]); err != nil || names[i] != strconv.Itoa(n+1) {
			return false
		}
	}
	return len(names) > 2
}

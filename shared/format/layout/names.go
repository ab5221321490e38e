package layout

import (
	"slices"
	"strings"
	"unicode"
)

// Fold returns a column's name in lower case, with only its letters and digits.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// Named returns the column of the first of the folded names that is among columns, or −1.
func Named(columns []string, names ...string) int {
	found, rank := -1, len(names)
	for column, name := range columns {
		if i := slices.Index(names[:rank], Fold(name)); i >= 0 {
			found, rank = column, i
		}
	}
	return found
}

// WeightNames are the names that make a column the weight.
var WeightNames = []string{"weight", "weights", "value", "count"}

// IDNames are the names that make a column a table's key.
var IDNames = []string{"id", "nodeid", "vertexid"}

// endNames are the usual names of an edge's ends.
var endNames = [][2]string{
	{"source", "target"}, {"from", "to"}, {"src", "dst"}, {"src", "dest"}, {"src", "tgt"}, {"src", "trg"}, {"source", "destination"},
	{"origin", "destination"}, {"origin", "dest"}, {"sender", "receiver"}, {"sender", "recipient"}, {"ego", "alter"},
	{"citing", "cited"}, {"follower", "followee"}, {"exporter", "importer"}, {"caller", "callee"}, {"pre", "post"},
}

// vertexWords are what people call their vertices.
var vertexWords = []string{
	"id", "node", "vertex", "name", "user", "person", "actor", "member", "author", "friend", "account", "customer", "country",
	"state", "city", "company", "gene", "protein", "item", "product", "paper", "page", "movie", "event", "group", "entity",
	"character", "employee", "label", "key", "feature", "word", "term", "token", "tag", "parent", "child", "subject", "object", "column", "col", "var",
}

// Ends returns the columns that have the usual names of an edge's ends.
func Ends(columns []string) (source, target int, ok bool) {
	if len(columns) > 200 {
		return 0, 0, false
	}
	bare := make([]string, len(columns))
	for i, name := range columns {
		bare[i] = Fold(name)
		for _, affix := range []string{"id", "name", "node", "vertex", "user"} {
			bare[i] = strings.TrimPrefix(strings.TrimSuffix(bare[i], affix), affix)
		}
	}
	for _, pair := range endNames {
		for _, names := range [][]string{columns, bare} {
			if !slices.Contains(bare, pair[0]) {
				break
			}
			if source, target = Named(names, pair[0]), Named(names, pair[1]); source >= 0 && target >= 0 {
				return source, target, true
			}
		}
	}
	for _, pair := range [][2]string{{"node1", "node2"}, {"nodea", "nodeb"}, {"vertex1", "vertex2"}, {"id1", "id2"}} {
		if source, target = slices.IndexFunc(columns, is(pair[0])), slices.IndexFunc(columns, is(pair[1])); source >= 0 && target >= 0 {
			return source, target, true
		}
	}
	return 0, 0, false
}

func is(folded string) func(string) bool {
	return func(name string) bool { return len(name) >= len(folded) && Fold(name) == folded }
}

// Index reports whether a column's name is one that programs give to row numbers.
func Index(name string) bool {
	return slices.Contains([]string{"", "unnamed0", "index", "rowid", "rownames"}, Fold(name))
}

// vertexWord reports whether a name is like user, Gene_A or person_id.
func vertexWord(name string) bool {
	name = Fold(name)
	for _, word := range vertexWords {
		if rest, ok := strings.CutPrefix(name, word); ok && slices.Contains([]string{"", "s", "id", "name", "1", "2", "a", "b"}, rest) {
			return true
		}
	}
	return false
}

package ingest

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/progress"
)

func TestSpellingsOfOneEdgeList(t *testing.T) {
	const want = "New York,007,7; g: New York-007=1.5 007-7=1200"
	var examples []example
	for name, g := range map[string]string{
		"clean":            "source,target,weight\nNew York,007,1.5\n007,7,1200\n",
		"no header":        "New York,007,1.5\n007,7,1200",
		"tabs":             "from\tto\tvalue\nNew York\t007\t1.5\n007\t7\t1.2e3\n",
		"bars":             "New York|007|1.5\n007|7|1200\n",
		"excel":            "\ufeffsep=;\r\nFrom;To;Weight;\r\nNew York;007;1,5;\r\n;;;\r\n007;7;1.200;\r\n;;;\r\n",
		"bare semicolons":  "New York;007;1,5\n007;7;1\u00a0200,0\n",
		"old Mac":          "source,target,weight\rNew York,007,1.5\r007,7,1200\r",
		"doubled returns":  "source,target,weight\r\r\nNew York,007,1.5\r\r\n007,7,1200\r\r\n",
		"quoted":           `"source","target","weight"` + "\n" + `"New York", "007" ,"1.5"` + "\n" + `"007","7","1,200"` + "\n",
		"padded":           " Source , Target , Weight \n New York\u00a0,\t007 , 1.5\n  \n007,7,1200\x00\n",
		"titled":           "Trade links, 2024\nExported by,Ann\n\nsource,target,weight\nNew York,007,1.5\n007,7,1200\n",
		"title, own names": "Trade links\ncity,agent,weight\nNew York,007,1.5\n007,7,1200\n",
		"group names":      "Ends,,Measures\nsource,target,weight\nNew York,007,1.5\n007,7,1200\n",
		"comments":         "# a \"remark\n#another\nsource,target,weight\nNew York,007,1.5\n% caf\xe9\n#more\n007,7,1200\n",
		"commented header": "# weight target source\n1.5 007 \"New York\"\n1200\t7  007 \n",
		"reordered":        "weight,note,targetId,sourceId\n1.5,\"two\nlines\",007,New York\n1200,5'10\",7,007\n",
		"pandas index":     ",a,b,weight\n0,New York,007,1.5\n1,007,7,1200\n",
		"R row names":      "\"from\" \"to\" \"weight\"\n\"1\" \"New York\" \"007\" 1.5\n\"2\" \"007\" \"7\" 1200\n",
		"concatenated":     "source,target,weight\nNew York,007,1.5\n\ufeffsource,target,weight\n007,7,$1200\n",
		"both ways":        "source,target,weight\nNew York,007,1.5\n007,7,1200\n7,007,1200\n",
		"blanks, commas":   "\"New York\" 007 1,5\n007 7 1200,0\n",
	} {
		examples = append(examples, example{name: name, g: g, want: want})
	}
	run(t, examples)
}

func TestRulesForEdges(t *testing.T) {
	run(t, []example{
		{name: "repeats count once", g: "a,b\nb,a\na,b\nb,c\n", want: "a,b,c; g: a-b b-c"},
		{name: "repeats are counted", g: "a,b\nb,a\na,b\nb,c\n", settings: "'weight':'count'", want: "a,b,c; g: a-b=3 b-c"},
		{name: "unequal ways add up", g: "a,b,1\nb,a,1\nb,c,2\nc,b,3\n", want: "a,b,c; g: a-b=2 b-c=5"},
		{name: "directed", g: "a,b,1\nb,a,-2\na,b,2\n", settings: "'directed':true", want: "a,b; g: a>b=3 b>a=-2"},
		{name: "loops and zeros", g: "a,a,2\nb,c,0\nc,d,1\n", want: "a,b,c,d; g: c-d"},
		{name: "kept loops", g: "a,a,2\na,b,1\n", settings: "'loops':true", want: "a,b; g: a-a=2 a-b"},
		{name: "two modes", g: "1,1\n1,2\n2,1\n", settings: "'two_mode':true", want: "1,2; g: 1~1 1~2 2~1"},
		{name: "correspondence", g: "a,a\nb,a\n", settings: "'method':'correspondence'", want: "a,b; g: a~a b~a"},
		{name: "layers", g: "10 a b\n9 b c\n10 a c\n", settings: "'layer':1", want: "a,b,c; 9: b-c; 10: a-b a-c"},
		{name: "weights", g: "from,to,x,y\na,b,1,0\nb,c,2,3\n", settings: "'weight':['y','x']", want: "a,b,c; y: b-c=3; x: a-b b-c=2"},
		{name: "a weight for one file", g: "a,b\n", z: "from,to,n\na,b,4\n", settings: "'graphs':['g','z'],'weight':'n'", want: "a,b; g: a-b; z: a-b=4"},
		{name: "one file twice", g: "a,b\n", settings: "'graphs':['g',{'uri':'g','directed':true}]", want: "a,b; g: a-b; g-2: a>b"},
		{name: "an empty graph", g: "a,b\n", z: "source,target\n", settings: "'graphs':['g','z']", want: "a,b; g: a-b; z:"},
		{name: "target of labels", g: "a,b\n", settings: "'kind':'predict','target':'team'", want: "a,b; g: a-b"},
		{name: "hashtags", g: "#go,#rust\n#c,#go\n", want: "#go,#rust,#c; g: #go-#rust #go-#c"},
		{name: "formulas", g: "'=1+1,'t Hart\n''=x,@ann\n", want: "=1+1,'t Hart,'=x,@ann; g: =1+1-'t Hart '=x-@ann"},
		{name: "no-break space", g: "New York,b\nc,New\u00a0York\n", want: "New York,b,c; g: New York-b New York-c"},
		{name: "accents", g: "Jos\u00e9,b\nc,Jose\u0301\n", want: "Jos\u00e9,b,c; g: Jos\u00e9-b Jos\u00e9-c"},
		{name: "usual words", g: "Person,Friend\nann,bob\n", want: "ann,bob; g: ann-bob"},
		{name: "one usual word", g: "person,contact\nann,bob\n", want: "ann,bob; g: ann-bob"},
		{name: "usual words as ids", g: "node1,node2\nnode3,node4\n", want: "node1,node2,node3,node4; g: node1-node2 node3-node4"},
		{name: "numbers as text", g: "7,7.0\n007,v1\n", want: "7,7.0,007,v1; g: 7-7.0 007-v1"},
		{name: "words above numbers", g: "p,q\n1,2\n", want: "1,2; g: 1-2"},
		{name: "header by flag", g: "p,q\nann,bob\n", settings: "'header':true", want: "ann,bob; g: ann-bob"},
		{name: "no header by flag", g: "from,to\nto,be\n", settings: "'header':'no'", want: "from,to,be; g: from-to to-be"},
		{name: "spaces and tabs", g: "1 2\t5\n2 3\t6\n", want: "1,2,3; g: 1-2=5 2-3=6"},
		{name: "names with spaces", g: "Ann Lee,Bo Ray\nBo Ray,Cy Fox\n", want: "Ann Lee,Bo Ray,Cy Fox; g: Ann Lee-Bo Ray Bo Ray-Cy Fox"},
		{name: "lists in a cell", g: "from,to,tags\na,b,x;y\nb,c,y;z\n", want: "a,b,c; g: a-b b-c"},
		{name: "NetworkX", g: "a b {'c': 'x y', 'weight': 2.5}\nb c {}\nc d {'weight': np.float64(3.0), 'e': 1}\n", want: "a,b,c,d; g: a-b=2.5 b-c c-d=3"},
		{name: "UTF-16", g: "\xff\xfea\x00,\x00\xe9\x00\n\x00", want: "a,é; g: a-é"},
		{name: "named encoding", g: "a,\xe9\n", settings: "'encoding':'windows-1252'", want: "a,é; g: a-é"},
		{name: "named decimal", g: "a;b;1,234\n", settings: "'decimal':'comma'", want: "a,b; g: a-b=1.234"},
		{name: "words", g: "from,to,subject\na,b,\"Hi, hi Bo\"\nb,c,hi\n", settings: "'edge_text':'subject'", want: "a,b,c; g: a-b b-c; g/subject: a~hi=2 a~bo b~hi=3 b~bo c~hi"},
	})
}

func TestBadEdgeListsAreRefused(t *testing.T) {
	var rising strings.Builder
	for i := range 100 {
		fmt.Fprintln(&rising, i%7, i%5, 20*i)
	}
	run(t, []example{
		{name: "empty", g: "", want: "!g: |empty"},
		{name: "only a header", g: "source,target\n", want: "!no edges"},
		{name: "short row", g: "source,target\na,b\nc\n", want: "!g, line 3"},
		{name: "long row", g: "source,target,weight\na,b,1,5\nb,c,2,5\n", want: "!line 2|quotes"},
		{name: "lines within quotes", g: "from,to,note\r\na,b,\"x\r\ny\"\r\n\r\nc\r\n", want: "!line 5"},
		{name: "one column", g: "a\nb\n", want: "!--separator"},
		{name: "totals", g: "a,b,1\nb,c,2\nTotal,,3\n", want: "!line 3|empty"},
		{name: "NaN", g: "a,b,1\nb,c,NaN\n", want: "!line 2|NaN"},
		{name: "huge weight", g: "a,b,1\nb,c,1e308\n", want: "!line 2"},
		{name: "open quote", g: "a,b\n\"b,c\nc,d\n", want: "!line 2|quote"},
		{name: "two stray quotes", g: "a,b\nb,\"c\nc,d\"\n", want: "!line 2|line break"},
		{name: "not UTF-8", g: "a,b\nb,\xe9\n", want: "!line 2|--encoding"},
		{name: "another number", g: "from,to,messages\na,b,3\n", want: "!messages|--weight"},
		{name: "times", g: "1 2 1082040961\n", want: "!column 3|--weight|--time"},
		{name: "times first", g: "1082040961 1 2\n", want: "!column 1|--source"},
		{name: "rising times", g: rising.String(), want: "!column 3|--time"},
		{name: "dates", g: "a,b,2024-01-31\n", want: "!column 3|--time"},
		{name: "thousands or decimals", g: "a;b;2\nb;c;1.234\n", want: "!line 2|1.234|--decimal"},
		{name: "floats for ids", g: "from,to\n1,2.0\n2,3.0\n", want: "!2.0|whole"},
		{name: "exponents for ids", g: "from,to\n1e+05,2\n2,100000\n", want: "!1e+05|100000"},
		{name: "header or edge", g: "wolf,prey\nann,bob\nbob,cy\ncy,di\n", want: "!line 1|--header"},
		{name: "first id missing", g: ",b,1\nb,c,2\n", want: "!line 1|empty"},
		{name: "unknown column", g: "from,to\na,b\n", settings: "'layer':'kind'", want: "!kind|--layer|from"},
		{name: "unknown everywhere", g: "a,b\n", settings: "'graphs':['g','g'],'weight':'n'", want: `!"n" for --weight`},
		{name: "endless line", g: strings.Repeat("a", 17<<20), want: "!line 1|16 MiB"},
		{name: "JSON", g: `{"nodes": []}`, want: "!JSON|not supported"},
		{name: "old Excel", g: "\xd0\xcf\x11\xe0\xa1", want: "!Excel|not supported"},
		{name: "UTF-16 without a mark", g: "a\x00,\x00b\x00\n\x00", want: "!--encoding"},
	})
}

func TestLayouts(t *testing.T) {
	run(t, []example{
		{name: "symmetric", g: ",a,b,c\na,0,2,0\nb,2,0,1\nc,0,1,0\n", want: "a,b,c; g: a-b=2 b-c"},
		{name: "asymmetric, shuffled", g: "who,b,a\na,2,\nb,-,1\n", want: "a,b; g: a>b=2 b>a"},
		{name: "no corner", g: "  a b c\na 0 1 0\nb 1 0 1\nc 0 1 0\n", want: "a,b,c; g: a-b b-c"},
		{name: "names from R", g: "\"\",\"X1\",\"a.b\"\n\"1\",0,1\n\"a b\",1,0\n", want: "1,a b; g: 1-a b"},
		{name: "pandas", g: ",0,1,2\n0,0,1,0\n1,1,0,0\n2,0,0,0\n", want: "0,1,2; g: 0-1"},
		{name: "header only", g: "a,b,c\n0,1,0\n1,0,1\n0,1,0\n", want: "a,b,c; g: a-b b-c"},
		{name: "no labels", g: "0 1 1\n0 0 1\n0 0 0\n", want: "0,1,2; g: 0>1 0>2 1>2"},
		{name: "three edges", g: "1 2 1\n2 3 1\n3 1 1\n", want: "1,2,3; g: 1-2 1-3 2-3"},
		{name: "incidence", g: "Title\n\n,x,y,Total\na,1,0,1\nb,2,3,5\nTotal,3,3,6\n", want: "a,b; g: a~x b~x=2 b~y=3"},
		{name: "by flag", g: "staff,x,y\na,1,0\n", settings: "'layout':'matrix'", want: "a; g: a~x"},
		{name: "rectangle", g: "1,0\n0,1\n2,0\n", settings: "'layout':'matrix'", want: "0,1,2; g: 0~0 1~1 2~0=2"},
		{name: "in doubt", g: "staff,x,y\na,1,0\nb,2,2\n", want: "!--layout"},
		{name: "label twice", g: ",x,y\na,1,0\na,0,1\n", settings: "'layout':'matrix'", want: `!"a" twice`},
		{name: "text inside", g: ",x,y\na,1,0\nb,0,yes\n", settings: "'layout':'matrix'", want: "!line 3|yes"},
		{name: "adjacency lists", g: "a b c\nb: c\nd\n", settings: "'layout':'adjlist'", want: "a,b,c,d; g: a-b a-c b-c"},
		{name: "lists in two modes", g: "a\nb,a,c\n", settings: "'layout':'adjlist','two_mode':true", want: "a,b; g: b~a b~c"},
		{name: "hyperedges", g: "a,b,a,c\nb,,\nb\n", settings: "'layout':'hyperedges'", want: "a,b,c; g: a~1 b~1 b~2 b~3 c~1"},
		{name: "two hypergraphs", g: "a,b\n", z: "b,c\n", settings: "'layout':'hyperedges','graphs':['g','z']", want: "a,b,c; g: a~g/1 b~g/1; z: b~z/1 c~z/1"},
		{name: "triples", g: "a b c\nb c a\nc d b\n", want: "!column 3|--layout hyperedges"},
		{name: "link types", g: "a b likes\nb c knows\n", want: "a,b,c; g: a-b b-c"},
		{name: "ragged", g: "a,b\nb,c\na,c,d\n", want: "!line 3|--layout"},
	})
}

func TestFolders(t *testing.T) {
	parts := files{"g/_SUCCESS": "", "g/.part-0.crc": "\x02", "g/part-0": "", "g/part-1": "to,from,n\n", "g/part-2": "to,from,n\nb,a,2\n", "g/part-3": compress("gzip", "to,from,n\nc,b,3\n")}
	expect(t, parts, "'weight':'n'", "a,b,c; g: a-b=2 b-c=3")
	expect(t, parts, "", "!--weight n")
	expect(t, files{"g/0": "1,2\n", "g/1": "2,3\n3,4\n"}, "", "1,2,3,4; g: 1-2 2-3 3-4")
	expect(t, files{"g/0": "from,to\na,b\n", "g/1": "to,from\nc,d\n"}, "", "!g/1|must agree")
	expect(t, files{"g/0": "from,to\na,b\n", "g/1": "from,to\nc\n"}, "", "!g/1, line 2")
}

func TestTheEndOfAColumnSettlesItsStart(t *testing.T) {
	g := "a;b;1.234\n" + strings.Repeat("b;c;0\n", 100_000) + "c;d;2,5\n"
	expect(t, files{"g": g}, "", "a,b,c,d; g: a-b=1234 c-d=2.5")
	expect(t, files{"pipe": g}, "'graphs':['pipe']", "!--decimal")
}

// TestLargeFilesAgreeWithEncodingCSV crosses many chunks, inside and outside quotes.
func TestLargeFilesAgreeWithEncodingCSV(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	writer := csv.NewWriter(&text)
	writer.UseCRLF = true
	check(t, writer.Write([]string{"source", "target", "note", "weight"}))
	id := func() string {
		return fmt.Sprintf([]string{"%d", "v%d", `say "%d", ok`}[random.IntN(3)], random.IntN(3000))
	}
	ids := &graph.IDs{}
	var want graph.Edges
	for range 60_000 {
		source, target, weight := id(), id(), float64(random.IntN(1000))/7
		check(t, writer.Write([]string{source, target, []string{"", "x\ny,\"\n", "\n"}[random.IntN(3)], fmt.Sprint(weight)}))
		want.Source, want.Target = append(want.Source, ids.Add([]byte(source))), append(want.Target, ids.Add([]byte(target)))
		want.Weight = append(want.Weight, weight)
	}
	writer.Flush()
	rendering := render(t, &graph.Dataset{IDs: ids, Graphs: []graph.Graph{graph.FromEdges("g", graph.Directed, ids.Len(), want.Source, want.Target, want.Weight)}})
	for threads, dir := range map[int]string{1: "", 4: t.TempDir()} {
		var reached float64
		ctx := progress.With(parallel.WithThreads(t.Context(), threads), func(_ progress.Phase, fraction float64) { reached = fraction })
		in, err := Read(ctx, files{"g": text.String()}, jobOf(t, "'directed':true,'loops':true"), Options{SpillDir: dir})
		check(t, err)
		if render(t, in.Dataset) != rendering || reached != 1 {
			t.Errorf("with %d threads the graph differs, or progress ended at %v", threads, reached)
		}
		check(t, in.Close())
	}
	_, err := Read(parallel.WithThreads(t.Context(), 4), files{"g": text.String() + "x\n"}, jobOf(t, ""), Options{})
	expectRefusal(t, err, fmt.Sprint("line ", strings.Count(text.String(), "\n")+1, ":"))
}

// failing is a store that is lost halfway through a file.
type failing struct {
	files
	err error
}

func (f failing) Open(_ context.Context, uri string) (io.ReadCloser, int64, error) {
	half := strings.NewReader(f.files[uri][:len(f.files[uri])/2])
	return io.NopCloser(io.MultiReader(half, iotest.ErrReader(f.err))), -1, nil
}

func TestFailuresOfTheStoreAreNotTheFiles(t *testing.T) {
	var text strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&text, "%d,%d\n", i, i*i%9973)
	}
	lost := job.Errorf(job.Unavailable, "lost")
	for _, g := range []string{text.String(), compress("gzip", text.String()), compress("zstd", text.String()), "<graphml>" + strings.Repeat("<a/>", 20_000), "graph [" + strings.Repeat("a 1 ", 20_000)} {
		if _, err := Read(t.Context(), failing{files{"g": g}, lost}, jobOf(t, ""), Options{}); !errors.Is(err, lost) {
			t.Errorf("%.10q: got %v", g, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Read(ctx, files{"g": text.String()}, jobOf(t, ""), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling, got %v", err)
	}
}

func TestEdgesBeyondMemoryAreRefusedUnlessTheySpill(t *testing.T) {
	source := files{"g": strings.Repeat("1,2,3\n", 400_000)}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(20e6))
	if _, err := Read(t.Context(), source, jobOf(t, ""), Options{}); job.CodeOf(err) != job.InsufficientMemory {
		t.Errorf("in memory: got %v", err)
	}
	in, err := Read(t.Context(), source, jobOf(t, ""), Options{SpillDir: t.TempDir()})
	check(t, err)
	if got := render(t, in.Dataset); got != "1,2; g: 1-2=1.2e+06" {
		t.Error(got)
	}
	check(t, in.Close())
}

func TestDescription(t *testing.T) {
	in, err := Read(t.Context(), files{"g": "# c\nfrom;to;weight\na;b;1\na;b;1\nb;a;2\nc;c;1\nc;d;0\n"}, jobOf(t, ""), Options{})
	check(t, err)
	check(t, in.Measure(t.Context()))
	got := in.Description.String() + strings.Join(in.Description.Notes, "\n")
	const want = `4 vertices

g: delimited, separator ";", header, layout edges, 5 rows
  columns: source = "from", target = "to", weight = "weight"
  graph "g": 1 edge, undirected, weighted
    degrees: min 0, median 1, mean 0.5, max 1
    components: 1, the largest of 2 vertices; isolated vertices: 2
g: skipped 1 title, comment or repeated header line
g: dropped 1 loop; --loops keeps them
g: dropped 1 zero weight
g: added up 1 repeated row
g: counted once 1 pair listed both ways`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestInMemoryInputs(t *testing.T) {
	var j job.Job
	j.Graphs = []job.Input{{Edges: &job.Edges{IDs: []string{"a", "b", "c"}, Source: []int{1}, Target: []int{0}, Weight: []float64{1.234}}}}
	j.Covariates = []job.Input{{Table: &job.Table{IDs: []string{"c", "a"}, Numbers: map[string][]float64{"x": {1, 2}}, Categories: map[string][]string{"k": {"7", "8"}}}}}
	j.Decimal = "comma" // which is for text alone
	in, err := Read(t.Context(), files{}, j, Options{})
	check(t, err)
	if got, want := render(t, in.Dataset), "a,b,c; edges: a-b=1.234; table: x[2 NaN 1] k[7 8] [1 -1 0]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	j.Graphs[0].Edges.Target[0] = 3
	_, err = Read(t.Context(), files{}, j, Options{})
	expectRefusal(t, err, "edge 1", "3 ids")
}

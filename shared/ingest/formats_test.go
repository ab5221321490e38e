package ingest

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	parquetcodec "github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/xuri/excelize/v2"
)

func compress(kind, text string) string {
	var out bytes.Buffer
	var w io.WriteCloser = gzip.NewWriter(&out)
	if kind == "zstd" {
		w, _ = zstd.NewWriter(&out)
	}
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func zipOf(members files) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		member, _ := w.Create(name)
		_, _ = io.WriteString(member, members[name])
	}
	_ = w.Close()
	return out.String()
}

func npyOf(kind, shape string, values any) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }\n", kind, shape)
	order := binary.ByteOrder(binary.LittleEndian)
	if kind[0] == '>' {
		order = binary.BigEndian
	}
	data, _ := binary.Append([]byte("\x93NUMPY\x01\x00"+string(rune(len(header)))+"\x00"+header), order, values)
	return string(data)
}

func npzOf(form string, n int64, starts, indices []int32) string {
	return zipOf(files{
		"format.npy": npyOf("|S3", "()", []byte(form)), "shape.npy": npyOf("<i8", "(2,)", []int64{n, n}),
		"indptr.npy":  npyOf("<i4", fmt.Sprintf("(%d,)", len(starts)), starts),
		"indices.npy": npyOf("<i4", "(2,)", indices), "data.npy": npyOf(">f8", "(2,)", []float64{2, 0.5}),
	})
}

func parquetOf[T any](t testing.TB, rows []T) string {
	var out bytes.Buffer
	check(t, parquet.Write(&out, rows, parquet.MaxRowsPerRowGroup(2)))
	return out.String()
}

type message struct {
	From   string    `parquet:"from,dict"`
	To     *uint64   `parquet:"to,optional"`
	Tags   []string  `parquet:"tags,list"`
	Weight int64     `parquet:"weight,decimal(2:18)"`
	At     time.Time `parquet:"at,timestamp(microsecond)"`
}

func messages(t testing.TB) string {
	day := time.Date(2024, 1, 31, 23, 0, 0, 0, time.UTC)
	return parquetOf(t, []message{{"a", new(uint64(1 << 63)), nil, 150, day}, {"a", new(uint64(7)), []string{"x", "y"}, -200, day}, {"b", new(uint64(7)), nil, 100, day.Add(time.Hour)}})
}

func workbook(t testing.TB) string {
	book, day := excelize.NewFile(), time.Date(2024, 1, 2, 0, 0, 0, 0, time.UTC)
	for sheet, rows := range map[string][][]any{
		"Edges": {{"Links"}, {}, {"From", "To", "Weight", "At", "Note"}, {"a", 7, 0.123456, day}, {"b", "a", 2, day.AddDate(0, 1, 0), "x"}},
		"Nodes": {{"id", "x"}, {"a", 1.234}},
	} {
		_, err := book.NewSheet(sheet)
		check(t, err)
		for i := range rows {
			check(t, book.SetSheetRow(sheet, fmt.Sprint("A", i+1), &rows[i]))
		}
	}
	for place, format := range map[string]string{"B4": "000", "C4": "0.0", "D4": "dd/mm/yy", "D5": "dd/mm/yy"} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		check(t, err)
		check(t, book.SetCellStyle("Edges", place, place, style))
	}
	out, err := book.WriteToBuffer()
	check(t, err)
	return out.String()
}

const (
	market  = "%%MatrixMarket matrix "
	graphML = `<?xml version="1.0" encoding="ISO-8859-1"?><!-- c --><graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="w" for="edge" attr.name="weight"><default>3</default></key><key id="x" for="node" attr.name="age"/><key id="y" for="node" yfiles.type="nodegraphics"/>
<graph edgedefault="undirected"><node id="a"><data key="x">1.5</data><data key="y"><shape/></data></node><edge source="a" target="` + "\xe9" + `"/>
<node id="b"><graph edgedefault="directed"><node id="c"><data key="x">2</data></node><edge source="c" target="a"><data key="w">2</data></edge></graph></node></graph></graphml>`
	gexf = `<gexf><graph defaultedgetype="directed"><attributes class="node"><attribute id="0" title="age"><default>9</default></attribute></attributes>
<nodes><node id="a" label="A"><attvalues><attvalue for="0" value="1"/></attvalues></node><node id="b" label="B"/><node id="c" label="C"/></nodes>
<edges><edge source="a" target="b" weight="2"/><edge source="b" target="c" type="mutual"/></edges></graph></gexf>`
	gml = `# c
Creator "x" graph [ node [ id 1 label "R&amp;D [1]" age 4 graphics [ x 1 ] ] node [ id 2 label "b" ] edge [ source 2 target 1 value 2 ] directed 1 ]`
	pajek = "%c\n*Network n\n*Vertices 3\n1 \"a b\" 0.1 0.2\n3 c\n*Arcs :1 \"asks\"\n1 2 2 c Blue\n*Edgeslist :2 \"knows\"\n3 1 2\n*Partition age\n*Vertices 3\n4\n5\n6\n"
)

func formatExamples(t testing.TB) []example {
	const own = "'covariates':['g']"
	return []example{
		{name: "gzip", g: compress("gzip", "a,b\n") + compress("gzip", "b,c\n"), want: "a,b,c; g: a-b b-c"},
		{name: "zstd", g: compress("zstd", gml), want: "R&D [1],b; g: b>R&D [1]=2"},
		{name: "zip", g: zipOf(files{"e.csv": "a,b\n", "__MACOSX/._e.csv": ""}), want: "a,b; g: a-b"},
		{name: "zip of several", g: zipOf(files{"a": "", "b": ""}), want: "!2 files"},
		{name: "cut gzip", g: compress("gzip", "a,b\nb,c\n")[:30], want: "!cut short"},
		{name: "KONECT", g: "% asym posweighted\n% 2 3 3\n1 2\t2 100\n2 3 1 200\n", want: "1,2,3; g: 1>2=2 2>3"},
		{name: "KONECT, two modes", g: "% bip unweighted\n1 1 1 100\n1 1 1 200\n", want: "1; g: 1~1"},

		{name: "coordinates", g: market + "coordinate real general\n%c\n3 3 2\n1 2 2.5\n02 1 2.5\n", want: "1,2,3; g: 1-2=2.5"},
		{name: "symmetric", g: market + "coordinate pattern symmetric\r\n2 2 2\r\n2 1\r\n2 2\r\n", want: "1,2; g: 1-2"},
		{name: "symmetric, two modes", g: market + "coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n", settings: "'two_mode':true", want: "1,2; g: 1~2 2~1 2~2"},
		{name: "skew", g: market + "coordinate integer skew-symmetric\n2 2 1\n2 1 3\n", want: "1,2; g: 1>2=-3 2>1=3"},
		{name: "array", g: market + "array real general\n2 3\n1\n2\n0\n4\n5\n0\n", want: "1,2; g: 1~1 1~3=5 2~1=2 2~2=4"},
		{name: "symmetric array", g: market + "array real symmetric\n3 3\n9\n2\n0\n9\n3\n9\n", want: "1,2,3; g: 1-2=2 2-3=3"},
		{name: "complex", g: market + "coordinate complex general\n1 1 0\n", want: "!not supported"},
		{name: "a trillion rows", g: market + "coordinate real general\n1000000000000 2 1\n1 1 1\n", want: "!claims"},
		{name: "index outside", g: market + "coordinate pattern general\n2 2 1\n0 1\n", want: "!line 3|1 to 2"},
		{name: "entries missing", g: market + "coordinate pattern general\n2 2 2\n2 1\n", want: "!promises 2"},

		{name: "npy", g: npyOf("<i2", "(2, 2)", []int16{0, -3, 0, 0}), want: "0,1; g: 0>1=-3"},
		{name: "npy that lies", g: npyOf("<f8", "(100000, 100000)", []float64{1}), want: "!cut short"},
		{name: "csr", g: npzOf("csr", 3, []int32{0, 2, 2, 2}, []int32{1, 2}), want: "0,1,2; g: 0>1=2 0>2=0.5"},
		{name: "csc", g: npzOf("csc", 3, []int32{0, 2, 2, 2}, []int32{1, 2}), want: "0,1,2; g: 1>0=2 2>0=0.5"},
		{name: "npz outside", g: npzOf("csr", 2, []int32{0, 2, 2}, []int32{1, 2}), want: "!indices"},
		{name: "npz that lies", g: npzOf("csr", 1<<40, []int32{0, 2}, []int32{0, 0}), want: "!claims"},

		{name: "Parquet", g: messages(t), settings: "'time':'at','window':'1M'", want: "a,9223372036854775808,7,b; 2024-01-01: a-9223372036854775808=1.5 a-7=-2; 2024-02-01: 7-b"},
		{name: "Parquet with a null", g: compress("gzip", parquetOf(t, []message{{From: "a"}})), want: "!row 1|empty"},
		{name: "Parquet that lies", g: "PAR1\x15\x02\x19\xfc\xff\xff\xff\xff\x07\x00\x0a\x00\x00\x00PAR1", want: "!damaged"},
		{name: "xlsx", g: workbook(t), settings: "'time':'at','window':'1M'," + own, want: "a,007,b; 2024-01-01: a-007=0.123456; 2024-02-01: a-b=2; g-2: x[1.234 NaN NaN]"},
		{name: "unknown sheet", g: workbook(t), settings: "'sheet':'x'", want: "!--sheet|Edges"},

		{name: "GraphML", g: graphML, settings: own, want: "a,é,b,c; g: a>é=3 é>a=3 c>a=2; g-2: age[1.5 NaN NaN 2]"},
		{name: "igraph", g: `<graphml><key id="k" attr.name="name"/><graph><node id="n0"><data key="k">a</data></node><node id="n1"><data key="k">b</data></node><edge source="n0" target="n1"/></graph></graphml>`, want: "a,b; g: a-b"},
		{name: "bipartite", g: `graph [ node [ id 1 bipartite 1 ] node [ id 2 bipartite 0 ] edge [ source 1 target 2 ] ]`, settings: "'two_mode':true", want: "2; g: 2~1"},
		{name: "cut XML", g: graphML[:400], want: "!line 3|cut short"},
		{name: "deep XML", g: "<graphml>" + strings.Repeat("<a>", 200), want: "!nest"},
		{name: "two graphs", g: "<graphml><graph/><graph/></graphml>", want: "!second network"},
		{name: "GEXF", g: gexf, settings: own, want: "a,b,c; g: a>b=2 b>c c>b; g-2: age[1 9 9]"},
		{name: "GEXF by label", g: gexf, settings: "'id_column':'label'," + own, want: "A,B,C; g: A>B=2 B>C C>B; g-2: age[1 9 9]"},
		{name: "GML", g: gml, settings: own, want: "R&D [1],b; g: b>R&D [1]=2; g-2: age[4 NaN]"},
		{name: "labels repeat", g: `graph [ node [ id 1 label "a" ] node [ id 2 label "a" ] edge [ source 1 target 2 ] ]`, want: "1,2; g: 1-2"},
		{name: "deep GML", g: "graph [" + strings.Repeat(" a [", 200), want: "!nest"},
		{name: "cut GML", g: gml[:45], want: "!line 2"},
		{name: "Pajek", g: pajek, settings: "'layer':'relation'," + own, want: "a b,2,c; asks: a b>2=2; knows: a b>c 2>c c>a b c>2; g: age[4 5 6]"},
		{name: "Pajek matrix", g: "*vertices 2\n*matrix\n0 2 2\n0\n", want: "1,2; g: 1-2=2"},
		{name: "Pajek, two modes", g: "*Vertices 3 1\n1 a\n2 a\n3 b\n*Edges\n1 2\n3 1 4\n", want: "a; g: a~a a~b=4"},
		{name: "Pajek outside", g: "*Vertices 2\n*Edges\n1 3\n", want: "!line 3|1 to 2"},
		{name: "Pajek that lies", g: "*Vertices 1000000000000\n", want: "!claims"},
	}
}

func TestFormats(t *testing.T) { run(t, formatExamples(t)) }

func TestPartitionedParquet(t *testing.T) {
	type edge struct{ From, To int32 }
	parts := files{"g/kind=a%20b/0": parquetOf(t, []edge{{1, 2}, {2, 3}, {3, 4}}), "g/kind=c/0": parquetOf(t, []edge{{1, 3}, {1, 4}, {2, 4}})}
	expect(t, parts, "'layer':'kind'", "1,2,3,4; a b: 1-2 2-3 3-4; c: 1-3 1-4 2-4")
}

func TestParquetPagesAreAudited(t *testing.T) {
	type edge struct {
		From *int32 `parquet:"from,optional,dict"`
		To   int64  `parquet:"to,delta"`
	}
	edges := slices.Repeat([]edge{{new(int32(1)), 2}}, 100)
	for _, codec := range []parquetcodec.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Zstd, &parquet.Brotli, &parquet.Lz4Raw} {
		for version := 1; version <= 2; version++ {
			var out bytes.Buffer
			check(t, parquet.Write(&out, edges, parquet.Compression(codec), parquet.DataPageVersion(version)))
			expect(t, files{"g": out.String()}, "", "1,2; g: 1-2")
		}
	}
	// One optional value, under a run that claims two billion: first as it is, then as LZ4, which it is not.
	for codec, words := range map[format.CompressionCodec]string{format.Uncompressed: "more values", format.Lz4Raw: "damaged"} {
		expect(t, files{"g": onePage(t, codec, format.Plain, "\x06\x00\x00\x00\xfe\xff\xff\xff\x0f\x01\x07\x00\x00\x00")}, "", "!"+words)
	}
}

func TestParquetSharedPrefixes(t *testing.T) {
	type edge struct {
		From string `parquet:"from,delta"`
		To   string `parquet:"to,delta"`
	}
	var edges []edge
	for i := range 300 {
		edges = append(edges, edge{[]string{"port", "portal"}[i%2], "porch"})
	}
	var out bytes.Buffer
	check(t, parquet.Write(&out, edges))
	expect(t, files{"g": out.String()}, "", "port,porch,portal; g: port-porch porch-portal")

	// After the levels, one prefix and one suffix each have a header: a block of 128 in 4 parts, the count, and the first length.
	const levels, block, billion = "\x02\x00\x00\x00\x02\x01", "\x80\x01\x04", "\x80\x80\x80\x80\x04"
	for page, words := range map[string]string{
		block + "\x01\x00" + block + billion + "\x00": "more values",
		block + "\x01" + billion + block + "\x01\x00": "times",
	} {
		expect(t, files{"g": onePage(t, format.Uncompressed, format.DeltaByteArray, levels+page)}, "", "!"+words)
	}
}

func onePage(t *testing.T, codec format.CompressionCodec, encoding format.Encoding, page string) string {
	encode := func(v any) string {
		data, err := thrift.Marshal(&thrift.CompactProtocol{}, v)
		check(t, err)
		return string(data)
	}
	header := format.PageHeader{UncompressedPageSize: int32(len(page)), CompressedPageSize: int32(len(page))}
	header.DataPageHeader = thrift.New(format.DataPageHeader{NumValues: 1, Encoding: encoding, DefinitionLevelEncoding: format.RLE})
	chunk := encode(&header) + page
	column := format.ColumnMetaData{Type: format.Int32, Encoding: []format.Encoding{format.Plain}, PathInSchema: []string{"x"}, Codec: codec, NumValues: 1, TotalCompressedSize: int64(len(chunk)), DataPageOffset: 4}
	footer := encode(&format.FileMetaData{
		Schema:    []format.SchemaElement{{Name: "root", NumChildren: thrift.New[int32](1)}, {Name: "x", Type: thrift.New(format.Int32), RepetitionType: thrift.New(format.Optional)}},
		RowGroups: []format.RowGroup{{NumRows: 1, Columns: []format.ColumnChunk{{MetaData: column}}}},
	})
	return "PAR1" + chunk + string(binary.LittleEndian.AppendUint32([]byte(footer), uint32(len(footer)))) + "PAR1"
}

func TestDecompressionBombIsRefused(t *testing.T) {
	frame := compress("zstd", strings.Repeat("# "+strings.Repeat("x", 1<<14)+"\n", 64))
	expect(t, files{"g": strings.Repeat(frame, 1000)}, "", "!expands")
}

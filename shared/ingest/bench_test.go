package ingest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
)

type pair struct{ Source, Target int32 }

// asText writes n vertices and the edges by formats.
func asText(head, node, middle, edge, tail string) func(*testing.B, int, []pair) string {
	return func(_ *testing.B, n int, edges []pair) string {
		text := []byte(strings.NewReplacer("VERTICES", fmt.Sprint(n), "EDGES", fmt.Sprint(len(edges))).Replace(head))
		for i := 1; i <= n && node != ""; i++ {
			text = fmt.Appendf(text, node, i)
		}
		text = append(text, middle...)
		for _, e := range edges {
			text = fmt.Appendf(text, edge, e.Source, e.Target)
		}
		return string(append(text, tail...))
	}
}

func asCSV(row, compression string) func(*testing.B, int, []pair) string {
	return func(b *testing.B, n int, edges []pair) string {
		text := asText("source,target\n", "", "", row, "")(b, n, edges)
		if compression != "" {
			return compress(compression, text)
		}
		return text
	}
}

func asParquet(b *testing.B, _ int, edges []pair) string {
	var out bytes.Buffer
	check(b, parquet.Write(&out, edges, parquet.Compression(&parquet.Snappy)))
	return out.String()
}

func asNPZ(_ *testing.B, n int, edges []pair) string {
	var row, column []int32
	for _, e := range edges {
		row, column = append(row, e.Source-1), append(column, e.Target-1)
	}
	shape := fmt.Sprintf("(%d,)", len(edges))
	return zipOf(files{
		"format.npy": npyOf("|S3", "()", []byte("coo")), "shape.npy": npyOf("<i8", "(2,)", []int64{int64(n), int64(n)}),
		"row.npy": npyOf("<i4", shape, row), "col.npy": npyOf("<i4", shape, column), "data.npy": npyOf("|u1", shape, bytes.Repeat([]byte{1}, len(edges))),
	})
}

func asWorkbook(b *testing.B, _ int, edges []pair) string {
	book := excelize.NewFile()
	sheet, err := book.NewStreamWriter("Sheet1")
	check(b, err)
	for i, e := range edges {
		check(b, sheet.SetRow(fmt.Sprint("A", i+1), []any{e.Source, e.Target}))
	}
	check(b, sheet.Flush())
	out, err := book.WriteToBuffer()
	check(b, err)
	return out.String()
}

// BenchmarkRead times each format from its bytes to sorted rows, on random edges among a tenth as many vertices.
func BenchmarkRead(b *testing.B) {
	const many, some, few = 10_000_000, 2_000_000, 200_000
	for _, format := range []struct {
		name  string
		edges int
		write func(b *testing.B, n int, edges []pair) string
	}{
		{"tiny", 1000, asCSV("%d,%d\n", "")},
		{"numbers", many, asCSV("%d,%d\n", "")},
		{"text", many, asCSV("user_%012x,user_%012x\n", "")},
		{"quoted", many, asCSV("\"user_%012x\",\"user_%012x\"\r\n", "")},
		{"gzip", some, asCSV("%d,%d\n", "gzip")},
		{"zstd", some, asCSV("%d,%d\n", "zstd")},
		{"Parquet", some, asParquet},
		{"MatrixMarket", some, asText(market+"coordinate pattern general\nVERTICES VERTICES EDGES\n", "", "", "%d %d\n", "")},
		{"npz", some, asNPZ},
		{"Pajek", some, asText("*Vertices VERTICES\n", "%d \"v%[1]d\"\n", "*Edges\n", "%d %d\n", "")},
		{"GML", few, asText("graph [\n", "node [ id %d ]\n", "", "edge [ source %d target %d ]\n", "]")},
		{"GraphML", few, asText("<graphml><graph>\n", "<node id=\"%d\"/>\n", "", "<edge source=\"%d\" target=\"%d\"/>\n", "</graph></graphml>")},
		{"GEXF", few, asText("<gexf><graph><nodes>\n", "<node id=\"%d\"/>\n", "</nodes><edges>", "<edge source=\"%d\" target=\"%d\"/>\n", "</edges></graph></gexf>")},
		{"xlsx", few, asWorkbook},
	} {
		b.Run(format.name, func(b *testing.B) {
			random, n, edges := rand.New(rand.NewPCG(1, 2)), int32(format.edges/10), make([]pair, format.edges)
			for k := range edges {
				edges[k] = pair{1 + random.Int32N(n), 1 + random.Int32N(n)}
			}
			source, j := files{"g": format.write(b, int(n), edges)}, jobOf(b, "")
			for b.Loop() {
				_, err := Read(b.Context(), source, j, Options{})
				check(b, err)
			}
			b.ReportMetric(float64(format.edges*b.N)/b.Elapsed().Seconds()/1e6, "Mrows/s")
		})
	}
}

package format

import (
	"bytes"
	"context"
	"slices"

	"github.com/graphfuse/graphfuse/shared/format/columnar"
	"github.com/graphfuse/graphfuse/shared/format/delimited"
	"github.com/graphfuse/graphfuse/shared/format/matrix"
	"github.com/graphfuse/graphfuse/shared/format/network"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/store"
)

// Content is the part that is wanted of a file that can hold both.
type Content int

// The contents.
const (
	Edges Content = iota
	Vertices
)

// Open starts reading a file, or a folder of part files. The caller closes the table.
func Open(ctx context.Context, source store.Source, uri string, r job.Reading, want Content) (*rows.Table, error) {
	files, err := source.List(ctx, uri)
	if err != nil {
		return nil, err
	}
	if len(files) > 0 {
		return openFolder(ctx, source, uri, files, r, want)
	}
	return openTable(ctx, source, uri, r, want)
}

func openTable(ctx context.Context, source store.Source, uri string, r job.Reading, want Content) (*rows.Table, error) {
	f, err := openFile(ctx, source, uri)
	if err != nil {
		return nil, err
	}
	var t *rows.Table
	if err := f.guard(func() error { t, err = f.table(r, want); return err }); err != nil {
		f.close()
		return nil, err
	}
	t.Closers, t.Once = append(f.closers, t.Closers...), f.size < 0 || uri == job.Stdin
	if t.Progress == nil && f.size > 0 {
		t.Progress = func() float64 { return float64(f.stored.count) / float64(f.size) }
	}
	return t, nil
}

// ReadArray reads an npy file of n rows of d numbers, row by row.
func ReadArray(ctx context.Context, source store.Source, uri string) (n, d int, values []float64, err error) {
	f, err := openFile(ctx, source, uri)
	if err != nil {
		return 0, 0, nil, err
	}
	defer f.close()
	err = f.guard(func() error { n, d, values, err = matrix.Dense(f.name, f, f.size); return err })
	return n, d, values, err
}

func (f *file) table(r job.Reading, want Content) (*rows.Table, error) {
	start, err := f.start()
	if err != nil {
		return nil, err
	}
	switch format := binaryFormat(start); format {
	case "":
		return f.text(start, r, want)
	case npy:
		return matrix.NPY(f.name, f, f.size)
	case parquetFile:
		content, err := f.seekable()
		if err != nil {
			return nil, err
		}
		return columnar.Parquet(f.name, content, f.storedSize(), f.guard)
	case zipArchive:
		return f.archive(r, want)
	default:
		return nil, f.unsupported(format)
	}
}

func (f *file) text(start []byte, r job.Reading, want Content) (*rows.Table, error) {
	recoded, err := f.decode(start, r.Encoding)
	if err == nil {
		start, err = f.start()
	}
	if err != nil {
		return nil, err
	}
	var document *network.Document
	switch format := textFormat(start); format {
	case delimitedText:
		return f.delimited(r)
	case konect:
		return f.konect(start)
	case matrixMarket:
		banner := bytes.TrimSpace(start)
		return matrix.Market(f.stored.ctx, f.name, string(banner[:bytes.IndexAny(append(slices.Clip(banner), '\n'), "\r\n")]), f, f.size)
	case graphML:
		document, err = network.GraphML(f.name, f, recoded)
	case gexf:
		document, err = network.GEXF(f.name, f, recoded)
	case gml:
		document, err = network.GML(f.name, f)
	case pajek:
		document, err = network.Pajek(f.stored.ctx, f.name, f, f.size)
	default:
		err = f.unsupported(format)
	}
	switch {
	case err != nil:
		return nil, err
	case want == Vertices:
		return document.Vertices(string(r.IDColumn))
	}
	return document.Edges(string(r.IDColumn), r.TwoMode)
}

func (f *file) unsupported(format string) error {
	return rows.Errorf(f.name, "this is %s, a format that is not supported: give CSV, Parquet, xlsx, Matrix Market, npz, GraphML, GEXF, GML or Pajek, plain or in gzip, zstd or zip", format)
}

func (f *file) delimited(r job.Reading) (*rows.Table, error) {
	o := delimited.Options{Ragged: r.Layout == job.LayoutAdjList || r.Layout == job.LayoutHyperedges}
	switch s := r.Separator; {
	case s == "tab" || s == `\t`:
		o.Separator = '\t'
	case s == "space":
		o.Separator = delimited.Blanks
	case len(s) == 1 && s[0] < 0x80 && !bytes.ContainsAny([]byte(s), "\"\r\n\x00"):
		o.Separator = s[0]
	case s != "":
		return nil, job.Errorf(job.InvalidJob, "--separator is %s: give one character, tab or space", rows.Quote(s))
	}
	return delimited.Open(f.name, f, o)
}

// konect reads an edge list that starts like "% asym posweighted".
func (f *file) konect(start []byte) (*rows.Table, error) {
	words := bytes.Fields(bytes.ToLower(bytes.TrimLeft(start, "% \t\r\n")))
	t, err := delimited.Open(f.name, f, delimited.Options{Separator: delimited.Blanks})
	if err != nil {
		return nil, err
	}
	t.Format, t.Names = konect, slices.Concat(rows.EdgeNames, []string{"time"})
	if string(words[1]) == "unweighted" {
		t.Names[2] = "unit"
	}
	if len(t.Head.Rows) > 0 {
		t.Names = t.Names[:min(max(t.Head.Extent(0), 2), len(t.Names))]
	}
	t.Declared = rows.Declared{Network: true, Direction: rows.Undirected, TwoMode: string(words[0]) == "bip"}
	if string(words[0]) == "asym" {
		t.Direction = rows.Directed
	}
	return t, nil
}

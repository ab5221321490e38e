package format

import (
	"bytes"
	"regexp"
	"sync"
)

// The formats that are read. Each is also a table's Format.
const (
	delimitedText = "delimited"
	konect        = "KONECT"
	matrixMarket  = "Matrix Market"
	graphML       = "GraphML"
	gexf          = "GEXF"
	gml           = "GML"
	pajek         = "Pajek"
	parquetFile   = "Parquet"
	zipArchive    = "zip"
	npy           = "npy"
)

// binaryFormat names a format by its first bytes, or returns "".
func binaryFormat(start []byte) string {
	for _, known := range [][2]string{
		{"PAR1\x15", parquetFile}, {"PK\x03\x04", zipArchive}, {"\x93NUMPY", npy},
		{"BZh91AY", "bzip2"}, {"\xfd7zXZ", "xz"}, {"7z\xbc\xaf", "7z"}, {"\x04\x22\x4d\x18", "lz4"}, {"\x1f\x8b", "twice compressed"},
		{"\xd0\xcf\x11\xe0", "old or encrypted Excel"}, {"\x89HDF", "HDF5"}, {"MATLAB 5", "MATLAB"}, {"MATLAB 7", "MATLAB"},
		{"X\n\x00\x00", "R data"}, {"RDX2\n", "R data"}, {"RDX3\n", "R data"}, {"SQLite format", "SQLite"},
		{"\x80\x02", "Python pickle"}, {"\x80\x03", "Python pickle"}, {"\x80\x04", "Python pickle"}, {"\x80\x05", "Python pickle"},
		{"ARROW1", "Arrow or Feather"}, {"Obj\x01", "Avro"}, {"%PDF-", "PDF"}, {"$FL2", "SPSS"}, {"<stata_dta>", "Stata"},
	} {
		if bytes.HasPrefix(start, []byte(known[0])) {
			return known[1]
		}
	}
	if len(start) > 262 && string(start[257:262]) == "ustar" && bytes.IndexByte(start[:257], 0) >= 0 {
		return "tar"
	}
	return ""
}

type signature struct {
	format  string
	firsts  string // a text that starts with none of these needs no closer look
	pattern func() *regexp.Regexp
}

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?is)\A(?:` + expression + `)`) })
}

const xmlProlog = `(?:(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>)\s*)*<(?:\w+:)?`

var signatures = []signature{
	{matrixMarket, "%", pattern(`%%?MatrixMarket`)},
	{konect, "%", pattern(`% ?(?:sym|asym|bip)[ \t]+\w+[ \t]*[\r\n]`)},
	{pajek, "%*", pattern(`(?:%[^\r\n]*\s+)*\*(?:vertices|network)\b`)},
	{graphML, "<", pattern(xmlProlog + `graphml\b`)},
	{gexf, "<", pattern(xmlProlog + `gexf\b`)},
	{"HTML", "<", pattern(`<!DOCTYPE html|<html`)},
	{"XML other than GraphML and GEXF", "<", pattern(`<\?xml|<!DOCTYPE`)},
	{gml, "#gGcCvV", pattern(`(?:(?:#[^\r\n]*|(?:creator|version|comment)\s+(?:"[^"]*"|\S+))\s+)*graph\s*\[`)},
	{"JSON", "{[", pattern(`\{\s*"|\[\s*[\[{]`)},
	{"Graphviz DOT", "dgs", pattern(`(?:strict\s+)?(?:di)?graph\s+(?:\w+|"[^"]*")?\s*\{`)},
	{"UCINET DL", "dD", pattern(`dl[\s,]+n[rcm]?\s*=`)},
	{"Gephi GDF", "n", pattern(`nodedef>`)},
	{"a Git LFS pointer", "v", pattern(`version https://git-lfs`)},
}

// textFormat names the format of a text by its start.
func textFormat(start []byte) string {
	if 16*bytes.Count(start, []byte{0}) > len(start) || bytes.ContainsAny(start[:min(len(start), 256)], "\x02\x03\x04\x05\x06") {
		return "binary data, or UTF-16 without a byte-order mark (pass --encoding utf-16le)"
	}
	start = bytes.TrimSpace(start)
	for _, s := range signatures {
		if len(start) > 0 && bytes.ContainsAny(start[:1], s.firsts) && s.pattern().Match(start) {
			return s.format
		}
	}
	return delimitedText
}

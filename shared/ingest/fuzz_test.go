package ingest

import (
	"strings"
	"testing"

	"github.com/graphfuse/graphfuse/shared/job"
)

var fuzzSettings = []string{
	"", "'directed':true,'loops':true,'weight':'count'", "'two_mode':true", "'layout':'matrix'", "'layout':'adjlist'", "'layout':'hyperedges'",
	"'time':3,'window':'1M'", "'layer':3,'edge_text':4", "'covariates':['g'],'weight':'none'", "'graphs':[],'covariates':['g']", "'graphs':[],'features':['g']",
}

// fuzz holds that any file is read into a sound dataset, or refused as the user's to mend.
func fuzz(f *testing.F, prefix string, seeds ...string) {
	for _, e := range formatExamples(f) {
		if prefix != "" && strings.HasPrefix(e.g, prefix) {
			seeds = append(seeds, e.g)
		}
	}
	for _, seed := range seeds {
		for settings := range fuzzSettings {
			f.Add(strings.TrimPrefix(seed, prefix), uint8(settings))
		}
	}
	f.Fuzz(func(t *testing.T, content string, settings uint8) {
		in, err := Read(t.Context(), files{"g": prefix + content}, jobOf(t, fuzzSettings[int(settings)%len(fuzzSettings)]), Options{})
		if err == nil && in.IDs.Len() < 10_000 {
			render(t, in.Dataset)
		}
		// The decoders of binary formats are libraries, whose panics are caught.
		ours := prefix != "PAR1" && prefix != "PK" && prefix != "\x93NUMPY"
		if err != nil && (!job.CodeOf(err).UsersFault() || ours && strings.Contains(err.Error(), "runtime error")) {
			t.Fatal(err)
		}
	})
}

func after(text, start string) string {
	_, rest, _ := strings.Cut(text, start)
	return rest
}

func FuzzDelimited(f *testing.F) {
	fuzz(f, "", "Title\n\nsource,target,weight,note\r\na,\"b \"\"c\"\"\",1.5,x y\n# c\n1,2,3,\n", ";a;b\na;0;1,5\nb;1.234;0\n", "1 2 2024-01-31\n2\t3 01/02/2024\n",
		"a b {'weight': 2}\n", "% asym weighted\n1 2 3\n", "id,x,y\na,1,u\nb,NA,u\nTotal,1,\n")
}

func FuzzMatrixMarket(f *testing.F) { fuzz(f, market) }
func FuzzGraphML(f *testing.F) {
	fuzz(f, "<graphml>", after(graphML, `xmlns">`))
}
func FuzzGEXF(f *testing.F)    { fuzz(f, "<gexf>") }
func FuzzGML(f *testing.F)     { fuzz(f, "graph [", after(gml, "graph [")) }
func FuzzPajek(f *testing.F)   { fuzz(f, "*Vertices", after(pajek, "*Vertices")) }
func FuzzNPY(f *testing.F)     { fuzz(f, "\x93NUMPY") }
func FuzzZip(f *testing.F)     { fuzz(f, "PK") }
func FuzzParquet(f *testing.F) { fuzz(f, "PAR1") }

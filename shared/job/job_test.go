package job_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/graphfuse/graphfuse/shared/job"
)

func resolve(document string) (job.Job, error) {
	j, err := job.Parse([]byte(document))
	if err != nil {
		return j, err
	}
	return j.Resolve()
}

// A twin name would make encoding/json drop both fields without a word.
func TestSettingsAreWellDeclared(t *testing.T) {
	names, flags := map[string]bool{}, map[string]bool{}
	for _, s := range job.Settings() {
		if names[s.Name] || s.Help != "" && flags[s.Flag] {
			t.Errorf("%s is declared twice", s)
		}
		names[s.Name], flags[s.Flag] = true, s.Help != ""
		for _, kind := range s.Kinds {
			if _, err := job.Kind(kind).Spec(); err != nil {
				t.Errorf("%s: %v", s, err)
			}
		}
	}
	for _, spec := range job.Specs {
		for _, name := range slices.Concat(spec.With, spec.Without) {
			if !names[name] {
				t.Errorf("%s names the unknown setting %s", spec.Kind, name)
			}
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for document, want := range map[string]string{
		`{graphs: g, dimm: 3}`:                           `unknown field "dimm"`,
		`{graphs: [{uri: g, wieght: w}]}`:                `unknown field "wieght"`,
		`{graphs: [{uri: g, layout: grid}]}`:             `layout is "grid": choose one of edges,`,
		`{graphs: [{name: g}]}`:                          "no uri",
		`{graphs: g, tol: 0}`:                            "tol is 0: give at least 1e-13",
		`{graphs: g, tol: NaN}`:                          "finite",
		`{graphs: g, threads: 0}`:                        "threads is 0: give at least 1",
		`{graphs: g, threads: 1.5}`:                      "whole number",
		`{graphs: g, dim: 0}`:                            "from 1, or auto",
		`{graphs: g, dim: 5000}`:                         "at most 2048",
		`{graphs: g, dim: [1, 2]}`:                       "give one value",
		`{graphs: g, weight: [[a]]}`:                     "nested",
		`{graphs: g, views: perhaps}`:                    "true or false",
		`{graphs: g, block_weights: [1, -1]}`:            "at least 0",
		`{graphs: g, two-mode: true, two_mode: true}`:    "twice",
		`{graphs: g, rounds: 2}`:                         "--rounds does not apply to --method joint: it is for centroid",
		`{graphs: g, groups: 2}`:                         "--groups does not apply to embed: it is for sample, cluster",
		`{kind: align, graphs: [a, b], method: mds}`:     "--method does not apply to align",
		`{kind: align, graphs: a}`:                       "takes 2 inputs, not 1",
		`{kind: sample, movers: 0.5}`:                    "needs --periods",
		`{kind: sample, vertices: 4, edges: 7}`:          "only 6 pairs",
		`{kind: sample, positions: p, vertices: 9}`:      "sets the whole model",
		`{kind: paint}`:                                  "choose one of embed,",
		`{out: o}`:                                       "needs a graph",
		`{graphs: g, id: a.b}`:                           "letters, digits",
		`{graphs: g, out: ""}`:                           "out is empty",
		`{graphs: data/g.csv, out: ./data/}`:             "would replace data/g.csv",
		`{graphs: parts, out: parts/result}`:             "would lie in parts",
		`{graphs: g, reference: r, out: r}`:              "would replace r",
		`{graphs: "s3://b/r/g.csv", out: "s3://b/r"}`:    "would replace s3://b/r/g.csv",
		`{kind: cluster, embedding: saved, out: saved/}`: "would replace saved",
		"graphs: a\n---\ngraphs: b\n":                    "several documents",
		`[1]`:                                            "mapping",
		``:                                               "mapping",
		`{"graphs": `:                                    "not valid",
		strings.Repeat("[", 100_000):                     "not valid",
		strings.Repeat(" ", job.MaxDocumentBytes+1):      "bytes",
	} {
		if _, err := resolve(document); job.CodeOf(err) != job.InvalidJob || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %s", document, err, want)
		}
	}
}

func TestGoValuesAreCheckedToo(t *testing.T) {
	for _, e := range []job.Embedding{{Tol: math.NaN()}, {Dim: -1}, {Scale: "log"}, {BlockWeights: []float64{math.Inf(1)}}} {
		j := job.Job{Inputs: job.Inputs{Graphs: []job.Input{{URI: "g"}}}, Embedding: e}
		if _, err := j.Resolve(); job.CodeOf(err) != job.InvalidJob {
			t.Errorf("%+v: got %v", e, err)
		}
	}
}

var documents = []string{
	`{graphs: [a.csv, {uri: b.csv, weight: [3, x], header: no}], covariates: z.csv, out: data2, block-weights: [1, 0, 2.5]}`,
	`{graphs: g, method: centroid, features: f, seed: 9007199254740993}`,
	`{graphs: g, method: mds, dim: auto, tol: 1e-7, format: npy}`,
	`{kind: sample, periods: 4, mixing: 0}`,
	`{kind: sample, positions: p}`,
	`{kind: inspect, graphs: "-", time: 3, window: 10, from: 2024-01-01}`,
	`{kind: align, graphs: [a, b]}`,
	`{kind: similar, embedding: e, to: [007, "true", 1e3, "null"]}`,
	`{kind: tune, graphs: g, rounds: 2}`,
}

// roundTrip checks that a resolved job, saved in either form, resolves to itself.
func roundTrip(t *testing.T, j job.Job) {
	t.Helper()
	asJSON, err := json.Marshal(map[string]any{"job": j, "seconds": 1})
	if err != nil {
		t.Fatal(err)
	}
	asYAML, err := j.YAML("s3://b")
	if err != nil {
		t.Fatal(err)
	}
	for _, saved := range []string{string(asJSON), string(asYAML)} {
		if again, err := resolve(saved); err != nil || !reflect.DeepEqual(again, j) {
			t.Errorf("%s\ncame back as %+v, %v", saved, again, err)
		}
	}
}

func TestResolvedJobRunsAgain(t *testing.T) {
	for _, document := range documents {
		j, err := resolve(document)
		if err != nil {
			t.Fatalf("%s: %v", document, err)
		}
		roundTrip(t, j)
	}
}

func FuzzParse(f *testing.F) {
	for _, document := range documents {
		f.Add(document)
	}
	f.Fuzz(func(t *testing.T, document string) {
		j, err := resolve(document)
		if err != nil {
			if job.CodeOf(err) != job.InvalidJob {
				t.Fatal(err)
			}
			return
		}
		if again, err := j.Resolve(); err != nil || !reflect.DeepEqual(again, j) {
			t.Fatalf("%+v resolved again is %+v, %v", j, again, err)
		}
	})
}

func TestDocumentsKeepTheirSpelling(t *testing.T) {
	j, err := resolve("\ufeffkind: similar\r\ngraphs:\r\n- &first {uri: a, header: false, id: key}\r\n- {<<: *first, uri: b}\r\nto: [007, 1.10, NO]\r\n")
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{"007", "1.10", "NO"}; !slices.Equal(j.To, want) {
		t.Errorf("to is %q, want %q", j.To, want)
	}
	if second := j.Graphs[1]; second.URI != "b" || second.Header != job.No || second.IDColumn != "key" {
		t.Errorf("second graph is %+v", second)
	}
	if j.Method != "" {
		t.Errorf("an analysis got the method %q, and cannot tell that from the user's choice", j.Method)
	}
}

func TestPathsStartFromTheJobFile(t *testing.T) {
	t.Chdir(t.TempDir())
	given, err := job.Parse([]byte(`{kind: predict, graphs: [g.csv, "s3://b/h.csv", "-"], environment: e.csv, labels: l.csv, method: centroid, vectors: u.csv, out: o}`))
	if err != nil {
		t.Fatal(err)
	}
	text, err := given.YAML("jobs")
	if err != nil || !strings.Contains(string(text), "../g.csv") || strings.Count(string(text), "../") != 5 {
		t.Fatalf("%s, %v", text, err)
	}
	if err := os.CopyFS("jobs", fstest.MapFS{"job.yaml": {Data: text}}); err != nil {
		t.Fatal(err)
	}
	if loaded, err := job.Load(filepath.Join("jobs", "job.yaml")); err != nil || !reflect.DeepEqual(loaded, given) {
		t.Errorf("loaded %+v, %v", loaded, err)
	}
}

package job

import (
	"math"
	"slices"
	"strings"
)

// Kind is what a job does. Each kind is also a command.
type Kind string

// The kinds.
const (
	Embed   Kind = "embed"
	Align   Kind = "align"
	Sample  Kind = "sample"
	Inspect Kind = "inspect"
	Links   Kind = "links"
	Cluster Kind = "cluster"
	Similar Kind = "similar"
	Predict Kind = "predict"
	Rank    Kind = "rank"
	Compare Kind = "compare"
	Changes Kind = "changes"
	Tune    Kind = "tune"
)

// Spec describes a kind, for its command, its validation and its dispatch.
type Spec struct {
	Kind    Kind
	Summary string
	Example string // a command line, after the program's name

	// Arguments shows the positional arguments, which go in Job.Graphs.
	Arguments    string
	Fewest, Most int

	Reads   bool // it reads graphs, and takes the Inputs settings
	Embeds  bool // it takes the Embedding settings
	Answers bool // it is an analysis, which chooses its own embedding defaults

	// With and Without name the settings that it takes, or does not, against the rules above.
	With, Without []string
}

const unbounded = math.MaxInt

// Specs lists the kinds in the order of the help.
var Specs = []Spec{
	{
		Kind: Embed, Summary: "Fuse graphs and covariates into one vector per vertex",
		Example:   "embed friends.csv trade.csv --covariates people.csv --out result",
		Arguments: "GRAPH...", Most: unbounded, Reads: true, Embeds: true,
	},
	{
		Kind: Inspect, Summary: "Show how the inputs are understood, and the memory that a job needs",
		Example:   "inspect messages.csv --time sent --window 1M",
		Arguments: "GRAPH...", Most: unbounded, Reads: true, Embeds: true, Without: []string{"format"},
	},
	{
		Kind: Align, Summary: "Rotate one saved embedding onto another",
		Example:   "align tuesday monday --out aligned",
		Arguments: "A B", Fewest: 2, Most: 2,
	},
	{
		Kind: Sample, Summary: "Draw a random network, from a block model or from saved positions",
		Example: "sample --vertices 10000 --groups 5 --out data",
		With:    []string{"seed", "directed"}, Without: []string{"format", "report"},
	},
	analysis(Links, "Find the unobserved links that are most likely", "friends.csv --top 100 --out likely"),
	analysis(Cluster, "Find the groups", "friends.csv --covariates people.csv --out groups"),
	analysis(Similar, "Find who resembles some vertices", "friends.csv --to 17 42 --out alike"),
	analysis(Predict, "Test whether the network predicts an attribute, and fill in its gaps", "friends.csv --labels people.csv --target party --out guesses"),
	analysis(Rank, "Find who is central, a bridge, a source, a sink or a choke point", "friends.csv --out ranks"),
	analysis(Compare, "Test whether two graphs come from one process", "spring.csv autumn.csv --out comparison"),
	analysis(Changes, "Find when the process changed, and who acts differently", "messages.csv --time sent --window 1M --out changes"),
	analysis(Tune, "Search for the method and settings that serve an inference best", "friends.csv --labels people.csv --target party --budget 30s --out best"),
}

func analysis(kind Kind, summary, example string) Spec {
	return Spec{
		Kind: kind, Summary: summary, Example: string(kind) + " " + example,
		Arguments: "GRAPH...", Most: unbounded, Reads: true, Embeds: true, Answers: true,
	}
}

// Spec returns the kind's row of [Specs].
func (k Kind) Spec() (Spec, error) {
	names := make([]string, len(Specs))
	for i, spec := range Specs {
		if spec.Kind == k {
			return spec, nil
		}
		names[i] = string(spec.Kind)
	}
	return Spec{}, Errorf(InvalidJob, "kind is %q: choose one of %s", k, strings.Join(names, ", "))
}

// Takes reports whether a setting applies to the kind.
func (spec Spec) Takes(s Setting) bool {
	switch {
	case slices.Contains(spec.With, s.Name):
		return true
	case slices.Contains(spec.Without, s.Name):
		return false
	case s.Name == "graphs":
		return spec.Most > 0
	case s.Kinds != nil:
		return slices.Contains(s.Kinds, string(spec.Kind))
	case s.Group == "Inputs":
		return spec.Reads
	case s.Group == "Embedding":
		return spec.Embeds
	}
	return true
}

package job

// Inputs lists what a job reads. Its Reading settings serve every input that
// does not set its own.
type Inputs struct {
	Graphs      []Input `json:"graphs,omitempty"`
	Covariates  []Input `json:"covariates,omitempty" help:"table of vertex attributes, keyed by id (repeatable)"`
	Features    []Input `json:"features,omitempty" help:"sparse vertex features: rows of id,feature[,value] (repeatable)"`
	Environment string  `json:"environment,omitempty" help:"table keyed by time window"`
	Reading
}

// Input is one file, folder of part files or in-memory network.
type Input struct {
	URI  string `json:"uri,omitempty"`
	Name string `json:"name,omitempty"` // default: the file's stem
	Reading

	// Edges stands in for URI in Go programs.
	Edges *Edges `json:"-"`
}

// Edges is an in-memory edge list. Edge i joins IDs[Source[i]] to IDs[Target[i]].
type Edges struct {
	IDs            []string // nil: the numbers themselves are the ids
	Source, Target []int
	Weight         []float64 // nil: unweighted
}

// Reading says how a file is understood.
type Reading struct {
	Directed bool     `json:"directed,omitempty" help:"edges point from source to target"`
	TwoMode  bool     `json:"two_mode,omitempty" help:"keep the ids of the two columns apart"`
	Log      []string `json:"log,omitempty" help:"take the logarithm of this skewed covariate (repeatable)"`
	Exclude  []string `json:"exclude,omitempty" help:"covariate columns to leave out"`
}

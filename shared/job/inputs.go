package job

import "reflect"

// The layouts of a table.
const (
	LayoutEdges      = "edges"
	LayoutMatrix     = "matrix"
	LayoutAdjList    = "adjlist"
	LayoutHyperedges = "hyperedges"
)

// The weights that name no column.
const (
	WeightNone  = "none"
	WeightCount = "count"
)

// Stdin is the address of standard input.
const Stdin = "-"

// Inputs lists what a job reads. Its Reading settings serve every input that
// does not set its own.
type Inputs struct {
	Graphs      []Input `json:"graphs,omitempty"`
	Covariates  []Input `json:"covariates,omitempty" help:"table of vertex attributes, keyed by id, or a graph file that holds some (repeatable)"`
	Features    []Input `json:"features,omitempty" help:"sparse vertex features: rows of id,feature[,value], or a matrix file (repeatable)"`
	Environment string  `json:"environment,omitempty" path:"yes" help:"table keyed by time window"`

	Window Text `json:"window,omitempty" help:"length of a time window: 12h, 7d, 2w, 1M, 1y, or a number in the time column's own units"`
	From   Text `json:"from,omitempty" help:"ignore rows before this time"`
	Until  Text `json:"until,omitempty" help:"ignore rows after this time; a date includes its whole day"`

	// EdgeTarget stands in for Target in the jobs where that names the column of labels.
	EdgeTarget Text `json:"edge_target,omitempty" kinds:"predict,tune" help:"column of the edges' targets"`

	Reading
}

// Input is one file, folder of part files or in-memory network. In a
// document, a bare address stands for an Input with only that URI.
type Input struct {
	URI  string `json:"uri,omitempty"`
	Name string `json:"name,omitempty"` // default: the file's stem
	Reading

	// Edges stands in for a graph's URI in Go programs, and Table for that of covariates.
	Edges *Edges `json:"-"`
	Table *Table `json:"-"`
}

// Edges is an in-memory edge list. Edge i joins IDs[Source[i]] to IDs[Target[i]].
type Edges struct {
	IDs            []string // nil: the numbers themselves are the ids
	Source, Target []int
	Weight         []float64 // nil: unweighted
}

// Table holds in-memory covariates, by column name. Row i describes vertex IDs[i].
type Table struct {
	IDs        []string             // nil: the row numbers, from 0, are the ids
	Numbers    map[string][]float64 // NaN is a missing value
	Categories map[string][]string  // "" is a missing value
}

// Reading says how a file is understood. A column is given by its name, or by its number from 1.
type Reading struct {
	Layout    string `json:"layout,omitempty" choices:"edges,matrix,adjlist,hyperedges" help:"what a table's rows are, where it could be read two ways"`
	Header    YesNo  `json:"header,omitempty" choices:"yes,no" help:"whether a table's first row names its columns (default: by its content)"`
	Separator string `json:"separator,omitempty" help:"character between cells, or tab or space (default: by the content)"`
	Decimal   string `json:"decimal,omitempty" choices:"point,comma" help:"decimal mark of numbers such as 1,234 (default: by the rest of the column)"`
	Encoding  string `json:"encoding,omitempty" help:"character set of text without a byte-order mark, such as windows-1252 (default utf-8)"`
	Sheet     Text   `json:"sheet,omitempty" help:"worksheet of an xlsx file, by name or number"`

	Source   Text   `json:"source,omitempty" help:"column of the edges' sources, by name or number (default: source, from, ... or the first)"`
	Target   Text   `json:"target,omitempty" help:"column of the edges' targets (default: target, to, ... or the second); for predict and tune, the column of --labels"`
	Weight   Texts  `json:"weight,omitempty" help:"column of weights, none, or count for the number of rows; repeat it for one graph per column"`
	Layer    Text   `json:"layer,omitempty" help:"column of link types: one graph for each"`
	Time     Text   `json:"time,omitempty" help:"column of times: one graph for each --window"`
	Dates    string `json:"dates,omitempty" choices:"day-first,month-first" help:"order of dates such as 01/02/2024 (default: by the rest of the column)"`
	EdgeText Text   `json:"edge_text,omitempty" help:"column of text whose words become features of the edge's ends"`
	Directed bool   `json:"directed,omitempty" help:"edges point from source to target"`
	TwoMode  bool   `json:"two_mode,omitempty" help:"keep the ids of the two columns apart"`
	Loops    bool   `json:"loops,omitempty" help:"keep edges from a vertex to itself"`

	IDColumn    Text  `json:"id_column,omitempty" flag:"id" help:"column of a table's ids (default: id, or the first)"`
	Columns     Texts `json:"columns,omitempty" help:"covariate columns to use (default: all)"`
	Exclude     Texts `json:"exclude,omitempty" help:"covariate columns to leave out"`
	Categorical Texts `json:"categorical,omitempty" help:"covariate columns that are categories even if they hold numbers"`
	Log         Texts `json:"log,omitempty" help:"take the logarithm of this skewed covariate (repeatable)"`

	// Hidden names covariate columns that are left out of any table that has them.
	Hidden []string `json:"hidden,omitempty"`
}

// Or returns r with each unset setting taken from shared.
func (r Reading) Or(shared Reading) Reading {
	own, fallback := reflect.ValueOf(&r).Elem(), reflect.ValueOf(shared)
	for i := range own.NumField() {
		if own.Field(i).IsZero() {
			own.Field(i).Set(fallback.Field(i))
		}
	}
	return r
}

// Text is a string that a document may also give as a bare number.
type Text string

// Texts is a list of strings that a document may also give as numbers, or as one bare value.
type Texts []string

// YesNo is "yes", "no" or unset. A document may also give true or false.
type YesNo string

// The answers.
const (
	Yes YesNo = "yes"
	No  YesNo = "no"
)

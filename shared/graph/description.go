package graph

// Description says what was read and how: the input part of summary.json.
type Description struct {
	Vertices    int               `json:"vertices"`
	Columns     int               `json:"columns,omitempty"`
	Graphs      []GraphSummary    `json:"graphs"`
	Covariates  []TableSummary    `json:"covariates,omitempty"`
	Features    []FeaturesSummary `json:"features,omitempty"`
	Environment *TableSummary     `json:"environment,omitempty"`
	// Notes tell the user, once, what was dropped, merged, imputed or set aside.
	Notes []string `json:"notes,omitempty"`
}

// Origin says how a file was understood.
type Origin struct {
	File      string `json:"file,omitempty"`
	Format    string `json:"format"`
	Layout    string `json:"layout,omitempty"`
	Separator string `json:"separator,omitempty"`
	// Header says whether the first row named the columns, in the formats that leave it open.
	Header *bool `json:"header,omitempty"`
	Rows   int64 `json:"rows"`
	// Skipped counts titles, comments and repeated headers, and Outside the rows beyond the windows.
	Skipped int64 `json:"skipped_lines,omitempty"`
	Outside int64 `json:"rows_outside_windows,omitempty"`
	// Used gives the column behind each role, such as source or weight.
	Used map[string]string `json:"used,omitempty"`
}

// GraphSummary describes one [Graph].
type GraphSummary struct {
	Name     string `json:"name"`
	Edges    int64  `json:"edges"` // of a hypergraph: its hyperedges
	Directed bool   `json:"directed"`
	Weighted bool   `json:"weighted"`
	TwoMode  bool   `json:"two_mode,omitempty"`
	Cleaning
	Origin
	*Structure
}

// Cleaning counts the rows that did not become an edge of their own.
type Cleaning struct {
	Loops    int64 `json:"loops_dropped"`
	Zeros    int64 `json:"zeros_dropped"`
	Repeats  int64 `json:"repeats_merged"`
	BothWays int64 `json:"both_ways_merged"`
}

// FeaturesSummary describes one [Features].
type FeaturesSummary struct {
	Name     string `json:"name"`
	Features int    `json:"features"`
	Entries  int64  `json:"entries"`
	Origin
}

// TableSummary describes one table, with all its windows.
type TableSummary struct {
	Name    string          `json:"name"`
	Columns []ColumnSummary `json:"columns"`
	// SetAside names the columns that are labels or empty, and so not used.
	SetAside []string `json:"set_aside,omitempty"`
	Origin
}

// ColumnSummary describes a column of numbers or, if it has levels, of categories.
type ColumnSummary struct {
	Name    string `json:"name"`
	Levels  int    `json:"levels,omitempty"`
	Missing int    `json:"missing"` // vertices without a value, summed over the windows
	Log     bool   `json:"log,omitempty"`
}

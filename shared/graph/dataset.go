package graph

import "github.com/graphfuse/graphfuse/shared/raw"

// Dataset is everything that a job read, on one numbering of the vertices.
type Dataset struct {
	IDs      *IDs // the vertices: every id in any input
	Graphs   []Graph
	Tables   []Table
	Features []Features

	// Columns names the second mode, which all two-mode graphs share. It is nil without one.
	Columns *IDs
	// Windows names the time windows in order, and Environment has a row for each.
	Windows     []string
	Environment *Table
}

// HasAttributes reports whether there are covariates or features.
func (d *Dataset) HasAttributes() bool { return len(d.Tables)+len(d.Features) > 0 }

// Shape says what a graph's columns are.
type Shape int

// The shapes.
const (
	Undirected Shape = iota // vertices; Out and In are one symmetric matrix
	Directed                // vertices
	TwoMode                 // Dataset.Columns
	Hypergraph              // Dataset.Columns, each a hyperedge
)

// Graph is one network: a file, a layer, a weight column or a time window.
type Graph struct {
	Name    string // unique in the dataset
	Series  string // shared by the windows of one time series; empty otherwise
	Shape   Shape
	Out, In Matrix // the adjacency matrix, with a row per vertex, and its transpose
}

// Features is a sparse matrix of counts with a row per vertex.
type Features struct {
	Name                string
	Names               *IDs   // the features
	ByVertex, ByFeature Matrix // the matrix and its transpose
}

// Table holds covariates, with a row per vertex.
type Table struct {
	Name       string
	Series     string // shared by the windows of one table; empty otherwise
	Numbers    []Numbers
	Categories []Categories
}

// Numbers is a numeric column. NaN marks a missing value.
type Numbers struct {
	Name   string
	Values raw.Slice[float64]
	Log    bool // the embedding takes its logarithm
}

// Categories is a categorical column. A code indexes Levels, and −1 marks a missing value.
type Categories struct {
	Name   string
	Levels []string
	Codes  raw.Slice[int32]
}

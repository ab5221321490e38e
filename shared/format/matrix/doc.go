// Package matrix reads Matrix Market, NumPy and SciPy files as rows of edges.
// A square matrix is a graph on its rows, and any other has two modes.
package matrix

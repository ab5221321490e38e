// Package layout decides what a bare table holds: where its titles end,
// whether it has a header, and whether its rows are edges, a matrix, adjacency
// lists or hyperedges. It looks only at the first rows, then holds every later
// row to what it found. Whatever the layout, a network comes out as rows of edges.
package layout

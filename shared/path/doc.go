// Package path finds shortest paths in a sparse graph, where an edge's length
// is 1 / |weight|.
package path

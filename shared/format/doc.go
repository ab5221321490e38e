// Package format opens any input file as one kind of stream, a [rows.Table].
//
// A file is known by its content, not its name. Its readers say only what the
// file says; package layout decides what a bare table's rows mean, and package
// ingest applies the rules for ids, repeats, direction and weights.
package format

// Package analysis answers questions from an embedding: which links are
// likely, which groups there are, who is alike or central, whether the network
// predicts an attribute, differs from another or has changed, and which
// embedding serves a purpose best.
//
// [Run] is the entry point, and each question has its own files. An analysis
// gathers the n × d embedding on the calling machine. Replicates, trials and
// path searches go through package batch, and their results are combined in
// index order. Random choices follow the seed and the vertices' ids, not the
// order of the input's lines.
package analysis

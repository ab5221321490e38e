// Package ingest reads a job's inputs into a [graph.Dataset].
//
// Every format arrives as rows of text, so each rule is written once, here:
// which column plays which role, what an id, a repeat and a loop are, which
// window a time falls in, and which columns of a table are covariates.
// docs/inputs.md states the rules for users.
package ingest

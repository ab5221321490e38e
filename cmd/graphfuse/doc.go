// Graphfuse turns a network, and what else is known about it, into one vector
// per vertex, and answers questions from those vectors.
//
//	graphfuse embed friends.csv trade.csv --covariates people.csv --out result
//
// Each kind of job is a command, whose flags are the job's settings. The exit
// status is 0 when done, 2 for bad input or usage, and 1 for anything else.
package main

// Package sample draws random networks: degree-corrected block models, and
// random dot product graphs from given positions.
//
// Every pair is an independent trial, yet the time is in proportion to the
// edges drawn. Vertices are sorted by a weight that bounds their pairs'
// probabilities, and a row jumps from one candidate to the next by geometric
// steps (Miller and Hagberg's method). Rows are drawn in chunks with their own
// random streams, so a network depends on its seed and not on the threads.
package sample

// Package shard holds the blocks of a run, and the handlers of its tasks.
//
// A space is an ordered set of rows (vertices, features, hyperedges) cut into
// the run's blocks. A panel is eight numbers for each row of a space, a column
// is one, and a matrix is a sparse row for each. Every block keeps its own
// rows of them all.
//
// A [Host] holds a range of blocks: all of them behind [Direct], or a worker's
// share behind NATS. Both run the same handlers. Only a product reads other
// blocks' rows, and a step never writes the panel that its products read, so a
// step needs no order among blocks.
package shard

// Package edges makes graphs from other graphs, in memory: sums, subsets and
// pairs with edges exchanged.
package edges

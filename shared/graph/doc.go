// Package graph holds what a job read: numbered ids, sparse matrices and
// tables, together a [Dataset].
//
// A [Builder] turns edges in any order into sorted rows. It deals each edge
// into a band of 4096 rows, then sorts and merges one band at a time, in
// cache. A [Space] keeps the bands and the finished rows, in memory or on disk.
package graph

// Package remote runs a job's blocks and batches on workers, over NATS.
//
// A [Fleet] claims workers when a run or batch opens, and gives each back when
// the last one on it closes. It waits for workers only while it holds none.
// A run's blocks are dealt in ranges, in proportion to the workers' threads
// and within their memory. Partial results are added in block order, so the
// placement changes no bit of a result.
//
// Nothing here recovers from a lost worker: the call fails with
// job.Unavailable, and package queue starts the job again.
package remote

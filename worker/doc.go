// Package worker serves vertex blocks and batches over NATS.
//
// [Serve] joins a cluster. [StartPool] starts workers inside this process, on
// a NATS server of their own; its example runs a job on them.
//
// A worker does what one holder asks, within a session, and drops all of that
// state when the session ends. The mathematics is in package shard and in the
// functions of package batch: a worker only hosts them.
package worker

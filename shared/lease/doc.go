// Package lease lends workers to jobs: advertise, claim, renew, release.
//
// Everything is a key in one JetStream bucket whose entries expire, so whatever
// a lost process held is free again after one lease:
//
//	worker.ID  what a worker offers; the worker renews it
//	claim.ID   the session that holds the worker; its holder renews it
//	wait.RANK  a job that waits for workers; the lowest rank goes first
//
// A claim is taken, renewed and released by compare-and-swap. Nobody waits
// while holding a worker, so jobs cannot deadlock.
package lease

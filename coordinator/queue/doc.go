// Package queue is the job service: it takes jobs over NATS, runs them on
// leased workers, and sees each one to an end. [Serve] is a coordinator, and
// [Client] talks to any number of them.
//
// A job's record in a key-value bucket is the truth, and every change to it is
// a compare-and-swap. Its message in the work queue only wakes a coordinator,
// and is acknowledged once the record is final. Whoever gets the message takes
// the job, under a new epoch; the earlier owner's next swap then fails, and it
// stops. An attempt may commit its result only after a swap of its own.
//
// There is one way to recover. Any loss ends the attempt, and the next one
// reads the inputs again and resumes from the last checkpoint.
package queue

// Package coordinator runs a job from its inputs to its result. [Run] is the
// entry point for Go programs, on files or on graphs in memory.
//
// It holds no mathematics. It reads the inputs, hands them to the method or
// analysis that the job's kind names, and publishes the result. The packages
// under it do the same for a cluster.
package coordinator

// Package result holds what a job produces, and writes it as a folder.
//
// An embedding's matrices are [Rows], which may live on workers. The writers
// read them by ranges and format the ranges in parallel, so their memory is a
// few chunks a thread, and their bytes do not depend on the thread count.
package result

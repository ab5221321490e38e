// Package panel does algebra on tall matrices whose rows are spread over a
// run's blocks. A matrix is a list of panels, each of eight columns.
//
// A [Session] queues operations and sends them as one step when a result is
// needed or a product must wait for other blocks. After the first failure it
// does nothing and returns zeros, so callers check [Session.Err] once a round
// and not after each call. A session belongs to one goroutine.
package panel

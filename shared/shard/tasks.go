package shard

// Step is a list of tasks that every block runs in order.
type Step struct{}

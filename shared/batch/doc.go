// Package batch maps one function over many indices: bootstrap replicates,
// tuning trials and path searches. The items run on this machine's threads,
// or whole on workers when the context carries a [Remote].
//
// An item's result depends on the input and its index alone, so where and how
// often it runs changes nothing. Inputs and results travel as MessagePack.
package batch

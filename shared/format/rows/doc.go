// Package rows is the stream that every reader produces: a [Table] of text
// cells, delivered in batches that are parsed in parallel and used in order.
package rows

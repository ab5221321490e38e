// Package progress carries news of a running job to whoever started it.
package progress

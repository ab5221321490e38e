// Package machine says how much memory this process may use.
package machine

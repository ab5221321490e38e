// Package parallel runs loops on the threads that a job may use.
package parallel

// Package broker runs a NATS server inside this process.
package broker

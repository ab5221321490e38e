// Package wiretest gives tests NATS servers on loopback, and connections that
// lose, repeat, hold back or cut off messages.
package wiretest

// Package wire is what coordinators and workers agree on: subjects, the
// bounded MessagePack codec, JetStream settings, and calls of any size.
//
// Core NATS carries messages of up to 1 MiB, and may lose them. A [Link] sends
// every message again until it is answered, so each must be safe to repeat:
//
//	put   store one chunk of a large request
//	run   start the call unless it has started, and wait a little for its end
//	get   return one chunk of a large reply
//	read  return rows of a panel; this is no call, and leaves no state
//
// A call occupies a slot, and is numbered within it. The [Callee] keeps each
// slot's latest call with its reply, and ignores lower numbers. So a call
// runs at most once, however its messages are lost, repeated or delayed.
//
// NATS drops a receiver that falls 64 MiB behind, and has no back pressure of
// its own. A [Caller] therefore bounds the chunks in flight on its connection.
package wire

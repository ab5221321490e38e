package wire

import (
	"encoding/binary"
	"sync"

	"github.com/nats-io/nats.go"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/shard"
)

const (
	// ChunkBytes is the most data in one message.
	ChunkBytes = shard.MaxSpanBytes
	// inlineBytes is the most data that travels outside the window.
	inlineBytes = 32 << 10
)

type verb uint8

const (
	verbPut verb = iota + 1
	verbRun
	verbGet
	verbRead
)

// frame starts every message to a worker, little-endian. Data follows it.
type frame struct {
	Verb       verb
	Slot, Call uint64
	Size       int64 // of the whole request; for a read, of the reply
	Offset     int64
}

var frameBytes = binary.Size(frame{})

// A reply without headers is the data that was asked for.
const (
	headerError   = "Graphfuse-Error"   // a code; the data is the message
	headerPending = "Graphfuse-Pending" // the call is still running
	headerSize    = "Graphfuse-Size"    // the reply is this large, and must be fetched
)

// buffers holds room for one message each.
var buffers = sync.Pool{New: func() any { return new([ChunkBytes + 64]byte) }}

func borrow() *[ChunkBytes + 64]byte { return buffers.Get().(*[ChunkBytes + 64]byte) }

// Refuse answers a message from a [Link] with an error, which keeps its code.
func Refuse(request *nats.Msg, err error) {
	message := err.Error()
	respond(request, headerError, string(job.CodeOf(err)), []byte(message[:min(len(message), inlineBytes)]))
}

// respond ignores failures: the caller sends again when it hears nothing.
func respond(request *nats.Msg, header, value string, data []byte) {
	reply := &nats.Msg{Data: data}
	if header != "" {
		reply.Header = nats.Header{header: {value}}
	}
	_ = request.RespondMsg(reply)
}

package wire

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"

	"github.com/nats-io/nats.go"

	"github.com/graphfuse/graphfuse/shared/parallel"
)

// Link reaches one [Callee]. Its methods are safe to call from several
// goroutines, and fail with job.Unavailable once the callee has been silent for a lease.
type Link struct {
	caller  *Caller
	subject string

	mutex sync.Mutex
	idle  []frame // the free slots, each with its last call
}

// Link returns a link to the callee on a subject.
func (c *Caller) Link(subject string) *Link { return &Link{caller: c, subject: subject} }

// Call has the callee handle a request at most once, and waits for the reply
// however long that takes. Both may have any size.
func (l *Link) Call(ctx context.Context, request []byte) ([]byte, error) {
	call := l.takeSlot()
	defer l.freeSlot(call)
	call.Size = int64(len(request))
	if len(request) > inlineBytes {
		if err := l.put(ctx, call, request); err != nil {
			return nil, err
		}
		request = nil
	}
	reply, err := l.run(ctx, call, request)
	if err != nil {
		return nil, err
	}
	if size, err := strconv.Atoi(reply.Header.Get(headerSize)); err == nil && size > 0 {
		data := make([]byte, size)
		return data, l.get(ctx, call, data)
	}
	return reply.Data, nil
}

// Read fills into, of at most [ChunkBytes], with the answer to a small request
// that is safe to repeat.
func (l *Link) Read(ctx context.Context, request, into []byte) error {
	return l.fill(ctx, frame{Verb: verbRead, Size: int64(len(into))}, request, into)
}

func (l *Link) put(ctx context.Context, call frame, request []byte) error {
	return eachChunk(ctx, call, verbPut, request, func(head frame, chunk []byte) error {
		_, err := l.caller.askInWindow(ctx, l.subject, head, chunk)
		return err
	})
}

func (l *Link) run(ctx context.Context, call frame, inline []byte) (*nats.Msg, error) {
	call.Verb = verbRun
	for {
		reply, err := l.caller.ask(ctx, l.subject, call, inline)
		if err != nil || reply.Header.Get(headerPending) == "" {
			return reply, err
		}
		inline = nil
	}
}

func (l *Link) get(ctx context.Context, call frame, into []byte) error {
	return eachChunk(ctx, call, verbGet, into, func(head frame, chunk []byte) error {
		return l.fill(ctx, head, nil, chunk)
	})
}

func (l *Link) fill(ctx context.Context, head frame, request, into []byte) error {
	reply, err := l.caller.askInWindow(ctx, l.subject, head, request)
	if err != nil {
		return err
	}
	if len(reply.Data) != len(into) {
		return fmt.Errorf("wire: %s sent %d bytes, not %d", l.subject, len(reply.Data), len(into))
	}
	copy(into, reply.Data)
	return nil
}

func eachChunk(ctx context.Context, call frame, v verb, data []byte, send func(head frame, chunk []byte) error) error {
	return parallel.Ranges(parallel.WithThreads(ctx, Window), len(data), ChunkBytes, func(_, lo, hi int) error {
		head := call
		head.Verb, head.Offset = v, int64(lo)
		return send(head, data[lo:hi])
	})
}

// takeSlot prefers the slot freed last, whose cached reply the callee then drops.
func (l *Link) takeSlot() frame {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	slot := frame{Slot: rand.Uint64()}
	if last := len(l.idle) - 1; last >= 0 {
		slot, l.idle = l.idle[last], l.idle[:last]
	}
	slot.Call++
	return slot
}

func (l *Link) freeSlot(slot frame) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.idle = append(l.idle, slot)
}

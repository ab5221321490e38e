package wire

import (
	"context"
	"encoding/binary"
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/parallel"
)

// Handler does the work behind a [Callee]. A panic in it becomes an error.
type Handler interface {
	// Call answers [Link.Call]. Calls overlap as they do on the links.
	Call(ctx context.Context, request []byte) ([]byte, error)
	// Read answers [Link.Read]. It must be quick.
	Read(request, into []byte) error
}

// Callee answers the messages of links.
type Callee struct {
	handler Handler
	timing  Timing
	limit   int64

	ctx     context.Context // of the calls
	cancel  context.CancelCauseFunc
	running sync.WaitGroup

	mutex sync.Mutex
	slots map[uint64]*call
}

// call is the latest call in a slot.
type call struct {
	number  uint64
	request []byte        // nil once it has started
	done    chan struct{} // nil until it has started; guards reply and err
	reply   []byte
	err     error
}

var (
	errMalformed = errors.New("wire: malformed frame")
	errClosed    = job.Errorf(job.Unavailable, "a worker dropped the run, because it is stopping or its claim ended")
)

// NewCallee returns a callee that refuses requests of over limit bytes.
func NewCallee(handler Handler, timing Timing, limit int64) *Callee {
	ctx, cancel := context.WithCancelCause(context.Background())
	return &Callee{handler: handler, timing: timing, limit: limit, ctx: ctx, cancel: cancel, slots: map[uint64]*call{}}
}

// Close cancels the calls and waits for them. Later messages are refused.
func (c *Callee) Close() {
	c.mutex.Lock()
	c.cancel(errClosed)
	c.slots = nil
	c.mutex.Unlock()
	c.running.Wait()
}

// Handle answers one message, without waiting for a call to end.
func (c *Callee) Handle(message *nats.Msg) {
	if err := c.handle(message); err != nil {
		Refuse(message, err)
	}
}

func (c *Callee) handle(message *nats.Msg) error {
	var head frame
	if _, err := binary.Decode(message.Data, binary.LittleEndian, &head); err != nil || head.Size < 0 || head.Offset < 0 {
		return errMalformed
	}
	if head.Size > c.limit {
		return job.Errorf(job.InsufficientMemory, "a request of %d bytes exceeds a worker's %d: give workers more memory", head.Size, c.limit)
	}
	data := message.Data[frameBytes:]
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.slots == nil {
		return errClosed
	}
	if head.Verb == verbRead {
		return c.read(message, head, data)
	}
	current := c.slots[head.Slot]
	if current == nil || current.number < head.Call {
		current = &call{number: head.Call, request: make([]byte, head.Size)}
		c.slots[head.Slot] = current
	}
	if current.number > head.Call {
		return nil // a late copy, which nobody awaits
	}
	return c.advance(current, message, head, data)
}

func (c *Callee) advance(current *call, message *nats.Msg, head frame, data []byte) error {
	if current.done == nil {
		if head.Offset > int64(len(current.request)-len(data)) {
			return errMalformed
		}
		copy(current.request[head.Offset:], data)
	}
	switch head.Verb {
	case verbPut:
		respond(message, "", "", nil)
	case verbRun:
		if current.done == nil {
			c.start(current)
		}
		c.running.Go(func() { current.await(message, c.timing.Beat()/2) })
	case verbGet:
		return current.sendChunk(message, head.Offset)
	default:
		return errMalformed
	}
	return nil
}

func (c *Callee) start(current *call) {
	request := current.request
	current.request, current.done = nil, make(chan struct{})
	c.running.Go(func() {
		defer close(current.done)
		current.err = c.guarded(func() (err error) {
			current.reply, err = c.handler.Call(c.ctx, request)
			return err
		})
	})
}

func (c *Callee) read(message *nats.Msg, head frame, request []byte) error {
	if head.Size > ChunkBytes {
		return errMalformed
	}
	buffer := borrow()
	defer buffers.Put(buffer)
	into := buffer[:head.Size]
	if err := c.guarded(func() error { return c.handler.Read(request, into) }); err != nil {
		return err
	}
	respond(message, "", "", into)
	return nil
}

// guarded turns a panic into an error, and any failure after Close into errClosed.
func (c *Callee) guarded(work func() error) error {
	err := parallel.For(c.ctx, 1, func(_, _ int) error { return work() })
	if c.ctx.Err() != nil {
		return errClosed
	}
	return err
}

// await answers with the call's outcome, or after a while with a sign of life.
func (c *call) await(message *nats.Msg, patience time.Duration) {
	select {
	case <-time.After(patience):
		respond(message, headerPending, "true", nil)
	case <-c.done:
		switch {
		case c.err != nil:
			Refuse(message, c.err)
		case len(c.reply) > inlineBytes:
			respond(message, headerSize, strconv.Itoa(len(c.reply)), nil)
		default:
			respond(message, "", "", c.reply)
		}
	}
}

func (c *call) sendChunk(message *nats.Msg, offset int64) error {
	select {
	case <-c.done:
	default:
		return errMalformed
	}
	if offset > int64(len(c.reply)) {
		return errMalformed
	}
	rest := c.reply[offset:]
	respond(message, "", "", rest[:min(len(rest), ChunkBytes)])
	return nil
}

package wire

import (
	"context"
	"encoding/binary"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/graphfuse/graphfuse/shared/job"
)

// Window is how many chunks one connection has in flight.
const Window = 8

// Caller sends the messages of its links on one connection, and takes their replies.
type Caller struct {
	conn    *nats.Conn
	timing  Timing
	inbox   string
	window  chan struct{}
	waiting sync.Map // reply subject → chan *nats.Msg
	asked   atomic.Uint64
	resent  atomic.Int64
}

// NewCaller returns a caller that lasts as long as conn.
func NewCaller(conn *nats.Conn, timing Timing) (*Caller, error) {
	c := &Caller{conn: conn, timing: timing, inbox: conn.NewInbox() + ".", window: make(chan struct{}, Window)}
	_, err := conn.Subscribe(c.inbox+"*", func(reply *nats.Msg) {
		if waiter, ok := c.waiting.LoadAndDelete(reply.Subject); ok {
			waiter.(chan *nats.Msg) <- reply
		}
	})
	return c, err
}

// Resent counts the messages that were sent again for want of an answer.
func (c *Caller) Resent() int64 { return c.resent.Load() }

// Timing returns the caller's timing.
func (c *Caller) Timing() Timing { return c.timing }

// ask sends a message until it is answered. It sends again after 1, 2, 4 and 8
// beats, so that a slow link is not swamped, and takes the answer to any copy.
// It counts beats and not time, so a pause of this process blames nobody.
func (c *Caller) ask(ctx context.Context, subject string, head frame, data []byte) (*nats.Msg, error) {
	inbox, answer := c.inbox+strconv.FormatUint(c.asked.Add(1), 36), make(chan *nats.Msg, 1)
	c.waiting.Store(inbox, answer)
	defer c.waiting.Delete(inbox)
	ticker := time.NewTicker(c.timing.Beat())
	defer ticker.Stop()
	for beat := 0; beat < beatsPerLease && !c.conn.IsClosed(); beat++ {
		if beat&(beat-1) == 0 {
			c.resent.Add(int64(min(beat, 1)))
			c.publish(subject, inbox, head, data)
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case reply := <-answer:
			return reply, failureOf(subject, reply)
		case <-ticker.C:
		}
	}
	return nil, lost(subject, "stopped answering")
}

// askInWindow is ask for a message or a reply that can be a whole chunk.
func (c *Caller) askInWindow(ctx context.Context, subject string, head frame, data []byte) (*nats.Msg, error) {
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case c.window <- struct{}{}:
	}
	defer func() { <-c.window }()
	return c.ask(ctx, subject, head, data)
}

// publish ignores failures, which look like any other lost message.
func (c *Caller) publish(subject, inbox string, head frame, data []byte) {
	buffer := borrow()
	defer buffers.Put(buffer)
	message, _ := binary.Append(buffer[:0], binary.LittleEndian, head)
	_ = c.conn.PublishRequest(subject, inbox, append(message, data...))
}

func failureOf(subject string, reply *nats.Msg) error {
	if reply.Header.Get("Status") == "503" { // the server knows no subscriber
		return lost(subject, "is gone")
	}
	if code := reply.Header.Get(headerError); code != "" {
		return &job.Error{Code: job.Code(code), Message: string(reply.Data)}
	}
	return nil
}

func lost(subject, how string) error {
	worker, _ := SplitWorkSubject(subject)
	return job.Errorf(job.Unavailable, "worker %s %s", worker, how)
}

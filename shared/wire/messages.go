package wire

import (
	"context"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/graphfuse/graphfuse/shared/shard"
)

// Request is a call to a worker. It concerns one run or batch, and sets one
// of the fields that follow Target.
type Request struct {
	Target uint64

	OpenRun   *OpenRun    `msgpack:",omitempty"`
	Load      *shard.Load `msgpack:",omitempty"`
	Step      *shard.Step `msgpack:",omitempty"`
	OpenBatch *OpenBatch  `msgpack:",omitempty"`
	Items     *Range      `msgpack:",omitempty"`
	Close     bool        `msgpack:",omitempty"`
}

// Reply answers a [Request].
type Reply struct {
	Partials []shard.Partial `msgpack:",omitempty"` // of a step
	Pulled   int64           `msgpack:",omitempty"` // bytes that the step took from peers
	Outputs  [][]byte        `msgpack:",omitempty"` // of a range of items
}

// Range is the numbers First to End−1.
type Range struct{ First, End int }

// OpenRun gives a worker its blocks.
type OpenRun struct {
	Plan    shard.Plan
	Hosts   Placement
	Self    int // the worker's index in Hosts
	Threads int // zero: all of the worker's
}

// OpenBatch gives a worker the input that a batch's items share.
type OpenBatch struct {
	Name    string
	Input   []byte
	Threads int // zero: all of the worker's
}

// Read asks for rows of a panel.
type Read struct {
	Run uint64
	// Steps counts the steps that the reader has seen start. A worker that has
	// started more refuses, since the panel may be changing: the message is a late copy.
	Steps int64
	Span  shard.Span
}

// Placement lists a run's workers, in the order of their blocks.
type Placement []Host

// Host is a worker and the blocks that it holds.
type Host struct {
	Subject string
	Blocks  Range
}

// Of returns the index of the host that holds a block.
func (p Placement) Of(block int) int {
	host := 0
	for host < len(p)-1 && block >= p[host].Blocks.End {
		host++
	}
	return host
}

// ReadSpan fills into with a span's rows.
func (l *Link) ReadSpan(ctx context.Context, read Read, into []byte) error {
	request, err := msgpack.Marshal(&read)
	if err != nil {
		return err
	}
	return l.Read(ctx, request, into)
}

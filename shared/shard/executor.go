package shard

import (
	"context"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/raw"
)

// Fleet finds room for runs: on this machine, or on workers.
type Fleet interface {
	// Open starts a run, or fails with [job.InsufficientMemory].
	Open(ctx context.Context, plan Plan) (Executor, error)
}

// Plan is what a run needs.
type Plan struct {
	Blocks int
	Double bool // float64 arithmetic, not float32
	// Bytes is the estimated memory of all the blocks together. A host that
	// holds only some needs its part of that, and MirrorBytes more.
	Bytes, MirrorBytes int64
}

// Executor runs tasks on the blocks of one run. Calls of Run never overlap
// with any other call; calls of Load and Read may overlap with each other.
type Executor interface {
	// Run runs a step on every block, and returns the [Sum] of their results.
	Run(ctx context.Context, step *Step) ([]float64, error)
	// Load gives data to one block.
	Load(ctx context.Context, load *Load) error
	// Read fills into with the requested rows.
	Read(ctx context.Context, span Span, into []byte) error
	// Close frees the run's memory.
	Close()
}

// Peers gives a host the rows of blocks that it does not hold.
type Peers interface {
	// Pull does what [Host.Read] does on each span's host, writing spans[i] into into[i].
	Pull(ctx context.Context, spans []Span, into [][]byte) error
}

// ID names a space, panel, column or matrix within a run. Zero names nothing.
type ID int32

// MaxSpanBytes bounds a [Span], so that one fits in a message.
const MaxSpanBytes = 512 << 10

// Span is rows Lo to Hi−1 of a panel, counted from the start of its space.
// They all lie in Block. They are read as raw numbers of the run's precision.
type Span struct {
	Panel  ID
	Block  int
	Lo, Hi int
}

// Load is one block's part of a matrix, column or panel. It can be large.
type Load struct {
	Block  int
	Target ID
	Matrix *graph.CSR         `msgpack:",omitempty"`
	Values raw.Slice[float64] `msgpack:",omitempty"`
	Keys   raw.Slice[uint64]  `msgpack:",omitempty"`
}

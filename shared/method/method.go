package method

import (
	"context"
	"io"

	"github.com/graphfuse/graphfuse/shared/shard"
	"github.com/graphfuse/graphfuse/shared/store"
)

// Env is where an embedding runs. Its zero value is this machine.
type Env struct {
	Fleet  shard.Fleet  // nil: direct calls
	Blocks int          // zero: by the input's size
	Source store.Source // opens a job's reference and vectors file
	// Checkpoints, if set, lets a long solve resume after its run is lost.
	Checkpoints Checkpoints
}

// Checkpoints keeps blobs from one attempt at a job to the next.
type Checkpoints interface {
	// Save stores a blob under a name of letters, digits and hyphens. The blob
	// replaces an earlier one only once write has returned nil.
	Save(ctx context.Context, name string, write func(io.Writer) error) error
	// Open returns the last blob saved under a name, or nil if there is none.
	Open(ctx context.Context, name string) (io.ReadCloser, error)
}

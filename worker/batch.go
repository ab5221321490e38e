package worker

import (
	"context"

	_ "github.com/graphfuse/graphfuse/shared/analysis" // defines batch functions
	"github.com/graphfuse/graphfuse/shared/batch"
	_ "github.com/graphfuse/graphfuse/shared/method" // defines batch functions
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/wire"
)

// items runs ranges of one batch.
type items struct{ item batch.Item }

func newBatch(open *wire.OpenBatch) (items, error) {
	item, err := batch.Open(open.Name, open.Input)
	return items{item}, err
}

func (b items) do(ctx context.Context, request *wire.Request) (wire.Reply, error) {
	outputs := make([][]byte, request.Items.End-request.Items.First)
	inner := parallel.WithThreads(ctx, max(1, parallel.Threads(ctx)/len(outputs)))
	err := parallel.For(ctx, len(outputs), func(_, i int) (err error) {
		outputs[i], err = b.item(inner, request.Items.First+i)
		return err
	})
	return wire.Reply{Outputs: outputs}, err
}

func (items) close() {}

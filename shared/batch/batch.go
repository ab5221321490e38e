package batch

import (
	"context"
	"fmt"
	"sync"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/graphfuse/graphfuse/shared/parallel"
)

// Remote runs the items of a batch elsewhere.
type Remote interface {
	// Map runs items 0 to count−1 of the named function and calls each exactly
	// once for every result, one call at a time, in any order. It stops at the
	// first error, of an item or of each.
	Map(ctx context.Context, name string, input []byte, count int, each func(index int, output []byte) error) error
}

type remoteKey struct{}

// With sends the batches under ctx to remote. Nil keeps them on this machine.
func With(ctx context.Context, remote Remote) context.Context {
	return context.WithValue(ctx, remoteKey{}, remote)
}

// Item computes one encoded result. It may be called from several goroutines.
type Item func(ctx context.Context, index int) ([]byte, error)

var functions = map[string]func(input []byte) (Item, error){}

// Open decodes a batch's input, for a worker to run its items.
func Open(name string, input []byte) (Item, error) {
	open, ok := functions[name]
	if !ok {
		return nil, fmt.Errorf("batch: no function %q: run the same version everywhere", name)
	}
	return open(input)
}

// Func is a function that workers know by name.
type Func[In, Out any] struct {
	name string
	run  func(ctx context.Context, input *In, index int) (Out, error)
}

// Define names a function. Call it when a package is initialised. Items share
// their input, so run must not change it.
func Define[In, Out any](name string, run func(ctx context.Context, input *In, index int) (Out, error)) Func[In, Out] {
	functions[name] = func(encoded []byte) (Item, error) {
		input := new(In)
		return func(ctx context.Context, index int) ([]byte, error) {
			output, err := run(ctx, input, index)
			if err != nil {
				return nil, err
			}
			return msgpack.Marshal(output)
		}, msgpack.Unmarshal(encoded, input)
	}
	return Func[In, Out]{name, run}
}

// Map runs items 0 to count−1, and calls each for every result, one call at a
// time, in any order.
func (f Func[In, Out]) Map(ctx context.Context, input *In, count int, each func(index int, output Out) error) error {
	if remote, _ := ctx.Value(remoteKey{}).(Remote); remote != nil {
		return f.mapOn(ctx, remote, input, count, each)
	}
	var turn sync.Mutex
	inner := parallel.WithThreads(ctx, max(1, parallel.Threads(ctx)/max(1, count)))
	return parallel.For(ctx, count, func(_, index int) error {
		output, err := f.run(inner, input, index)
		if err != nil {
			return err
		}
		turn.Lock()
		defer turn.Unlock()
		return each(index, output)
	})
}

func (f Func[In, Out]) mapOn(ctx context.Context, remote Remote, input *In, count int, each func(int, Out) error) error {
	encoded, err := msgpack.Marshal(input)
	if err != nil {
		return err
	}
	return remote.Map(ctx, f.name, encoded, count, func(index int, encoded []byte) error {
		var output Out
		if err := msgpack.Unmarshal(encoded, &output); err != nil {
			return err
		}
		return each(index, output)
	})
}

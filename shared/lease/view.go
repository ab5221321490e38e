package lease

import (
	"context"
	"strings"
	"sync"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/wire"
)

// readers is how many keys are read at once.
const readers = 16

// view is the board as it was read.
type view struct {
	fleet   []Worker
	taken   map[string]bool
	foreign int    // workers of another version
	first   string // the rank of the oldest waiting job, if any
}

// look reads the board from its leader. A watch would be one request, but it
// needs a new consumer, which a NATS cluster may place on a server that is lost.
func (b *Board) look(ctx context.Context) (*view, error) {
	keys, err := b.keys(ctx)
	if err != nil {
		return nil, err
	}
	v := &view{taken: map[string]bool{}}
	var turn sync.Mutex
	return v, parallel.For(parallel.WithThreads(ctx, readers), len(keys), func(_, i int) (err error) {
		var seen advert
		var revision uint64
		if !strings.HasPrefix(keys[i], waitPrefix) {
			if revision, err = b.get(ctx, keys[i], &seen); revision == 0 {
				return err
			}
		}
		turn.Lock()
		defer turn.Unlock()
		v.note(keys[i], seen, b.node.Version)
		return nil
	})
}

func (v *view) note(key string, seen advert, version string) {
	switch {
	case strings.HasPrefix(key, waitPrefix):
		if v.first == "" || key < v.first {
			v.first = key
		}
	case strings.HasPrefix(key, claimPrefix):
		v.taken[strings.TrimPrefix(key, claimPrefix)] = true
	case seen.Version != version:
		v.foreign++
	case !seen.Draining:
		v.fleet = append(v.fleet, seen.Worker)
	}
}

// keys includes those that were deleted less than a lease ago.
func (b *Board) keys(ctx context.Context) (keys []string, err error) {
	ctx, cancel := b.node.Request(ctx)
	defer cancel()
	stream, err := b.node.StreamOf(ctx, b.bucket)
	if err != nil {
		return nil, err
	}
	prefix := wire.KeySubject(b.bucket, "")
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(prefix+">"))
	if err != nil {
		return nil, err
	}
	for subject := range info.State.Subjects {
		keys = append(keys, strings.TrimPrefix(subject, prefix))
	}
	return keys, nil
}

// Count returns how many workers could be lent.
func (b *Board) Count(ctx context.Context) (int, error) {
	v, err := b.look(ctx)
	if err != nil {
		return 0, err
	}
	return len(v.fleet), nil
}

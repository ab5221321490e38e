package remote

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/wire"
)

// A worker's ranges double while they stay within these.
const (
	rangeTime  = 100 * time.Millisecond
	rangeBytes = 4 << 20
)

// mostBatchWorkers bounds the work of placing a batch of many items.
const mostBatchWorkers = 1024

// dealer hands out a batch's items, and passes on their results.
type dealer struct {
	fleet          *Fleet
	id             uint64
	count, workers int
	each           func(index int, output []byte) error

	mutex  sync.Mutex
	next   int
	failed error
}

// Map implements batch.Remote.
func (f *Fleet) Map(ctx context.Context, name string, input []byte, count int, each func(index int, output []byte) error) error {
	if count == 0 {
		return nil
	}
	seats, err := f.seat(ctx, load{pieces: min(count, mostBatchWorkers)})
	if err != nil {
		return err
	}
	d := &dealer{fleet: f, id: rand.Uint64(), count: count, workers: len(seats), each: each}
	defer f.leave(d.id, seats)
	open := &wire.OpenBatch{Name: name, Input: input, Threads: f.Threads}
	if _, err := f.broadcast(ctx, seats, &wire.Request{Target: d.id, OpenBatch: open}); err != nil {
		return err
	}
	return onEach(ctx, seats, func(ctx context.Context, _ int, s seat) error {
		return parallel.For(ctx, 1, func(_, _ int) error { return d.feed(ctx, s) }) // a panic in each becomes an error
	})
}

// feed keeps one worker busy until no item is left.
func (d *dealer) feed(ctx context.Context, s seat) error {
	for size := s.Threads; ; {
		items := d.take(size, s.Threads)
		if items.First == items.End {
			return nil
		}
		start := time.Now()
		d.fleet.rounds.Add(1)
		reply, err := d.fleet.send(ctx, s, &wire.Request{Target: d.id, Items: &items})
		if err != nil {
			return err
		}
		bytes, err := d.deliver(items, reply.Outputs)
		if err != nil {
			return err
		}
		if time.Since(start) < rangeTime && bytes < rangeBytes {
			size = min(2*size, d.count)
		}
	}
}

// take returns up to size items. Ranges shrink near the end, so that the workers finish together.
func (d *dealer) take(size, threads int) wire.Range {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	first, left := d.next, d.count-d.next
	fair := (left + d.workers - 1) / d.workers
	d.next += min(size, fair, max(threads, fair/2))
	return wire.Range{First: first, End: d.next}
}

func (d *dealer) deliver(items wire.Range, outputs [][]byte) (bytes int, err error) {
	if len(outputs) != items.End-items.First {
		return 0, fmt.Errorf("remote: %d results for %d items", len(outputs), items.End-items.First)
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for i := 0; i < len(outputs) && d.failed == nil; i++ {
		bytes += len(outputs[i])
		d.failed = d.each(items.First+i, outputs[i])
	}
	return bytes, d.failed
}

package remote

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vmihailenco/msgpack/v5"
	"golang.org/x/sync/errgroup"

	"github.com/graphfuse/graphfuse/coordinator"
	"github.com/graphfuse/graphfuse/shared/batch"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/lease"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/shared/wire"
)

// Fleet is a shard.Fleet and a batch.Remote. Set its fields before its first use.
type Fleet struct {
	// Workers is the most workers to hold at once, and Threads the most to use
	// on each. Zero is no limit.
	Workers, Threads int
	// Whole claims every worker at the start and keeps them until Close. It
	// is for a job that failed with [lease.ErrBusy] because it grew as it ran.
	Whole bool

	lender               lease.Lender
	rounds, moved, panel atomic.Int64

	mutex  sync.Mutex
	held   map[string]*member
	used   map[string]bool
	blocks int
}

// member is a claimed worker.
type member struct {
	lease.Claim
	link  *wire.Link
	users int   // open runs and batches
	taken int64 // their memory
}

// seat is the part of a run or batch that one worker has.
type seat struct {
	*member
	share
}

// New returns a fleet of the lender's workers.
func New(lender lease.Lender) *Fleet {
	return &Fleet{lender: lender, held: map[string]*member{}, used: map[string]bool{}}
}

// Run is [coordinator.Run] with the job's blocks and batches on the fleet, and the traffic in its summary.
func (f *Fleet) Run(ctx context.Context, j job.Job, options ...coordinator.Option) (*result.Result, error) {
	own := []coordinator.Option{coordinator.WithFleet(f), coordinator.WithSummary(func(s *result.Summary) { s.Traffic = f.Traffic() })}
	return coordinator.Run(batch.With(ctx, f), j, append(own, options...)...)
}

// Traffic describes all that the fleet has done.
func (f *Fleet) Traffic() *result.Traffic {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	panel := f.panel.Load()
	return &result.Traffic{Workers: len(f.used), Blocks: f.blocks, Rounds: f.rounds.Load(), BytesMoved: f.moved.Load() + panel, PanelBytes: panel}
}

// Close gives back the workers that are still held.
func (f *Fleet) Close() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, m := range f.held {
		f.release(m)
	}
}

// seat places a load on the workers that are held, and on free ones.
func (f *Fleet) seat(ctx context.Context, load load) ([]seat, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	var shares []share
	fresh := len(f.held) == 0
	claims, err := f.lender.Claim(ctx, lease.Demand{
		Bytes: load.bytes, Wait: fresh, Whole: fresh && f.Whole,
		Choose: func(offered []lease.Worker) ([]lease.Worker, bool) {
			held, others := f.candidates(offered)
			shares = load.place(append(held, others...))
			if !f.Whole {
				others = slices.DeleteFunc(others, func(w lease.Worker) bool {
					return !slices.ContainsFunc(shares, func(s share) bool { return s.worker == w.ID })
				})
			}
			return others, shares != nil
		},
	})
	if err != nil {
		return nil, err
	}
	for _, claim := range claims {
		f.held[claim.ID] = &member{Claim: claim, link: f.lender.Caller().Link(claim.Subject)}
	}
	seats := make([]seat, len(shares))
	for i, s := range shares {
		m := f.held[s.worker]
		m.users, m.taken, f.used[m.ID], seats[i] = m.users+1, m.taken+s.bytes, true, seat{m, s}
	}
	return seats, nil
}

// candidates returns the held workers with the memory that they have left,
// and the largest of the others that the limit leaves room for.
func (f *Fleet) candidates(offered []lease.Worker) (held, others []lease.Worker) {
	for _, m := range f.held {
		held = append(held, lease.Worker{ID: m.ID, Memory: m.Memory - m.taken, Threads: m.Threads})
	}
	others = slices.DeleteFunc(slices.Clone(offered), func(w lease.Worker) bool { return f.held[w.ID] != nil })
	slices.SortFunc(others, largestFirst)
	return held, others[:min(len(others), cmp.Or(f.Workers, math.MaxInt)-len(held))]
}

// leave closes a run or batch. It does not wait long for a worker that is
// lost, since that drops its state anyway when the claim ends.
func (f *Fleet) leave(target uint64, seats []seat) {
	ctx, cancel := f.lender.Caller().Timing().Request(context.Background())
	defer cancel()
	_ = onEach(ctx, seats, func(ctx context.Context, _ int, s seat) error {
		_, _ = f.send(ctx, s, &wire.Request{Target: target, Close: true})
		return nil
	})
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, s := range seats {
		s.users, s.taken = s.users-1, s.taken-s.bytes
		if s.users == 0 && !f.Whole {
			f.release(s.member)
		}
	}
}

func (f *Fleet) release(m *member) {
	if f.held[m.ID] == m {
		delete(f.held, m.ID)
		m.Release()
	}
}

// broadcast encodes a request once, and returns every seat's reply.
func (f *Fleet) broadcast(ctx context.Context, seats []seat, request *wire.Request) ([]wire.Reply, error) {
	encoded, err := msgpack.Marshal(request)
	if err != nil {
		return nil, err
	}
	replies := make([]wire.Reply, len(seats))
	return replies, onEach(ctx, seats, func(ctx context.Context, i int, s seat) (err error) {
		replies[i], err = f.call(ctx, s, encoded)
		return err
	})
}

func (f *Fleet) send(ctx context.Context, s seat, request *wire.Request) (wire.Reply, error) {
	encoded, err := msgpack.Marshal(request)
	if err != nil {
		return wire.Reply{}, err
	}
	return f.call(ctx, s, encoded)
}

func (f *Fleet) call(ctx context.Context, s seat, request []byte) (reply wire.Reply, err error) {
	encoded, err := s.link.Call(ctx, request)
	if err != nil {
		return reply, err
	}
	err = wire.Unmarshal(encoded, &reply)
	f.moved.Add(int64(len(request) + len(encoded)))
	f.panel.Add(reply.Pulled)
	return reply, err
}

// onEach runs body for all seats at once. The first failure stops the rest.
func onEach(ctx context.Context, seats []seat, body func(ctx context.Context, i int, s seat) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for i, s := range seats {
		group.Go(func() error { return body(ctx, i, s) })
	}
	return group.Wait()
}

package worker

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/vmihailenco/msgpack/v5"
	"go.uber.org/zap"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/lease"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/wire"
)

// station is what a worker's sessions share.
type station struct {
	offer   lease.Worker
	caller  *wire.Caller // reaches peers
	log     *zap.Logger
	metrics *metrics
}

// session holds the runs and batches of one claim.
type session struct {
	*station
	callee *wire.Callee
	log    *zap.Logger

	mutex   sync.Mutex
	targets map[uint64]*target
}

// work is a run or a batch.
type work interface {
	do(ctx context.Context, request *wire.Request) (wire.Reply, error)
	close()
}

// target keeps work from being closed while it is in use.
type target struct {
	work
	threads int
	ctx     context.Context // ends when closing starts
	cancel  context.CancelCauseFunc
	users   sync.WaitGroup
}

var errNotOpen = job.Errorf(job.Unavailable, "a worker no longer holds the run")

func (s *station) newSession(log *zap.Logger) *session {
	next := &session{station: s, log: log, targets: map[uint64]*target{}}
	next.callee = wire.NewCallee(next, s.caller.Timing(), s.offer.Memory)
	return next
}

// end stops the session's work and frees its memory.
func (s *session) end() {
	s.callee.Close()
	s.mutex.Lock()
	ids := slices.Collect(maps.Keys(s.targets))
	s.mutex.Unlock()
	for _, id := range ids {
		s.close(id)
	}
}

func (s *session) busy() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return len(s.targets) > 0
}

// Call implements [wire.Handler].
func (s *session) Call(ctx context.Context, encoded []byte) ([]byte, error) {
	s.metrics.received.Add(float64(len(encoded)))
	var request wire.Request
	if err := wire.Unmarshal(encoded, &request); err != nil {
		return nil, err
	}
	reply, err := s.dispatch(ctx, &request)
	if err != nil {
		s.log.Warn("task failed", zap.Error(err))
		return nil, err
	}
	s.metrics.tasks.Inc()
	s.metrics.pulled.Add(float64(reply.Pulled))
	return msgpack.Marshal(&reply)
}

func (s *session) dispatch(ctx context.Context, request *wire.Request) (reply wire.Reply, err error) {
	switch {
	case request.OpenRun != nil:
		blocks := request.OpenRun.Hosts[request.OpenRun.Self].Blocks
		s.log.Info("run opened", zap.Int("first_block", blocks.First), zap.Int("last_block", blocks.End-1))
		s.open(ctx, request.Target, newRun(request.Target, request.OpenRun, s.caller), request.OpenRun.Threads)
	case request.OpenBatch != nil:
		items, err := newBatch(request.OpenBatch)
		if err != nil {
			return reply, err
		}
		s.log.Info("batch opened", zap.String("function", request.OpenBatch.Name))
		s.open(ctx, request.Target, items, request.OpenBatch.Threads)
	case request.Close:
		s.close(request.Target)
	default:
		err = s.use(request.Target, func(t *target) error {
			reply, err = t.do(parallel.WithThreads(t.ctx, t.threads), request)
			return err
		})
	}
	return reply, err
}

// Read implements [wire.Handler].
func (s *session) Read(encoded, into []byte) error {
	var read wire.Read
	if err := wire.Unmarshal(encoded, &read); err != nil {
		return err
	}
	s.metrics.served.Add(float64(len(into)))
	return s.use(read.Run, func(t *target) error {
		if r, ok := t.work.(*run); ok {
			return r.read(read, into)
		}
		return errors.New("worker: a batch has no panels")
	})
}

func (s *session) open(ctx context.Context, id uint64, w work, threads int) {
	t := &target{work: w, threads: min(s.offer.Threads, cmp.Or(threads, s.offer.Threads))}
	t.ctx, t.cancel = context.WithCancelCause(ctx)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.targets[id] = t
}

func (s *session) use(id uint64, body func(*target) error) error {
	s.mutex.Lock()
	t := s.targets[id]
	if t == nil {
		s.mutex.Unlock()
		return errNotOpen
	}
	t.users.Add(1)
	s.mutex.Unlock()
	defer t.users.Done()
	return body(t)
}

func (s *session) close(id uint64) {
	s.mutex.Lock()
	t := s.targets[id]
	delete(s.targets, id)
	s.mutex.Unlock()
	if t != nil {
		t.cancel(errNotOpen)
		t.users.Wait()
		t.close()
	}
}

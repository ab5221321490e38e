package queue

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/lease"
	"github.com/graphfuse/graphfuse/shared/store"
	"github.com/graphfuse/graphfuse/shared/wire"
)

// The defaults of [Config].
const (
	DefaultJobs     = 4
	DefaultPatience = 5 * time.Minute
	DefaultRetain   = 7 * 24 * time.Hour
)

// requestHandlers is how many requests a coordinator answers at once.
const requestHandlers = 16

// Config describes a coordinator.
type Config struct {
	// Stores are the places that jobs may use, besides the object store.
	Stores store.Router
	// SpillDir holds the edges of running jobs.
	SpillDir string
	// Jobs is how many jobs run at once.
	Jobs int
	// Patience is how long a job waits for a fleet that is too small to grow.
	Patience time.Duration
	// Retain is how long a finished job is remembered.
	Retain time.Duration
	// Drain is how long running jobs may go on once the coordinator is told to stop.
	Drain time.Duration
	// Ready, if set, is called once requests are answered.
	Ready func()
}

// service is one coordinator.
type service struct {
	*records
	config  Config
	board   *lease.Board
	objects *store.Objects
	stores  store.Router
	metrics *metrics
}

var errDrained = job.Errorf(job.Unavailable, "the coordinator was told to stop")

// Serve coordinates until ctx ends, and then drains.
func Serve(ctx context.Context, node *wire.Node, config Config) error {
	s, err := newService(ctx, node, config)
	if err != nil {
		return err
	}
	stopAnswering, err := s.listen()
	if err != nil {
		return err
	}
	defer stopAnswering()
	s.Log.Info("coordinator ready", zap.Int("jobs", s.config.Jobs))
	if config.Ready != nil {
		config.Ready()
	}
	work, abandon := context.WithCancelCause(context.WithoutCancel(ctx))
	defer abandon(nil)
	var running sync.WaitGroup
	for range s.config.Jobs {
		running.Go(func() { s.takeJobs(ctx, work) })
	}
	running.Go(func() { s.keepSweeping(ctx) })
	<-ctx.Done()
	s.Log.Info("draining")
	defer time.AfterFunc(config.Drain, func() { abandon(errDrained) }).Stop()
	running.Wait()
	return nil
}

func newService(ctx context.Context, node *wire.Node, config Config) (s *service, err error) {
	config.Jobs, config.Patience, config.Retain = cmp.Or(config.Jobs, DefaultJobs), cmp.Or(config.Patience, DefaultPatience), cmp.Or(config.Retain, DefaultRetain)
	s = &service{config: config}
	err = node.Declare(ctx, func(ctx context.Context) (err error) {
		s.records, err = openRecords(ctx, node)
		return err
	})
	if err != nil {
		return nil, err
	}
	if s.board, err = lease.Open(ctx, node); err != nil {
		return nil, err
	}
	bulk, err := jetstream.New(node.Bulk)
	s.objects, s.metrics = store.NewObjects(bulk, node.Retry), newMetrics(s.records)
	s.stores = store.Router{"nats": s.objects}
	maps.Copy(s.stores, config.Stores)
	return s, err
}

// listen answers requests until stop is called.
func (s *service) listen() (stop func(), err error) {
	turns := make(chan struct{}, requestHandlers)
	requests, err := s.Control.QueueSubscribe(wire.JobsPrefix+"*", queueConsumer, func(request *nats.Msg) {
		turns <- struct{}{}
		go func() {
			defer func() { <-turns }()
			s.answer(request)
		}()
	})
	if err != nil {
		return nil, err
	}
	_ = s.Control.FlushTimeout(s.Beat()) // a reconnection subscribes again anyway
	return func() { _ = requests.Unsubscribe() }, nil
}

// takeJobs runs one job after another under work, until taking ends.
func (s *service) takeJobs(taking, work context.Context) {
	for taking.Err() == nil {
		pull, cancel := s.Request(taking)
		wake, err := s.wakes.Next(jetstream.FetchContext(pull))
		cancel()
		switch {
		case err == nil:
			s.handle(work, wake)
		case pull.Err() != nil && (errors.Is(err, nats.ErrTimeout) || errors.Is(err, pull.Err())):
		case wire.Sleep(taking, s.Beat()):
			s.Log.Warn("cannot read the queue", zap.Error(err))
			s.NoteOutage()
			again, cancel := s.Request(taking)
			_, _ = openRecords(again, s.Node) // in case the server came back empty
			cancel()
		}
	}
}

// handle makes one attempt at a job, and settles its message. A failure to
// settle it is harmless: the message comes again after a lease.
func (s *service) handle(ctx context.Context, wake jetstream.Msg) {
	a := &attempt{service: s, id: strings.TrimPrefix(wake.Subject(), wire.QueuePrefix), owner: wire.NewName(), wake: wake}
	r, err := s.change(ctx, a.id, a.take)
	if err == nil && !r.State.Final() {
		r, err = a.run(ctx, r)
	}
	switch {
	case job.CodeOf(err) == job.NotFound:
		_ = wake.Ack()
	case err != nil:
		s.Log.Warn("cannot update the job", zap.String("job", a.id), zap.Error(err))
		_ = wake.NakWithDelay(s.Beat())
	case r.State.Final():
		s.report(r)
		_ = wake.Ack()
		s.tidy(context.WithoutCancel(ctx), r)
	case r.Owner == a.owner:
		_ = wake.NakWithDelay(s.Beat() / 2 << r.Failures)
	}
}

func (s *service) report(r *record) {
	s.metrics.finished.WithLabelValues(string(r.State)).Inc()
	fields := []zap.Field{zap.String("job", r.ID), zap.Int("attempts", r.Attempts), zap.Duration("seconds", r.Finished.Sub(r.Submitted))}
	if r.Error != nil {
		fields = append(fields, zap.String("code", string(r.Error.Code)), zap.Error(r.Error))
	}
	s.Log.Info("job "+string(r.State), fields...)
}

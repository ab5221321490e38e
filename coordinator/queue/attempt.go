package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/graphfuse/graphfuse/coordinator"
	"github.com/graphfuse/graphfuse/coordinator/remote"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/lease"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/result"
)

const (
	// MaxFailures bounds the losses that a job itself may have caused.
	MaxFailures = 5
	// MaxAttempts also bounds those that drains and outages ended.
	MaxAttempts = 50
)

var (
	errSuperseded      = errors.New("the job was cancelled, or another coordinator took it")
	errCoordinatorLost = job.Errorf(job.Unavailable, "the coordinator was lost")
)

// attempt is one try at a job, by its present owner.
type attempt struct {
	*service
	id, owner string
	wake      jetstream.Msg
	log       *zap.Logger

	editing  sync.Mutex // so that the attempt's edits do not race each other
	position atomic.Pointer[position]
	advanced chan struct{} // signals a new phase
}

// take is the edit that starts the attempt.
func (a *attempt) take(r *record) error {
	if r.State.Final() || r.Owner == a.owner {
		return errUnchanged
	}
	if r.State == Running {
		a.metrics.retries.Inc()
		r.setBack(errCoordinatorLost, !a.RecentOutage())
	}
	if !r.State.Final() {
		r.State, r.Epoch, r.Owner, r.Attempts = Running, r.revision, a.owner, r.Attempts+1
	}
	return nil
}

// setBack queues the job again after a loss, unless there have been too many.
func (r *record) setBack(cause error, counts bool) {
	if r.Committing && len(r.Stagings) > 0 {
		// Some of it may be the result by now, or its owner may yet wake and go on.
		r.Stagings = r.Stagings[:len(r.Stagings)-1]
	}
	r.State, r.Phase, r.Progress, r.Committing, r.Retried = Queued, "", 0, false, coded(cause).Message
	if counts {
		r.Failures++
	}
	if r.Failures >= MaxFailures || r.Attempts >= MaxAttempts {
		r.finish(Failed, fmt.Errorf("gave up after %d attempts: %w", r.Attempts, cause))
	}
}

// edit changes the record if the attempt still owns it, and tries again through a short outage.
func (a *attempt) edit(ctx context.Context, change func(*record)) (r *record, err error) {
	_ = a.Retry(ctx, func(ctx context.Context) error {
		if r, err = a.editOnce(ctx, change); job.CodeOf(err) == job.Unavailable {
			return err
		}
		return nil
	})
	return r, err
}

func (a *attempt) editOnce(ctx context.Context, change func(*record)) (*record, error) {
	_ = a.wake.InProgress()
	a.editing.Lock()
	defer a.editing.Unlock()
	return a.change(ctx, a.id, func(r *record) error {
		if r.Owner != a.owner || r.State != Running {
			return errSuperseded
		}
		if at := a.position.Load(); at != nil {
			r.Phase, r.Progress = at.phase, at.fraction
		}
		change(r)
		return nil
	})
}

// run computes the job, and returns the record as the attempt leaves it.
func (a *attempt) run(ctx context.Context, taken *record) (*record, error) {
	a.log, a.advanced = a.Log.With(zap.String("job", a.id), zap.Uint64("epoch", taken.Epoch)), make(chan struct{}, 1)
	a.log.Info("attempt started", zap.Int("attempt", taken.Attempts))
	a.metrics.running.Inc()
	defer a.metrics.running.Dec()

	borrower := a.board.Borrower(lease.Ticket{Job: a.id, Epoch: taken.Epoch, Submitted: taken.Submitted, Patience: a.config.Patience})
	work, stop := context.WithCancelCause(ctx)
	beating, stopBeating := context.WithCancel(context.WithoutCancel(ctx))
	var heart sync.WaitGroup
	heart.Go(func() { a.beat(beating, stop) })
	summary, err := a.compute(progress.With(work, a.listen), taken, borrower)
	if err != nil && work.Err() != nil {
		err = context.Cause(work)
	}
	stop(nil)
	stopBeating()
	heart.Wait()

	ctx = context.WithoutCancel(ctx)
	r, err := a.edit(ctx, a.verdict(ctx, summary, err, borrower))
	if errors.Is(err, errSuperseded) {
		return r, nil
	}
	return r, err
}

func (a *attempt) compute(ctx context.Context, taken *record, borrower *lease.Borrower) (*result.Summary, error) {
	j, err := job.Parse(taken.Job)
	if err != nil {
		return nil, err
	}
	fleet := remote.New(announcer{borrower, a})
	fleet.Workers, fleet.Threads, fleet.Whole = j.Workers, j.Threads, taken.Whole
	defer fleet.Close()
	defer func() { a.metrics.count(fleet.Traffic()) }()
	made, err := fleet.Run(ctx, withOut(j),
		coordinator.WithStore(fence{a}), coordinator.WithSpillDir(a.config.SpillDir), coordinator.WithCheckpoints(newCheckpoints(a, taken)),
		coordinator.WithSummary(func(s *result.Summary) { s.Attempts = taken.Attempts }))
	if err != nil {
		return nil, err
	}
	return &made.Summary, nil
}

// verdict returns the edit that ends the attempt.
func (a *attempt) verdict(ctx context.Context, summary *result.Summary, cause error, borrower *lease.Borrower) func(*record) {
	switch {
	case cause == nil:
		text, err := json.Marshal(summary)
		return func(r *record) {
			r.finish(Succeeded, nil)
			if r.Stagings = r.Stagings[:max(0, len(r.Stagings)-1)]; err == nil && len(text) <= maxSummaryBytes {
				r.Summary = text
			}
		}
	case errors.Is(cause, lease.ErrBusy):
		return func(r *record) {
			if r.Whole {
				r.finish(Failed, job.Errorf(job.InsufficientMemory, "the job's embeddings do not fit on the workers together: add workers or memory"))
				return
			}
			r.Whole = true
			r.setBack(cause, false)
		}
	case job.CodeOf(cause) == job.Unavailable:
		counts := !errors.Is(cause, errDrained) && !a.RecentOutage() && !borrower.Drained(ctx)
		a.log.Warn("attempt lost", zap.Bool("counts", counts), zap.Error(cause))
		a.metrics.retries.Inc()
		return func(r *record) { r.setBack(cause, counts) }
	}
	return func(r *record) { r.finish(Failed, cause) }
}

package lease

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/wire"
)

// Ticket identifies one attempt at a job.
type Ticket struct {
	Job       string
	Epoch     uint64
	Submitted time.Time // the oldest waiting job goes first
	// Patience is how long the fleet may stay too small before a claim fails.
	Patience time.Duration
}

// Borrower is the [Lender] of one attempt.
type Borrower struct {
	*Board
	ticket  Ticket
	rank    string   // its key while it waits
	claimed sync.Map // the ids of all the workers that it has held
}

// Borrower returns a lender for an attempt.
func (b *Board) Borrower(ticket Ticket) *Borrower {
	return &Borrower{Board: b, ticket: ticket, rank: fmt.Sprintf("%s%020d-%s", waitPrefix, ticket.Submitted.UnixNano(), ticket.Job)}
}

// Caller implements [Lender].
func (b *Borrower) Caller() *wire.Caller { return b.node.Caller }

// Drained reports whether a worker that the attempt used was told to stop.
func (b *Borrower) Drained(ctx context.Context) bool {
	var seen advert
	b.claimed.Range(func(id, _ any) bool {
		_, err := b.get(ctx, workerPrefix+id.(string), &seen)
		return err == nil && !seen.Draining
	})
	return seen.Draining
}

// search is the state of one call of Claim.
type search struct {
	*Borrower
	demand   Demand
	logged   bool
	queued   time.Time // when it last renewed its place in the line
	adequate time.Time // when the fleet was last large enough
}

// Claim implements [Lender].
func (b *Borrower) Claim(ctx context.Context, demand Demand) ([]Claim, error) {
	freed := make(chan struct{}, 1)
	news, err := b.node.Control.Subscribe(wire.FreedSubject, func(*nats.Msg) {
		select {
		case freed <- struct{}{}:
		default:
		}
	})
	if err != nil {
		return nil, job.Errorf(job.Unavailable, "cannot wait for workers: %v", err)
	}
	defer news.Unsubscribe() //nolint:errcheck // fails only on a closed connection
	s := &search{Borrower: b, demand: demand, adequate: time.Now()}
	defer s.leaveLine()
	for answered := time.Now(); ctx.Err() == nil; {
		if v, err := b.look(ctx); err == nil {
			if claims, err := s.try(ctx, v); !errors.Is(err, ErrBusy) || !demand.Wait {
				return claims, err
			}
			answered = time.Now()
			s.keepPlace(ctx, v)
		} else if ctx.Err() == nil {
			if b.node.NoteOutage(); time.Since(answered) > b.node.Expiry() {
				return nil, job.Errorf(job.Unavailable, "cannot list the workers: %v", err)
			}
		}
		select {
		case <-ctx.Done():
		case <-freed:
		case <-time.After(b.node.Beat()):
		}
	}
	return nil, context.Cause(ctx)
}

// try claims what the demand chooses among the free workers, and chooses again
// whenever one of them turns out to be lost or taken.
func (s *search) try(ctx context.Context, v *view) ([]Claim, error) {
	outranked := v.first != "" && v.first < s.rank
	for ctx.Err() == nil {
		free := slices.DeleteFunc(slices.Clone(v.fleet), func(w Worker) bool { return outranked || v.taken[w.ID] })
		chosen, enough := s.demand.Choose(free)
		if !enough || s.demand.Whole && len(free) < len(v.fleet) {
			return nil, s.shortfall(v)
		}
		// The advert of a lost worker lasts for a lease.
		if silent := failing(chosen, func(_ int, w Worker) error { return s.ping(ctx, w.ID) }); silent != nil {
			v.fleet = slices.DeleteFunc(v.fleet, func(w Worker) bool { return silent[w.ID] })
		} else if claims, missed := s.takeAll(ctx, chosen); missed != nil {
			maps.Copy(v.taken, missed)
		} else {
			return claims, nil
		}
	}
	return nil, context.Cause(ctx)
}

// failing tries all the workers at once, and returns the ids of those that fail, or nil.
func failing(workers []Worker, try func(i int, w Worker) error) (failed map[string]bool) {
	errs := make([]error, len(workers))
	var all sync.WaitGroup
	for i, w := range workers {
		all.Go(func() { errs[i] = try(i, w) })
	}
	all.Wait()
	if errors.Join(errs...) == nil {
		return nil
	}
	failed = map[string]bool{}
	for i, err := range errs {
		if err != nil {
			failed[workers[i].ID] = true
		}
	}
	return failed
}

// shortfall returns ErrBusy, unless the whole fleet has been too small for too long.
func (s *search) shortfall(v *view) error {
	if _, enough := s.demand.Choose(v.fleet); enough {
		s.adequate = time.Now()
		return ErrBusy
	}
	if !s.demand.Wait || time.Since(s.adequate) < s.ticket.Patience {
		return ErrBusy
	}
	err := s.demand.Refusal(v.fleet)
	if v.foreign > 0 {
		err = fmt.Errorf("%w; %d more workers are not of version %s", err, v.foreign, s.node.Version)
	}
	return err
}

// takeAll claims all the workers, or none and returns those that it missed.
func (s *search) takeAll(ctx context.Context, chosen []Worker) (claims []Claim, missed map[string]bool) {
	holder := Holder{Job: s.ticket.Job, Epoch: s.ticket.Epoch, Session: fmt.Sprintf("%s-%d-%s", s.ticket.Job, s.ticket.Epoch, wire.NewName())}
	claims = make([]Claim, len(chosen))
	missed = failing(chosen, func(i int, w Worker) error {
		release, err := s.claim(ctx, w.ID, holder)
		claims[i] = Claim{Worker: w, Subject: wire.WorkSubject(w.ID, holder.Session), Release: release}
		return err
	})
	for _, claim := range claims {
		if missed == nil {
			s.claimed.Store(claim.ID, true)
		} else if !missed[claim.ID] {
			claim.Release()
		}
	}
	return claims, missed
}

func (s *search) ping(ctx context.Context, worker string) error {
	ctx, cancel := s.node.Request(ctx)
	defer cancel()
	_, err := s.node.Control.RequestWithContext(ctx, wire.PingSubject(worker), nil)
	return err
}

// keepPlace renews the job's place in the line, unless it waits for a larger
// fleet: then it must not hold up the jobs that fit.
func (s *search) keepPlace(ctx context.Context, v *view) {
	if !s.logged {
		s.logged = true
		s.node.Log.Info("waiting for workers", zap.String("job", s.ticket.Job), zap.Int64("bytes", s.demand.Bytes), zap.Int("fleet", len(v.fleet)))
	}
	if _, enough := s.demand.Choose(v.fleet); !enough && len(v.fleet) > 0 {
		s.leaveLine()
	} else if time.Since(s.queued) >= s.node.Beat() {
		s.queued = time.Now()
		ctx, cancel := s.node.Request(context.WithoutCancel(ctx))
		defer cancel()
		_, _ = s.bucket.Put(ctx, s.rank, nil) // without it, a younger job may go first
	}
}

// leaveLine purges the key, since a deleted one is still listed. Failing that, it expires.
func (s *search) leaveLine() {
	if s.queued.IsZero() {
		return
	}
	s.queued = time.Time{}
	ctx, cancel := s.node.Request(context.Background())
	defer cancel()
	if stream, err := s.node.StreamOf(ctx, s.bucket); err == nil {
		_ = stream.Purge(ctx, jetstream.WithPurgeSubject(wire.KeySubject(s.bucket, s.rank)))
	}
	s.Announce()
}

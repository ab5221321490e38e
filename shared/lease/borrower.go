package lease

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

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

// view is the board at one moment.
type view struct {
	fleet    []Worker
	taken    map[string]bool
	known    map[string]bool // keys
	foreign  int             // workers of another version
	outranks bool            // whether an older job is waiting
}

// search is the state of one call of Claim.
type search struct {
	*Borrower
	demand   Demand
	waiting  bool
	adequate time.Time // when the fleet was last large enough
}

// Claim implements [Lender].
func (b *Borrower) Claim(ctx context.Context, demand Demand) (claims []Claim, err error) {
	s := &search{Borrower: b, demand: demand, adequate: time.Now()}
	defer s.leaveLine()
	for answered := time.Now(); ctx.Err() == nil; {
		v := view{taken: map[string]bool{}, known: map[string]bool{}}
		again := true
		lost := b.node.Scan(ctx, b.bucket, func(entry jetstream.KeyValueEntry) { b.note(&v, entry) }, func(changes <-chan jetstream.KeyValueEntry) {
			claims, err = s.try(ctx, &v)
			if again = errors.Is(err, ErrBusy) && demand.Wait; again {
				s.wait(ctx, v, changes)
			}
			answered = time.Now()
		})
		if !again {
			return claims, err
		}
		if lost != nil && wire.Sleep(ctx, b.node.Beat()) {
			b.node.NoteOutage()
			if time.Since(answered) > b.node.Expiry() {
				return nil, job.Errorf(job.Unavailable, "cannot list the workers: %v", lost)
			}
		}
	}
	return nil, context.Cause(ctx)
}

func (b *Borrower) note(v *view, entry jetstream.KeyValueEntry) {
	key := entry.Key()
	v.known[key] = true
	var seen advert
	switch {
	case strings.HasPrefix(key, waitPrefix):
		v.outranks = v.outranks || key < b.rank
	case strings.HasPrefix(key, claimPrefix):
		v.taken[strings.TrimPrefix(key, claimPrefix)] = true
	case json.Unmarshal(entry.Value(), &seen) != nil || seen.Version != b.node.Version:
		v.foreign++
	case !seen.Draining:
		v.fleet = append(slices.DeleteFunc(v.fleet, func(w Worker) bool { return w.ID == seen.ID }), seen.Worker)
	}
}

// try claims what the demand chooses among the free workers, and chooses again
// whenever one of them turns out to be lost or taken.
func (s *search) try(ctx context.Context, v *view) ([]Claim, error) {
	for ctx.Err() == nil {
		if _, enough := s.demand.Choose(v.fleet); enough {
			s.adequate = time.Now()
		} else if s.demand.Wait && time.Since(s.adequate) > s.ticket.Patience {
			return nil, s.refusal(v)
		}
		free := slices.DeleteFunc(slices.Clone(v.fleet), func(w Worker) bool { return v.outranks || v.taken[w.ID] })
		chosen, enough := s.demand.Choose(free)
		if !enough || s.demand.Whole && len(free) < len(v.fleet) {
			return nil, ErrBusy
		}
		if claims, ok := s.takeAll(ctx, v, chosen); ok {
			return claims, nil
		}
	}
	return nil, context.Cause(ctx)
}

func (s *search) refusal(v *view) error {
	err := s.demand.Refusal(v.fleet)
	if v.foreign > 0 {
		err = fmt.Errorf("%w; %d more workers are not of version %s", err, v.foreign, s.node.Version)
	}
	return err
}

// takeAll claims all the workers or none, and notes in v those that failed.
// It pings each first, since the advert of a lost worker lasts for a lease.
func (s *search) takeAll(ctx context.Context, v *view, chosen []Worker) ([]Claim, bool) {
	holder := Holder{Job: s.ticket.Job, Epoch: s.ticket.Epoch, Session: fmt.Sprintf("%s-%d-%s", s.ticket.Job, s.ticket.Epoch, wire.NewName())}
	claims := make([]Claim, len(chosen))
	var all sync.WaitGroup
	for i, worker := range chosen {
		claims[i] = Claim{Worker: worker, Subject: wire.WorkSubject(worker.ID, holder.Session)}
		all.Go(func() {
			if s.ping(ctx, worker.ID) == nil {
				claims[i].Release, _ = s.claim(ctx, worker.ID, holder)
			}
		})
	}
	all.Wait()
	complete := !slices.ContainsFunc(claims, func(c Claim) bool { return c.Release == nil })
	for _, claim := range claims {
		switch {
		case complete:
			s.claimed.Store(claim.ID, true)
		case claim.Release == nil:
			v.taken[claim.ID] = true
		default:
			claim.Release()
		}
	}
	return claims, complete
}

func (s *search) ping(ctx context.Context, worker string) error {
	ctx, cancel := s.node.Request(ctx)
	defer cancel()
	_, err := s.node.Control.RequestWithContext(ctx, wire.PingSubject(worker), nil)
	return err
}

// wait keeps the job's place in line until something is released or a worker
// arrives. Expiry is silent, so it waits one beat at most.
func (s *search) wait(ctx context.Context, v view, changes <-chan jetstream.KeyValueEntry) {
	if !s.waiting {
		s.node.Log.Info("waiting for workers", zap.String("job", s.ticket.Job), zap.Int64("bytes", s.demand.Bytes), zap.Int("fleet", len(v.fleet)))
	}
	s.waiting = true
	ctx, cancel := context.WithTimeout(ctx, s.node.Beat())
	defer cancel()
	_, _ = s.bucket.Put(ctx, s.rank, nil) // without it, a younger job may go first
	for {
		select {
		case <-ctx.Done():
			return
		case entry := <-changes:
			if entry == nil || s.helps(v, entry) {
				return
			}
		}
	}
}

// helps reports whether a change may let the claim succeed. Releases of claims
// that the view never saw do not count: they may be this search's own.
func (s *search) helps(v view, entry jetstream.KeyValueEntry) bool {
	if entry.Operation() == jetstream.KeyValuePut {
		return strings.HasPrefix(entry.Key(), workerPrefix) && !v.known[entry.Key()]
	}
	return v.known[entry.Key()] || v.taken[strings.TrimPrefix(entry.Key(), claimPrefix)]
}

func (s *search) leaveLine() {
	if s.waiting {
		ctx, cancel := s.node.Request(context.Background())
		defer cancel()
		_ = s.bucket.Delete(ctx, s.rank) // failing that, it expires
	}
}

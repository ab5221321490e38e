package lease

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/wire"
	"github.com/graphfuse/graphfuse/shared/wire/wiretest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// bench is a board whose leases outlast the test.
type bench struct {
	*Board
	servers *wiretest.Servers
	ctx     context.Context
}

func newBench(t *testing.T, timing wire.Timing, workers ...string) bench {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	servers := wiretest.Start(t, 1)
	b := bench{must(Open(ctx, servers.Join(nil, wire.Settings{Timing: timing}))), servers, ctx}
	for _, id := range workers {
		must(b.node.Control.Subscribe(wire.PingSubject(id), func(ping *nats.Msg) { _ = ping.Respond(nil) }))
		must(0, b.Advertise(ctx, Worker{ID: id, Memory: 1e9, Threads: 1}, false))
	}
	return b
}

var patient = wire.Timing{Lease: 2 * time.Minute}

// wants asks for any count workers.
func wants(count int, wait bool) Demand {
	return Demand{Wait: wait, Bytes: int64(count) * 1e9, Choose: func(offered []Worker) ([]Worker, bool) {
		return offered[:min(count, len(offered))], len(offered) >= count
	}}
}

func (b bench) job(age int) *Borrower {
	return b.Borrower(Ticket{Job: fmt.Sprint("job", age), Submitted: time.Unix(1e9-int64(age), 0), Patience: time.Hour})
}

func release(claims []Claim) {
	for _, claim := range claims {
		claim.Release()
	}
}

func TestJobsThatEachNeedMostWorkersTakeTurns(t *testing.T) {
	b := newBench(t, patient, "a", "b", "c")
	var held sync.Map
	must(0, parallel.For(parallel.WithThreads(b.ctx, 6), 30, func(_, i int) error {
		claims, err := b.job(i).Claim(b.ctx, wants(2, true))
		for _, claim := range claims {
			if _, twice := held.LoadOrStore(claim.ID, i); twice || must(b.Holder(b.ctx, claim.ID)).Job != fmt.Sprint("job", i) {
				t.Errorf("worker %s is lent twice", claim.ID)
			}
		}
		for _, claim := range claims {
			held.Delete(claim.ID)
		}
		release(claims)
		return err
	}))
}

func TestTheOldestWaitingJobGoesFirst(t *testing.T) {
	b := newBench(t, patient, "a", "b")
	first, old, served := must(b.job(0).Claim(b.ctx, wants(1, true))), b.job(9), make(chan []Claim)
	whole := wants(1, true)
	whole.Whole = true
	go func() { served <- must(old.Claim(b.ctx, whole)) }()
	wiretest.Await(t, "the old job to wait", func() bool {
		_, err := b.bucket.Get(b.ctx, old.rank)
		return err == nil
	})
	if _, err := b.job(1).Claim(b.ctx, wants(1, false)); !errors.Is(err, ErrBusy) {
		t.Errorf("a younger job got %v", err)
	}
	release(first)
	release(<-served)
	release(must(b.job(1).Claim(b.ctx, wants(2, false))))
}

func TestAJobThatCannotFitHoldsUpNobody(t *testing.T) {
	b := newBench(t, patient, "a")
	huge := &search{Borrower: b.job(9), demand: wants(2, true)}
	huge.keepPlace(b.ctx, &view{}) // while there were no workers
	if _, err := b.job(1).Claim(b.ctx, wants(1, false)); !errors.Is(err, ErrBusy) {
		t.Errorf("a younger job got %v", err)
	}
	huge.keepPlace(b.ctx, must(b.look(b.ctx)))
	release(must(b.job(1).Claim(b.ctx, wants(1, false))))
}

func TestOnlyLiveWorkersOfThisVersionAreLent(t *testing.T) {
	b := newBench(t, patient, "draining", "foreign", "live")
	other := must(Open(b.ctx, b.servers.Join(nil, wire.Settings{Timing: patient, Version: "other"})))
	must(0, errors.Join(b.Advertise(b.ctx, Worker{ID: "dead"}, false), b.Advertise(b.ctx, Worker{ID: "draining"}, true), other.Advertise(b.ctx, Worker{ID: "foreign"}, false)))
	if _, err := b.job(0).Claim(b.ctx, wants(2, false)); !errors.Is(err, ErrBusy) {
		t.Errorf("a claim of two got %v", err)
	}
	borrower := b.Borrower(Ticket{Job: "job", Submitted: time.Now()})
	if _, err := borrower.Claim(b.ctx, wants(3, true)); job.CodeOf(err) != job.InsufficientMemory || !strings.Contains(err.Error(), "3.0 GB") || !strings.Contains(err.Error(), "version") {
		t.Errorf("a claim of three got %v", err)
	}
	claims := must(borrower.Claim(b.ctx, wants(1, false)))
	defer release(claims)
	if claims[0].ID != "live" || borrower.Drained(b.ctx) {
		t.Errorf("got %+v", claims)
	}
	if must(0, b.Advertise(b.ctx, claims[0].Worker, true)); !borrower.Drained(b.ctx) {
		t.Error("a drain went unseen")
	}
}

func TestALapsedHolderCannotReleaseItsSuccessor(t *testing.T) {
	b := newBench(t, wiretest.Timing)
	line := new(wiretest.Line)
	frozen := must(Open(b.ctx, b.servers.Join(line, wire.Settings{Timing: wiretest.Timing})))
	var releaseOld func()
	wiretest.Await(t, "a claim", func() bool {
		releaseOld, _ = frozen.claim(b.ctx, "a", Holder{Session: "old"})
		return releaseOld != nil
	})
	_, thaw := line.Freeze(0)
	wiretest.Await(t, "the claim to lapse", func() bool {
		_, err := b.bucket.Create(b.ctx, claimPrefix+"a", []byte(`{"session": "new"}`))
		return err == nil
	})
	watcher := must(b.bucket.Watch(b.ctx, claimPrefix+"a", jetstream.UpdatesOnly()))
	thaw()
	releaseOld()
	must(b.bucket.PutString(b.ctx, claimPrefix+"a", "last"))
	if next := <-watcher.Updates(); string(next.Value()) != "last" {
		t.Errorf("the lapsed holder made a %v", next.Operation())
	}
}

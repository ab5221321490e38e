package worker

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/lease"
	"github.com/graphfuse/graphfuse/shared/machine"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/wire"
	"github.com/graphfuse/graphfuse/shared/wire/broker"
)

// Pool is workers in this process, on a NATS server that has no listener. It
// is a [lease.Lender] whose workers are always free.
type Pool struct {
	broker  *broker.Broker
	caller  *wire.Caller
	workers []lease.Worker
	cleanup []func()
}

const poolSession = "local"

// poolTiming is patient, since nothing is lost within a process.
var poolTiming = wire.Timing{Lease: 10 * time.Minute}

// StartPool starts workers that share this machine's memory and the threads of ctx.
func StartPool(ctx context.Context, workers int) (*Pool, error) {
	if workers < 1 {
		return nil, job.Errorf(job.InvalidJob, "workers is %d: give 1 or more", workers)
	}
	server, err := broker.Start(broker.Private(), zap.NewNop())
	if err != nil {
		return nil, err
	}
	p := &Pool{broker: server, cleanup: []func(){server.Close}}
	_, p.caller, err = p.connect()
	offer := Share(machine.Memory(), parallel.Threads(ctx), workers)
	for i := 0; i < workers && err == nil; i++ {
		offer.ID = strconv.Itoa(i + 1)
		err = p.add(offer)
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Share returns what each of several workers on one machine offers.
func Share(memory int64, threads, workers int) lease.Worker {
	return lease.Worker{Memory: memory / int64(workers), Threads: (threads + workers - 1) / workers}
}

func (p *Pool) connect() (*nats.Conn, *wire.Caller, error) {
	conn, err := p.broker.Dial(nats.NoReconnect())
	if err != nil {
		return nil, nil, err
	}
	p.cleanup = append(p.cleanup, conn.Close)
	caller, err := wire.NewCaller(conn, poolTiming)
	return conn, caller, err
}

func (p *Pool) add(offer lease.Worker) error {
	conn, caller, err := p.connect()
	if err != nil {
		return err
	}
	s := (&station{offer: offer, caller: caller, metrics: newMetrics(nil, offer.ID, caller)}).newSession(zap.NewNop())
	p.workers, p.cleanup = append(p.workers, offer), append(p.cleanup, s.end)
	if _, err := conn.Subscribe(wire.WorkSubject(offer.ID, poolSession), s.callee.Handle); err != nil {
		return err
	}
	return conn.Flush()
}

// Caller returns a connection to the workers.
func (p *Pool) Caller() *wire.Caller { return p.caller }

// Claim implements [lease.Lender].
func (p *Pool) Claim(_ context.Context, demand lease.Demand) ([]lease.Claim, error) {
	chosen, enough := demand.Choose(p.workers)
	if !enough {
		return nil, demand.Refusal(p.workers)
	}
	claims := make([]lease.Claim, len(chosen))
	for i, offer := range chosen {
		claims[i] = lease.Claim{Worker: offer, Subject: wire.WorkSubject(offer.ID, poolSession), Release: func() {}}
	}
	return claims, nil
}

// Close stops the workers and their server, and frees every run on them.
func (p *Pool) Close() {
	for _, step := range slices.Backward(p.cleanup) {
		step()
	}
	p.cleanup = nil
}

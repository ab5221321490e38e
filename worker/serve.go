package worker

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"

	"github.com/graphfuse/graphfuse/shared/lease"
	"github.com/graphfuse/graphfuse/shared/wire"
)

// Config describes a worker in a cluster.
type Config struct {
	Memory  int64 // bytes that runs may use
	Threads int
	// Drain is how long the worker goes on serving its holder once told to stop.
	Drain time.Duration
	// Ready, if set, is called once the worker can be claimed.
	Ready func()
}

// member is a worker in a cluster. It serves whoever the board says holds it.
type member struct {
	station
	board *lease.Board

	following sync.Mutex // orders the readings of the board
	stopped   bool
	current   atomic.Pointer[tenancy]
	ending    sync.WaitGroup
}

type tenancy struct {
	holder  lease.Holder
	session *session
}

// Serve works for a cluster until ctx ends, and then drains.
func Serve(ctx context.Context, node *wire.Node, config Config) error {
	board, err := lease.Open(ctx, node)
	if err != nil {
		return err
	}
	id := wire.NewName()
	m := &member{board: board, station: station{
		offer:  lease.Worker{ID: id, Memory: config.Memory, Threads: config.Threads},
		caller: node.Caller, log: node.Log.With(zap.String("worker", id)), metrics: newMetrics(node.Metrics, id, node.Caller),
	}}
	defer m.stop()
	calls, err := node.Bulk.Subscribe(wire.WorkSubject(id, "*"), m.handle)
	if err != nil {
		return err
	}
	defer calls.Unsubscribe() //nolint:errcheck // fails only on a closed connection
	pings, err := node.Control.Subscribe(wire.PingSubject(id), func(ping *nats.Msg) { _ = ping.Respond(nil) })
	if err != nil {
		return err
	}
	defer pings.Unsubscribe() //nolint:errcheck // likewise
	err = node.Declare(ctx, func(ctx context.Context) error {
		if err := node.Bulk.FlushWithContext(ctx); err != nil {
			return err
		}
		return board.Advertise(ctx, m.offer, false)
	})
	if err != nil {
		return err
	}
	board.Announce()
	m.log.Info("worker ready", zap.Int64("memory", config.Memory), zap.Int("threads", config.Threads))
	if config.Ready != nil {
		config.Ready()
	}
	for wire.Sleep(ctx, node.Beat()) {
		m.beat(ctx, false)
	}
	m.drain(node, config.Drain)
	return nil
}

func (m *member) beat(ctx context.Context, draining bool) {
	err := m.board.Advertise(ctx, m.offer, draining)
	if err == nil {
		err = m.follow(ctx)
	}
	if err != nil && ctx.Err() == nil && !errors.Is(err, wire.ErrDisconnected) {
		m.log.Warn("heartbeat failed", zap.Error(err))
	}
}

// drain serves the present holder until its runs and batches are closed, or the time is up.
func (m *member) drain(node *wire.Node, limit time.Duration) {
	m.log.Info("draining")
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	for m.beat(context.Background(), true); m.busy() && wire.Sleep(ctx, node.Beat()); {
		m.beat(ctx, true)
	}
}

func (m *member) busy() bool {
	t := m.current.Load()
	return t != nil && t.session.busy()
}

func (m *member) handle(message *nats.Msg) {
	_, name := wire.SplitWorkSubject(message.Subject)
	s := m.sessionNamed(name)
	if s == nil {
		if m.follow(context.Background()) != nil {
			return // the caller sends again
		}
		s = m.sessionNamed(name)
	}
	if s == nil {
		wire.Refuse(message, errNotOpen)
		return
	}
	s.callee.Handle(message)
}

func (m *member) sessionNamed(name string) *session {
	if t := m.current.Load(); t != nil && t.holder.Session == name {
		return t.session
	}
	return nil
}

// follow reads who holds the worker, and changes session if that has changed.
func (m *member) follow(ctx context.Context) error {
	m.following.Lock()
	defer m.following.Unlock()
	holder, err := m.board.Holder(ctx, m.offer.ID)
	if err != nil || m.stopped || m.sessionNamed(holder.Session) != nil {
		return err
	}
	m.vacate()
	if holder.Session != "" {
		m.current.Store(&tenancy{holder, m.newSession(m.log.With(zap.String("job", holder.Job), zap.Uint64("epoch", holder.Epoch)))})
		m.metrics.claimed.Set(1)
	}
	return nil
}

// vacate does not wait for the session's tasks to notice, lest heartbeats stop.
func (m *member) vacate() {
	if t := m.current.Swap(nil); t != nil {
		m.metrics.claimed.Set(0)
		m.ending.Go(t.session.end)
	}
}

func (m *member) stop() {
	m.following.Lock()
	m.stopped = true
	m.vacate()
	m.following.Unlock()
	m.ending.Wait()
}

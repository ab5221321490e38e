package wire

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"github.com/graphfuse/graphfuse/shared/job"
)

// Settings are what coordinators and workers have in common.
type Settings struct {
	Timing
	// Replicas is how many servers keep each stream that this process makes.
	// Zero means three on a NATS cluster, and otherwise one.
	Replicas int
	// Version names the build. A coordinator claims only workers of its own.
	Version string
	Log     *zap.Logger           // nil: silent
	Metrics prometheus.Registerer // nil: none
}

// Node is one coordinator's or worker's place in a cluster. It has two
// connections, so that heartbeats never queue behind panels.
type Node struct {
	Settings
	Control, Bulk *nats.Conn
	JetStream     jetstream.JetStream // on Control
	Caller        *Caller             // on Bulk

	outage atomic.Pointer[time.Time]
}

// Join connects, and waits for as long as the server cannot be reached.
func Join(ctx context.Context, dial Dial, settings Settings) (n *Node, err error) {
	if settings.Log == nil {
		settings.Log = zap.NewNop()
	}
	n = &Node{Settings: settings}
	if n.Control, err = n.connect(ctx, dial, "control"); err == nil {
		n.Bulk, err = n.connect(ctx, dial, "bulk")
	}
	if err == nil {
		n.JetStream, err = jetstream.New(n.Control)
	}
	if err == nil {
		n.Caller, err = NewCaller(n.Bulk, n.Timing)
	}
	if err != nil {
		n.Close()
		return nil, err
	}
	n.Replicas = ReplicasOn(n.Control, n.Replicas)
	return n, nil
}

// ReplicasOn returns replicas, or for zero the default of [Settings].
func ReplicasOn(conn *nats.Conn, replicas int) int {
	if replicas == 0 && conn.ConnectedClusterName() != "" {
		return 3
	}
	return max(1, replicas)
}

func (n *Node) connect(ctx context.Context, dial Dial, name string) (conn *nats.Conn, err error) {
	log := n.Log.With(zap.String("connection", name))
	options := append(n.Persistent(), nats.Name("graphfuse "+name), nats.NoCallbacksAfterClientClose(),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS error", zap.Error(err)) }),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			n.NoteOutage()
			log.Warn("lost NATS", zap.Error(err))
		}),
		nats.ReconnectHandler(func(*nats.Conn) {
			n.NoteOutage()
			log.Info("NATS is back")
		}))
	for conn, err = dial(options...); job.CodeOf(err) == job.Unavailable; conn, err = dial(options...) {
		log.Warn("waiting for NATS", zap.Error(err))
		if !Sleep(ctx, n.Beat()) {
			return nil, context.Cause(ctx)
		}
	}
	if err == nil && conn.MaxPayload() < 2*ChunkBytes {
		conn.Close()
		return nil, job.Errorf(job.InvalidJob, "the NATS server's max_payload is under %d bytes: raise it", 2*ChunkBytes)
	}
	return conn, err
}

// Connected reports whether both connections are up.
func (n *Node) Connected() bool { return n.Control.IsConnected() && n.Bulk.IsConnected() }

// NoteOutage records that NATS or JetStream has just failed to answer.
func (n *Node) NoteOutage() {
	now := time.Now()
	n.outage.Store(&now)
}

// RecentOutage reports whether an outage could explain a loss noticed now.
func (n *Node) RecentOutage() bool {
	last := n.outage.Load()
	return last != nil && time.Since(*last) < 2*n.Expiry()
}

// Close closes the connections.
func (n *Node) Close() {
	n.Control.Close()
	n.Bulk.Close()
}

package wiretest

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"go.uber.org/zap"

	"github.com/graphfuse/graphfuse/shared/wire"
	"github.com/graphfuse/graphfuse/shared/wire/broker"
)

// Timing is quick enough for tests of faults. A loaded machine may cause a
// false loss under it, which costs an attempt and changes no result.
var Timing = wire.Timing{Lease: time.Second}

// Servers is a NATS cluster with JetStream, which lasts for one test.
type Servers struct {
	t       testing.TB
	options []*server.Options
	running []*broker.Broker
	// Access reaches any of the servers.
	Access wire.Access
}

// Start starts servers. More than one form a cluster.
func Start(t testing.TB, count int) *Servers {
	t.Helper()
	s := &Servers{t: t, running: make([]*broker.Broker, count), Access: wire.Access{Token: wire.NewName()}}
	var urls, routes []string
	for i := range count {
		options := &server.Options{
			ServerName: fmt.Sprint("n", i), Host: "127.0.0.1", Port: FreePort(t), Authorization: s.Access.Token,
			JetStream: true, StoreDir: t.TempDir(),
		}
		if count > 1 {
			options.Cluster = server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: FreePort(t)}
			routes = append(routes, fmt.Sprint("nats://127.0.0.1:", options.Cluster.Port))
		}
		s.options, urls = append(s.options, options), append(urls, fmt.Sprint("nats://127.0.0.1:", options.Port))
	}
	s.Access.URL = strings.Join(urls, ",")
	for i, options := range s.options {
		if count > 1 {
			options.Routes = server.RoutesFromStr(strings.Join(routes, ","))
		}
		t.Cleanup(func() { s.Stop(i) })
		s.Restart(i)
	}
	return s
}

// Stop stops a server.
func (s *Servers) Stop(i int) {
	if s.running[i] != nil {
		s.running[i].Close()
		s.running[i] = nil
	}
}

// Restart starts a server again, on its port and its files.
func (s *Servers) Restart(i int) {
	s.t.Helper()
	s.Stop(i)
	var err error
	if s.running[i], err = broker.Start(s.options[i].Clone(), zap.NewNop()); err != nil {
		s.t.Fatal(err)
	}
}

// Leader returns the server that leads a stream.
func (s *Servers) Leader(stream string) int {
	s.t.Helper()
	for i, running := range s.running {
		if running != nil && running.JetStreamIsStreamLeader(server.DEFAULT_GLOBAL_ACCOUNT, stream) {
			return i
		}
	}
	s.t.Fatalf("%s has no leader", stream)
	return 0
}

// Join returns a node that is connected through a line.
func (s *Servers) Join(line *Line, settings wire.Settings) *wire.Node {
	s.t.Helper()
	node, err := wire.Join(s.t.Context(), line.Over(s.Access.Dial), settings)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(node.Close)
	return node
}

// FreePort returns a port on loopback that nothing listens on.
func FreePort(t testing.TB) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// Await returns once a condition holds that nothing signals, and fails the test after a minute.
func Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

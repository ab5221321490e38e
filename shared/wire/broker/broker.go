package broker

import (
	"fmt"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"go.uber.org/zap"
)

// Broker is a running server.
type Broker struct {
	*server.Server
	token  string
	unlock func()
}

// Start starts a server, and returns once it takes connections. The server
// leaves signals to the program, where its own handler would exit with status 0.
func Start(options *server.Options, log *zap.Logger) (*Broker, error) {
	options.NoSigs = true
	s, err := server.NewServer(options)
	if err != nil {
		return nil, fmt.Errorf("start NATS: %w", err)
	}
	fatal := make(chan string, 1)
	s.SetLogger(logger{log.Sugar(), fatal}, false, false)
	s.Start()
	broker := &Broker{Server: s, unlock: func() {}}
	select {
	case cause := <-fatal:
		broker.Close()
		return nil, fmt.Errorf("start NATS: %s", cause)
	default:
	}
	if !s.ReadyForConnections(time.Minute) {
		broker.Close()
		return nil, fmt.Errorf("start NATS: not ready after %v", time.Minute)
	}
	return broker, nil
}

// never is the patience within one process, whose parts pause and resume together.
const never = 1000 * time.Hour

// Private returns the options of a server that only this process can reach.
func Private() *server.Options {
	return &server.Options{DontListen: true, NoSystemAccount: true, WriteDeadline: never, PingInterval: never}
}

// Dial connects through memory.
func (b *Broker) Dial(options ...nats.Option) (*nats.Conn, error) {
	return nats.Connect("", append(options, nats.InProcessServer(b), nats.Token(b.token), nats.FlusherTimeout(never), nats.PingInterval(never), nats.Timeout(never))...)
}

// Close stops the server and waits for it.
func (b *Broker) Close() {
	b.Shutdown()
	b.WaitForShutdown()
	b.unlock()
}

// logger passes on the server's warnings, and the first failure that it cannot survive.
type logger struct {
	*zap.SugaredLogger
	fatal chan<- string
}

func (l logger) Noticef(format string, args ...any) { l.Debugf(format, args...) }
func (l logger) Tracef(string, ...any)              {}

func (l logger) Fatalf(format string, args ...any) {
	l.Errorf(format, args...)
	select {
	case l.fatal <- fmt.Sprintf(format, args...):
	default:
	}
}

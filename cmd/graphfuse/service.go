package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/wire"
)

// service is what the long-running commands share: flags, logs, metrics and health.
type service struct {
	wire.Settings
	http, level string
	drain       time.Duration

	starting atomic.Int64 // roles that are not ready yet
	nodes    sync.Map     // of *wire.Node
	registry *prometheus.Registry
}

func addService(command *cobra.Command) *service {
	s := new(service)
	addVariableFlags(command, serviceHeading, func(flags *pflag.FlagSet) {
		flags.StringVar(&s.http, "http", "", "serve /metrics, /healthz and /readyz on this HOST:PORT")
		flags.StringVar(&s.level, "log-level", "info", "debug, info, warn or error")
		flags.DurationVar(&s.drain, "drain", 20*time.Second, "time that running jobs get to finish after SIGTERM")
		flags.DurationVar(&s.Lease, "lease", wire.DefaultLease, "silence after which a process counts as lost; give every process the same")
	})
	return s
}

// run calls body, which starts the given number of roles, with logs and health in place.
func (s *service) run(ctx context.Context, roles int, body func() error) error {
	level, err := zapcore.ParseLevel(s.level)
	if err != nil {
		return job.Errorf(job.InvalidJob, "--log-level is %q: choose debug, info, warn or error", s.level)
	}
	if s.Lease < time.Second {
		return job.Errorf(job.InvalidJob, "--lease is %v: give 1s or more", s.Lease)
	}
	encoding := zap.NewProductionEncoderConfig()
	encoding.EncodeTime = zapcore.RFC3339NanoTimeEncoder
	s.Log = zap.New(zapcore.NewCore(zapcore.NewJSONEncoder(encoding), zapcore.Lock(os.Stderr), level))
	s.registry = prometheus.NewRegistry()
	s.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	s.Metrics, s.Version = s.registry, version
	s.starting.Store(int64(roles))
	collectEarly()
	if s.http != "" {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.http)
		if err != nil {
			return fmt.Errorf("--http: %w", err)
		}
		server := &http.Server{Handler: s.endpoints(ctx), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
		go server.Serve(listener) //nolint:errcheck // it ends when it is closed
		defer server.Close()
	}
	return body()
}

func (s *service) endpoints(ctx context.Context) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "alive") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		ready := ctx.Err() == nil && s.starting.Load() == 0
		for node := range s.nodes.Range {
			ready = ready && node.(*wire.Node).Connected()
		}
		if !ready {
			http.Error(w, "starting, draining, or cut off from NATS", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ready")
	})
	return mux
}

func (s *service) ready() { s.starting.Add(-1) }

// play joins the cluster, and plays one role until that returns.
func (s *service) play(ctx context.Context, dial wire.Dial, part func(context.Context, *wire.Node) error) error {
	node, err := wire.Join(ctx, dial, s.Settings)
	if err != nil {
		return err
	}
	defer node.Close()
	s.nodes.Store(node, true)
	defer node.Control.FlushTimeout(node.Beat()) //nolint:errcheck // what is not sent expires
	return part(ctx, node)
}

// playAt is all of a command that plays one role on a server elsewhere.
func (s *service) playAt(ctx context.Context, c *connection, r role) error {
	if err := cmp.Or(c.check(), r.prepare()); err != nil {
		return err
	}
	s.Replicas = c.replicas
	return s.run(ctx, 1, func() error { return s.play(ctx, c.Dial, r.play) })
}

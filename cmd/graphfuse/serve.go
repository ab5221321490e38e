package main

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/wire"
	"github.com/graphfuse/graphfuse/shared/wire/broker"
)

func serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "serve",
		Short:   "Run a whole cluster in one process: a NATS server, a coordinator and workers",
		Example: "graphfuse serve --store cluster --data-root data\ngraphfuse embed edges.csv --out result --nats 127.0.0.1:4222 --nats-token-file cluster/token",
		Args:    cobra.NoArgs,
	}
	var access wire.Access
	s := addServing(command)
	addVariableFlags(command, serviceHeading, func(flags *pflag.FlagSet) { declareToken(flags, &access) })
	command.RunE = func(command *cobra.Command, _ []string) error {
		return s.serve(command.Context(), access, func(ctx context.Context, _ wire.Dial) error {
			<-ctx.Done()
			return nil
		})
	}
	return command
}

// serving is a cluster in one process, with its flags.
type serving struct {
	*service
	coordinator *coordinating
	worker      *working
	server      broker.Config
	workers     int
}

func addServing(command *cobra.Command) *serving {
	s := new(serving)
	addVariableFlags(command, serviceHeading, func(flags *pflag.FlagSet) {
		flags.StringVar(&s.server.Listen, "listen", "127.0.0.1:4222", "HOST:PORT for clients and workers")
		flags.StringVar(&s.server.Store, "store", "graphfuse-store", "folder for the queue, and for the token that is made if none is given")
		flags.StringVar(&s.server.Cert, "tls-cert", "", "PEM file of the server's certificate; clients must then use TLS")
		flags.StringVar(&s.server.Key, "tls-key", "", "PEM file of that certificate's key")
		flags.IntVar(&s.workers, "workers", 1, "workers in this process, which share its threads and memory")
	})
	s.service = addService(command)
	s.coordinator, s.worker = addCoordinating(command, s.service), addWorking(command, s.service)
	return s
}

// serve runs the cluster until use returns.
func (s *serving) serve(ctx context.Context, access wire.Access, use func(context.Context, wire.Dial) error) (err error) {
	if s.workers < 0 || s.workers > 1024 {
		return job.Errorf(job.InvalidJob, "--workers is %d: give 0 to 1024", s.workers)
	}
	s.coordinator.config.SpillDir = cmp.Or(s.coordinator.config.SpillDir, filepath.Join(s.server.Store, "scratch"))
	if s.server.Token, err = access.Secret(); err != nil {
		return err
	}
	if err := cmp.Or(s.worker.divide(s.workers), s.coordinator.prepare(), s.checkApart()); err != nil {
		return err
	}
	return s.run(ctx, 1+s.workers, func() error {
		server, err := broker.Serve(s.server, s.Log)
		if err != nil {
			return err
		}
		defer server.Close()
		return s.playAll(ctx, server.Dial, use)
	})
}

// checkApart keeps the token and the queue out of the reach of jobs.
func (s *serving) checkApart() error {
	resolve := func(path string) string {
		path, _ = filepath.Abs(path)
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return target
		}
		return path
	}
	if root := s.coordinator.dataRoot; root != "" {
		if way, err := filepath.Rel(resolve(root), resolve(s.server.Store)); err == nil && filepath.IsLocal(way) {
			return job.Errorf(job.InvalidJob, "--store %s is under --data-root %s, where jobs could read its token: keep them apart", s.server.Store, root)
		}
	}
	return nil
}

// playAll stops the workers only after the coordinator, whose jobs need them to drain.
func (s *serving) playAll(ctx context.Context, dial wire.Dial, use func(context.Context, wire.Dial) error) error {
	working, stopWorking := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWorking()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	for range s.workers {
		group.Go(func() error { return s.play(working, dial, s.worker.play) })
	}
	group.Go(func() error {
		defer stopWorking()
		return s.play(ctx, dial, s.coordinator.play)
	})
	var outcome error
	group.Go(func() error {
		defer stop()
		outcome = use(ctx, dial)
		return outcome
	})
	if err := group.Wait(); !errors.Is(err, context.Canceled) {
		return err
	}
	return outcome
}

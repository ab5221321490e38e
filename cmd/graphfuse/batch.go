package main

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.uber.org/zap"

	"github.com/graphfuse/graphfuse/coordinator/queue"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/lease"
	"github.com/graphfuse/graphfuse/shared/wire"
)

// batchCommand is for schedulers that start one command line on several machines.
func batchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "batch FILE",
		Short:   "Run one job on several machines: index 0 serves and exits with the job's status, and the others work",
		Example: "graphfuse batch job.yaml --index $INDEX --size 5 --listen 0.0.0.0:4222 --nats first-host:4222 --allow s3://networks/",
		Args:    cobra.ExactArgs(1),
	}
	var index, size int
	addVariableFlags(command, serviceHeading, func(flags *pflag.FlagSet) {
		flags.IntVar(&index, "index", 0, "this machine's number, from 0")
		flags.IntVar(&size, "size", 1, "how many machines there are; the job waits for them for as long as --patience")
	})
	s, c := addServing(command), addConnection(command, "URL of the machine with index 0")
	command.RunE = func(command *cobra.Command, args []string) error {
		if index < 0 || index >= size {
			return job.Errorf(job.InvalidJob, "--index is %d and --size is %d: count from 0 to one less than the size", index, size)
		}
		if index > 0 {
			// A scheduler replaces only a machine that failed.
			return cmp.Or(s.playAt(command.Context(), c, s.worker), context.Cause(command.Context()))
		}
		j, err := readDocument(command, args[0])
		if err != nil {
			return err
		}
		if j.Out == "" {
			return job.Errorf(job.InvalidJob, "%s has no out, and the result would end with this process: add one", args[0])
		}
		return s.serve(command.Context(), c.Access, func(ctx context.Context, dial wire.Dial) error {
			return s.play(ctx, dial, func(ctx context.Context, node *wire.Node) error {
				if err := gather(ctx, node, s.workers+size-1, s.coordinator.config.Patience); err != nil {
					return err
				}
				return submit(ctx, command, queue.Client{Conn: node.Control}, j, true)
			})
		})
	}
	return command
}

// gather waits for the workers, since a run keeps to those that it starts with.
func gather(ctx context.Context, node *wire.Node, workers int, patience time.Duration) error {
	board, err := lease.Open(ctx, node)
	for start := time.Now(); err == nil && wire.Sleep(ctx, node.Beat()/10); {
		if count, _ := board.Count(ctx); count >= workers || time.Since(start) > patience {
			node.Log.Info("starting the job", zap.Int("workers", count))
			return nil
		}
	}
	return cmp.Or(err, context.Cause(ctx))
}

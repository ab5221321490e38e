package main

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/graphfuse/graphfuse/coordinator/queue"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/machine"
	"github.com/graphfuse/graphfuse/shared/store"
	"github.com/graphfuse/graphfuse/shared/wire"
	"github.com/graphfuse/graphfuse/worker"
)

const joinHelp = "URL of the NATS server, or several with commas"

// role is a coordinator or a worker, with its flags.
type role interface {
	prepare() error
	play(ctx context.Context, node *wire.Node) error
}

func coordinatorCommand() *cobra.Command {
	return roleCommand(addCoordinating, &cobra.Command{
		Use:     "coordinator",
		Short:   "Take jobs from a NATS server, and run them on its workers",
		Example: "graphfuse coordinator --nats nats://nats.internal:4222 --allow s3://networks/",
	})
}

func workerCommand() *cobra.Command {
	return roleCommand(addWorking, &cobra.Command{
		Use:     "worker",
		Short:   "Lend this machine's memory and cores to a cluster",
		Example: "graphfuse worker --nats nats://nats.internal:4222",
	})
}

func roleCommand[R role](add func(*cobra.Command, *service) R, command *cobra.Command) *cobra.Command {
	s := addService(command)
	r, c := add(command, s), addConnection(command, joinHelp)
	command.Args = cobra.NoArgs
	command.RunE = func(command *cobra.Command, _ []string) error { return s.playAt(command.Context(), c, r) }
	return command
}

// coordinating is the coordinator's role, with its flags.
type coordinating struct {
	service  *service
	config   queue.Config
	dataRoot string
	allowed  []string
}

func addCoordinating(command *cobra.Command, s *service) *coordinating {
	c := &coordinating{service: s}
	addVariableFlags(command, serviceHeading, func(flags *pflag.FlagSet) {
		flags.StringVar(&c.dataRoot, "data-root", "", "folder under which jobs may read and write paths (default: no paths)")
		flags.StringSliceVar(&c.allowed, "allow", nil, "s3:// prefixes under which jobs may read and write (default: none)")
		flags.StringVar(&c.config.SpillDir, "scratch", "", "folder on disk for the edges of running jobs (default: in the store, or the system's temporary folder)")
		flags.IntVar(&c.config.Jobs, "jobs", queue.DefaultJobs, "jobs to run at once")
		flags.DurationVar(&c.config.Patience, "patience", queue.DefaultPatience, "time that a job waits for too small a fleet to grow")
		flags.DurationVar(&c.config.Retain, "retain", queue.DefaultRetain, "time that a finished job is remembered")
	})
	return c
}

func (c *coordinating) prepare() error {
	if c.config.Jobs < 1 || c.config.Jobs > 256 || c.config.Patience <= 0 || c.config.Retain < time.Minute {
		return job.Errorf(job.InvalidJob, "give --jobs from 1 to 256, a --patience above zero, and a --retain of 1m or more")
	}
	for _, prefix := range c.allowed {
		if job.Scheme(prefix) != "s3" {
			return job.Errorf(job.InvalidJob, "--allow is %q: give a prefix such as s3://bucket/team, and use --data-root for paths", prefix)
		}
	}
	c.config.Stores = store.Router{"s3": store.NewS3(c.allowed...)}
	if c.dataRoot != "" {
		root, err := store.NewRoot(c.dataRoot)
		if err != nil {
			return err
		}
		c.config.Stores[""] = root
	}
	c.config.SpillDir, c.config.Drain, c.config.Ready = cmp.Or(c.config.SpillDir, os.TempDir()), c.service.drain, c.service.ready
	return os.MkdirAll(c.config.SpillDir, 0o700)
}

func (c *coordinating) play(ctx context.Context, node *wire.Node) error {
	return queue.Serve(ctx, node, c.config)
}

// working is the worker's role, with its flags.
type working struct {
	service *service
	config  worker.Config
	threads int
	memory  string
}

func addWorking(command *cobra.Command, s *service) *working {
	w := &working{service: s}
	addVariableFlags(command, serviceHeading, func(flags *pflag.FlagSet) {
		flags.IntVar(&w.threads, "threads", 0, "threads to compute on (default: every core)")
		flags.StringVar(&w.memory, "memory", "", "memory to offer, such as 16GB (default: the least of the machine's, the container's and GOMEMLIMIT)")
	})
	return w
}

func (w *working) prepare() error { return w.divide(1) }

// divide shares the machine among the given number of workers.
func (w *working) divide(workers int) error {
	memory, err := uint64(machine.Memory()), error(nil)
	if w.memory != "" {
		memory, err = humanize.ParseBytes(w.memory)
	}
	if err != nil || memory < 1e6 || memory > 1<<62 || w.threads < 0 {
		return job.Errorf(job.InvalidJob, "give --memory as a size such as 16GB, and --threads from 1")
	}
	share := worker.Share(int64(memory), cmp.Or(w.threads, runtime.GOMAXPROCS(0)), max(1, workers))
	w.config = worker.Config{Memory: share.Memory, Threads: share.Threads, Drain: w.service.drain, Ready: w.service.ready}
	return nil
}

func (w *working) play(ctx context.Context, node *wire.Node) error {
	return worker.Serve(ctx, node, w.config)
}

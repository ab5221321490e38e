package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/graphfuse/graphfuse/coordinator"
	"github.com/graphfuse/graphfuse/coordinator/remote"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/worker"
)

// addPlacement declares the flags that say where a job runs, beyond the job's own settings.
func addPlacement(command *cobra.Command) *connection {
	return addConnection(command, "run on the cluster at this URL; local files are uploaded, and the result downloaded")
}

// execute runs a resolved job. Its progress goes to the listener in ctx.
func execute(ctx context.Context, j job.Job, where *connection) (*result.Summary, error) {
	if where.URL != "" {
		client, err := where.client()
		if err != nil {
			return nil, err
		}
		defer client.Conn.Close()
		return client.Run(ctx, j)
	}
	run := coordinator.Run
	if j.Workers > 0 {
		pool, err := worker.StartPool(ctx, j.Workers)
		if err != nil {
			return nil, err
		}
		defer pool.Close()
		collectEarly()
		run = remote.New(pool).Run
	}
	made, err := run(ctx, j)
	if err != nil {
		return nil, err
	}
	return &made.Summary, nil
}

// serviceCommands returns the commands of groupCluster.
func serviceCommands() []*cobra.Command {
	commands := []*cobra.Command{serveCommand(), coordinatorCommand(), workerCommand(), batchCommand(), jobsCommand()}
	for _, command := range commands {
		command.GroupID = groupCluster
	}
	return commands
}

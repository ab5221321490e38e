package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/graphfuse/graphfuse/coordinator"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/result"
)

// placement holds the flags that say where a job runs, beyond the job's own settings.
type placement struct{}

// addPlacement declares those flags on a job's command.
func addPlacement(*cobra.Command) *placement { return &placement{} }

// execute runs a resolved job. Its progress goes to the listener in ctx.
func execute(ctx context.Context, j job.Job, _ *placement) (*result.Summary, error) {
	made, err := coordinator.Run(ctx, j)
	if err != nil {
		return nil, err
	}
	return &made.Summary, nil
}

// serviceCommands returns the commands of groupCluster.
func serviceCommands() []*cobra.Command { return nil }

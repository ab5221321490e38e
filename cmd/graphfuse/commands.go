package main

import (
	"context"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/shared/store"
)

// kindCommand returns the command that runs one kind of job. One that is not
// named on the command line is only ever listed, so it is spared its hundred flags.
func kindCommand(spec job.Spec, named bool) *cobra.Command {
	command := &cobra.Command{
		Use:     strings.TrimSpace(string(spec.Kind) + " " + spec.Arguments),
		Short:   spec.Summary,
		Example: "graphfuse " + spec.Example,
		GroupID: groupEmbed,
	}
	if spec.Answers {
		command.GroupID = groupAnswer
	}
	if !named {
		command.Run = func(*cobra.Command, []string) {} // cobra lists only what can run
		return command
	}
	jobCommand(command, spec.Takes, func(args []string) (job.Job, error) {
		j := job.Job{Kind: spec.Kind}
		for _, uri := range args {
			j.Graphs = append(j.Graphs, job.Input{URI: uri})
		}
		return j, nil
	})
	if spec.Kind == job.Sample {
		for _, borrowed := range append([]string{"groups", "positions"}, spec.With...) {
			setGroup(command.Flags().Lookup(borrowed), "Model")
		}
	}
	return command
}

// runCommand returns the command that runs a job file.
func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "run FILE",
		Short:   "Run a job from a YAML or JSON file; any flag overrides the file",
		Example: "graphfuse run job.yaml\ngraphfuse run job.yaml --dim 16 --out narrower",
		GroupID: groupEmbed,
		Args:    cobra.ExactArgs(1),
	}
	shown := func(s job.Setting) bool { return s.Group == "Output" || s.Group == "Resources" }
	return jobCommand(command, shown, func(args []string) (job.Job, error) {
		if args[0] != job.Stdin && job.Scheme(args[0]) == "" {
			return job.Load(args[0])
		}
		file, _, err := store.Default().Open(command.Context(), args[0])
		if err != nil {
			return job.Job{}, err
		}
		defer file.Close()
		return job.Read(file)
	})
}

// jobCommand makes command run the job that its arguments start and its flags complete.
func jobCommand(command *cobra.Command, shown func(job.Setting) bool, start func(args []string) (job.Job, error)) *cobra.Command {
	settings, where, how := addSettings(command, shown), addPlacement(command), addPrinting(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		j, err := start(args)
		if err != nil {
			return err
		}
		if err := settings.apply(&j); err != nil {
			return err
		}
		if j, err = j.Resolve(); err != nil {
			return err
		}
		if j.Out == "" && j.Kind != job.Inspect {
			return job.Errorf(job.InvalidJob, "say where the result goes: add --out FOLDER")
		}
		if j.Threads > 0 {
			runtime.GOMAXPROCS(j.Threads)
		}
		ctx, removeBar := how.showProgress(command.Context())
		summary, err := promptly(ctx, func(ctx context.Context) (*result.Summary, error) { return execute(ctx, j, where) })
		removeBar()
		if err != nil {
			return err
		}
		return how.print(command, j, summary)
	}
	return command
}

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/graphfuse/graphfuse/shared/job"
)

// version is set by make dist. Other builds take theirs from the Go toolchain.
var version string

// The exit statuses.
const (
	exitDone = iota
	exitFailed
	exitBadInput
)

func main() {
	delayFirstCollection()
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills at once

	root := rootCommand(args)
	started := false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		err := errors.Join(command.ValidateRequiredFlags(), command.ValidateFlagGroups())
		started = err == nil
		return err
	}
	root.SetArgs(spreadWords(root, args))
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitDone
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "graphfuse: interrupted")
		return exitFailed
	case !started:
		if coded, ok := errors.AsType[*job.Error](err); ok {
			err = coded // it names the flag already
		}
		fmt.Fprintf(os.Stderr, "graphfuse: %s\nSee '%s --help'.\n", printable(err.Error()), command.CommandPath())
		return exitBadInput
	}
	fmt.Fprintln(os.Stderr, "graphfuse:", printable(err.Error()))
	if job.CodeOf(err).UsersFault() {
		return exitBadInput
	}
	return exitFailed
}

// The groups of commands in the help.
const (
	groupEmbed   = "embed"
	groupAnswer  = "answer"
	groupCluster = "cluster"
)

func rootCommand(args []string) *cobra.Command {
	cobra.EnableCommandSorting = false
	cobra.EnableTraverseRunHooks = true
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = info.Main.Version
	}
	root := &cobra.Command{
		Use:     "graphfuse",
		Short:   "Turn a network, and what else is known about it, into one vector per vertex",
		Example: "graphfuse sample --out data\ngraphfuse embed data/edges.csv data/weighted.csv --covariates data/covariates.csv --report --out result",
		Version: version, SilenceErrors: true, SilenceUsage: true,
	}
	root.AddGroup(&cobra.Group{ID: groupEmbed, Title: "Embed"}, &cobra.Group{ID: groupAnswer, Title: "Answer questions"}, &cobra.Group{ID: groupCluster, Title: "Run a cluster"})
	for _, spec := range job.Specs {
		root.AddCommand(kindCommand(spec, slices.Contains(args, string(spec.Kind))))
	}
	root.AddCommand(runCommand(), reportCommand())
	root.AddCommand(serviceCommands()...)
	root.SetHelpFunc(printHelp)
	return root
}

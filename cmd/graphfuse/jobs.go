package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/graphfuse/graphfuse/coordinator/queue"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/store"
)

func jobsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "jobs",
		Short:   "Submit, list, follow, cancel and fetch the jobs of a cluster",
		Example: "graphfuse jobs submit nightly.yaml --id nightly-2027-01-31 --wait\ngraphfuse jobs list --state failed",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(submitCommand(), listCommand(), statusCommand(), cancelCommand(), fetchCommand())
	return command
}

// clientCommand returns a command that acts through a connection to the job service.
func clientCommand(use, short string, args int, act func(*cobra.Command, queue.Client, []string) error) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Example: "graphfuse jobs " + use + " --nats nats://127.0.0.1:4222", Args: cobra.ExactArgs(args)}
	c := addConnection(command, joinHelp)
	command.RunE = func(command *cobra.Command, args []string) error {
		client, err := c.client()
		if err != nil {
			return err
		}
		defer client.Conn.Close()
		return act(command, client, args)
	}
	return command
}

const waitHelp = "wait for the job to end, and exit with its status; an interrupt leaves it running"

func submitCommand() *cobra.Command {
	var id, out string
	var wait bool
	command := clientCommand("submit FILE", "Queue a job file as it is: its paths are under the coordinator's --data-root", 1,
		func(command *cobra.Command, client queue.Client, args []string) error {
			j, err := readDocument(command, args[0])
			if err != nil {
				return err
			}
			j.ID, j.Out = cmp.Or(id, j.ID), cmp.Or(out, j.Out)
			return submit(command.Context(), command, client, j, wait)
		})
	command.Flags().StringVar(&id, "id", "", "the job's id; the same id and job again is the same job")
	command.Flags().StringVarP(&out, "out", "o", "", "where the result goes, in place of the file's out")
	command.Flags().BoolVar(&wait, "wait", false, waitHelp)
	return command
}

// readDocument reads a job file, and leaves its paths for the service to open.
func readDocument(command *cobra.Command, path string) (job.Job, error) {
	file, _, err := store.Local{}.Open(command.Context(), path)
	if err != nil {
		return job.Job{}, err
	}
	defer file.Close()
	return job.Read(file)
}

func submit(ctx context.Context, command *cobra.Command, client queue.Client, j job.Job, wait bool) error {
	status, err := client.Submit(ctx, j)
	if err != nil {
		return err
	}
	return follow(ctx, command, client, status, wait)
}

// follow prints a job's status: at once, or when it is final.
func follow(ctx context.Context, command *cobra.Command, client queue.Client, status queue.Status, wait bool) error {
	if !wait {
		return printIndented(command.OutOrStdout(), status)
	}
	fmt.Fprintln(command.ErrOrStderr(), "Waiting for job", status.ID)
	ctx, removeBar := new(printing).showProgress(ctx)
	status, err := client.Wait(ctx, status.ID)
	removeBar()
	if err != nil {
		return err
	}
	return cmp.Or(printIndented(command.OutOrStdout(), status), status.Err())
}

func statusCommand() *cobra.Command {
	var wait bool
	command := clientCommand("status ID", "Print where a job stands, as JSON", 1, func(command *cobra.Command, client queue.Client, args []string) error {
		status, err := client.Status(command.Context(), args[0])
		if err != nil {
			return err
		}
		return follow(command.Context(), command, client, status, wait)
	})
	command.Flags().BoolVar(&wait, "wait", false, waitHelp)
	return command
}

func cancelCommand() *cobra.Command {
	return clientCommand("cancel ID", "Stop a job", 1, func(command *cobra.Command, client queue.Client, args []string) error {
		status, err := client.Cancel(command.Context(), args[0])
		if err != nil {
			return err
		}
		if status.State != queue.Cancelled {
			return fmt.Errorf("it is too late to cancel job %s, whose state is %s", status.ID, status.State)
		}
		return printIndented(command.OutOrStdout(), status)
	})
}

func fetchCommand() *cobra.Command {
	var out string
	command := clientCommand("fetch ID", "Download a job's result", 1, func(command *cobra.Command, client queue.Client, args []string) error {
		out = cmp.Or(out, args[0])
		summary, err := client.Fetch(command.Context(), args[0], out)
		if err != nil {
			return err
		}
		return new(printing).print(command, job.Job{Output: job.Output{Out: out}}, summary)
	})
	command.Flags().StringVarP(&out, "out", "o", "", "result folder (default: the job's id)")
	return command
}

func listCommand() *cobra.Command {
	var filter queue.Filter
	var asJSON bool
	command := clientCommand("list", "List the jobs, newest first", 0, func(command *cobra.Command, client queue.Client, _ []string) error {
		listing, err := client.List(command.Context(), filter)
		if err != nil {
			return err
		}
		if asJSON {
			return printIndented(command.OutOrStdout(), listing)
		}
		return printListing(command.OutOrStdout(), listing)
	})
	command.Flags().StringVar((*string)(&filter.State), "state", "", "only jobs that are queued, running, succeeded, failed or cancelled")
	command.Flags().IntVar(&filter.Limit, "limit", 100, "the most jobs to list")
	command.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	return command
}

func printListing(w io.Writer, listing queue.Listing) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tKIND\tSTATE\tATTEMPTS\tSUBMITTED\tDETAIL")
	for _, s := range listing.Jobs {
		detail := ""
		if s.Error != nil {
			detail = string(s.Error.Code)
		} else if s.Phase != "" {
			detail = fmt.Sprintf("%s %.0f%%", s.Phase, 100*s.Progress)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\t%s\n", s.ID, s.Kind, s.State, s.Attempts, s.Submitted.Local().Format(time.DateTime), detail)
	}
	if more := listing.Total - len(listing.Jobs); more > 0 {
		fmt.Fprintf(table, "and %d older\n", more)
	}
	return table.Flush()
}

func printIndented(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

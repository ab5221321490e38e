package main

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/report"
	"github.com/graphfuse/graphfuse/shared/store"
)

// reportCommand returns the command that draws a saved result.
func reportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "report RESULT",
		Short:   "Draw a saved result as one HTML page that works offline",
		Example: "graphfuse report result",
		GroupID: groupEmbed,
		Args:    cobra.ExactArgs(1),
	}
	out := command.Flags().StringP("out", "o", "", "`file` to write (default: report.html in the result, or here for one on S3)")
	command.RunE = func(command *cobra.Command, args []string) error {
		folder, err := report.Saved(command.Context(), store.Default(), args[0])
		if err != nil {
			return err
		}
		var page bytes.Buffer
		if err := folder.Write(command.Context(), &page); err != nil {
			return err
		}
		path, err := reportPath(args[0], *out)
		if err != nil {
			return err
		}
		if err := os.WriteFile(path, page.Bytes(), 0o666); err != nil {
			return err
		}
		fmt.Fprintln(command.ErrOrStderr(), "Wrote", path)
		return nil
	}
	return command
}

func reportPath(folder, given string) (string, error) {
	switch {
	case given != "" && !strings.HasSuffix(given, ".html"):
		return "", job.Errorf(job.InvalidJob, "--out is %s: give a file name that ends in .html", given)
	case given != "":
		return given, nil
	case job.Scheme(folder) == "":
		return job.Join(folder, store.ReportFile), nil
	}
	return store.ReportFile, nil
}

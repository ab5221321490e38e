package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/result"
)

// printing holds the flags that say what a job's command prints.
type printing struct{ quiet, json bool }

func addPrinting(command *cobra.Command) *printing {
	p, flags := new(printing), command.Flags()
	flags.BoolVarP(&p.quiet, "quiet", "q", false, "print nothing but errors")
	flags.BoolVar(&p.json, "json", false, "print the summary as JSON")
	setGroup(flags.Lookup("quiet"), "Output")
	setGroup(flags.Lookup("json"), "Output")
	return p
}

// showProgress draws a bar, if stderr is a terminal, until remove is called.
func (p *printing) showProgress(ctx context.Context) (_ context.Context, remove func()) {
	if p.quiet || !term.IsTerminal(int(os.Stderr.Fd())) {
		return ctx, func() {}
	}
	const steps = 1000
	var phase atomic.Value
	phase.Store(progress.Read)
	name := func(decor.Statistics) string { return fmt.Sprintf("%-6s", phase.Load()) }
	bars := mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(50))
	bar := bars.AddBar(steps+1, // one more than it reaches, since a full bar is finished
		mpb.PrependDecorators(decor.Any(name)),
		mpb.AppendDecorators(decor.Percentage(decor.WC{W: 5}), decor.Elapsed(decor.ET_STYLE_GO, decor.WC{W: 8})))
	listener := func(now progress.Phase, fraction float64) {
		phase.Store(now)
		bar.SetCurrent(int64(steps * min(1, fraction)))
	}
	return progress.With(ctx, listener), func() {
		bar.Abort(true)
		bars.Wait()
	}
}

// print sends the answer to stdout, and the notes and the times to stderr.
func (p *printing) print(command *cobra.Command, j job.Job, s *result.Summary) error {
	out, remarks := command.OutOrStdout(), command.ErrOrStderr()
	if p.json {
		return printJSON(out, s)
	}
	if p.quiet {
		return nil
	}
	for _, note := range s.Notes {
		fmt.Fprintln(remarks, "note:", printable(note))
	}
	if j.Kind == job.Inspect {
		fmt.Fprintln(out, printable(strings.TrimSpace(s.Description.String())))
	}
	for _, line := range s.Answer {
		fmt.Fprintln(out, printable(line))
	}
	if j.Out != "" {
		fmt.Fprintf(remarks, "Wrote %s in %.2f s: %s\n", j.Out, s.Seconds.Read+s.Seconds.Solve+s.Seconds.Write, strings.Join(s.Files, ", "))
	}
	return nil
}

// printJSON prints the summary, or only its input part for an inspect job.
func printJSON(w io.Writer, s *result.Summary) error {
	if s.Job.Kind != job.Inspect {
		return s.WriteJSON(w)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		graph.Description
		MemoryBytes int64 `json:"memory_bytes"`
	}{s.Description, s.MemoryBytes})
}

// printable keeps text from the inputs from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

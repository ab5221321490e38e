package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"
)

const groupAnnotation = "group"

// flagGroups orders the headings of a command's flags. Others come after them.
var flagGroups = []string{"Analysis", "Model", "Output", "Embedding", "Inputs", "Resources"}

// setGroup puts a flag under a heading of the help.
func setGroup(flag *pflag.Flag, heading string) {
	flag.Annotations = map[string][]string{groupAnnotation: {heading}}
}

// printHelp leads with an example, and groups the commands and flags.
func printHelp(command *cobra.Command, _ []string) {
	w := command.OutOrStdout()
	fmt.Fprintln(w, strings.TrimSuffix(strings.TrimSpace(cmp.Or(command.Long, command.Short)), ".")+".")
	if command.HasExample() {
		fmt.Fprintln(w, "\nExample:")
		for line := range strings.Lines(strings.TrimSpace(command.Example)) {
			fmt.Fprintln(w, " ", strings.TrimSpace(line))
		}
	}
	usage := command.UseLine()
	if command.HasAvailableSubCommands() {
		usage = command.CommandPath() + " COMMAND [flags]"
	}
	fmt.Fprintf(w, "\nUsage:\n  %s\n", usage)
	for _, group := range append(slices.Clip(command.Groups()), &cobra.Group{Title: "Commands"}) {
		printCommands(w, command, group)
	}
	printFlags(w, command)
}

func printCommands(w io.Writer, parent *cobra.Command, group *cobra.Group) {
	heading := "\n" + group.Title + ":\n"
	for _, command := range parent.Commands() {
		if command.GroupID == group.ID && command.IsAvailableCommand() {
			fmt.Fprintf(w, "%s  %-12s %s\n", heading, command.Name(), command.Short)
			heading = ""
		}
	}
}

func printFlags(w io.Writer, command *cobra.Command) {
	headings, sets := slices.Clone(flagGroups), map[string]*pflag.FlagSet{}
	command.InheritedFlags() // merges them into Flags
	command.Flags().SortFlags = false
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		heading := cmp.Or(strings.Join(flag.Annotations[groupAnnotation], ""), "Flags")
		if sets[heading] == nil {
			sets[heading] = &pflag.FlagSet{}
		}
		if !slices.Contains(headings, heading) {
			headings = append(headings, heading)
		}
		if setting, ok := flag.Value.(*settingFlag); ok {
			if flag.DefValue = ""; setting.Choices != nil {
				flag.Usage += "; one of " + strings.Join(setting.Choices, ", ")
			}
			if setting.Methods != nil {
				flag.Usage += "; for " + strings.Join(setting.Methods, ", ")
			}
		}
		sets[heading].AddFlag(flag)
	})
	width, _, _ := term.GetSize(int(os.Stdout.Fd()))
	for _, heading := range headings {
		if set := sets[heading]; set != nil && set.HasAvailableFlags() {
			fmt.Fprintf(w, "\n%s:\n%s", heading, set.FlagUsagesWrapped(cmp.Or(width, 100)))
		}
	}
}

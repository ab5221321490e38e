package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/graphfuse/graphfuse/shared/job"
)

// settingFlag keeps the texts given for one of a job's settings.
type settingFlag struct {
	job.Setting
	given []string
}

func (f *settingFlag) String() string { return strings.Join(f.given, ",") }

func (f *settingFlag) Set(text string) error {
	f.given = append(f.given, text)
	return nil
}

type settingFlags []*settingFlag

// addSettings gives command a flag for every setting. Those that are not shown
// exist too, so that the job can say where they do apply.
func addSettings(command *cobra.Command, shown func(job.Setting) bool) (flags settingFlags) {
	for _, s := range job.Settings() {
		if s.Help == "" {
			continue
		}
		value := &settingFlag{Setting: s}
		flag := command.Flags().VarPF(value, s.Flag, map[string]string{"out": "o"}[s.Name], s.Help)
		flag.Hidden = !shown(s)
		setGroup(flag, s.Group)
		if s.Type() == "bool" {
			flag.NoOptDefVal = "true"
		}
		if s.Choices != nil {
			// It fails only for a flag that is missing or has a completion already.
			_ = command.RegisterFlagCompletionFunc(s.Flag, cobra.FixedCompletions(s.Choices, cobra.ShellCompDirectiveNoFileComp))
		}
		flags = append(flags, value)
	}
	return flags
}

// apply replaces the settings of j that were given as flags.
func (flags settingFlags) apply(j *job.Job) error {
	for _, flag := range flags {
		if flag.given != nil {
			if err := flag.Setting.Set(j, flag.given...); err != nil {
				return err
			}
		}
	}
	return nil
}

// spreadWords rewrites "--to a b" as "--to a --to b", for the flags that take several words.
func spreadWords(root *cobra.Command, args []string) (spread []string) {
	command, _, err := root.Find(args)
	if err != nil {
		return args
	}
	repeated := ""
	for i := 0; i < len(args); i++ {
		word := args[i]
		switch {
		case word == "--":
			return append(spread, args[i:]...)
		case strings.HasPrefix(word, "--") && takesWords(command.Flags().Lookup(word[2:])) && i+1 < len(args):
			repeated, i = word, i+1
			spread = append(spread, word, args[i])
			continue
		case strings.HasPrefix(word, "-"):
			repeated = ""
		case repeated != "":
			spread = append(spread, repeated)
		}
		spread = append(spread, word)
	}
	return spread
}

func takesWords(flag *pflag.Flag) bool {
	if flag == nil {
		return false
	}
	setting, ok := flag.Value.(*settingFlag)
	return ok && setting.Words
}

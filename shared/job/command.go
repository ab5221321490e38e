package job

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Command returns a shell command that runs the job again, from where it first ran.
func (j Job) Command() string {
	if j.Labels != "" && slices.Equal(j.Hidden, []string{string(j.Target)}) {
		j.Hidden = nil // the labels imply it
	}
	words := []string{"graphfuse", string(j.Kind)}
	for _, s := range Settings() {
		value := reflect.Indirect(s.in(&j))
		if s.in(&j).IsZero() || s.Name == "id" || s.Name == "kind" {
			continue
		}
		items := []reflect.Value{value}
		if value.Kind() == reflect.Slice {
			items = nil
			for _, item := range value.Seq2() {
				items = append(items, item)
			}
		}
		for _, item := range items {
			spelled, ok := s.spell(item.Interface())
			if !ok {
				return "graphfuse run " + quote(Join(j.Out, SummaryFile))
			}
			words = append(words, spelled...)
		}
	}
	return strings.Join(words, " ")
}

// spell returns the words for one value. A setting without a flag has none, nor has an input with settings of its own.
func (s Setting) spell(value any) (words []string, ok bool) {
	if in, isInput := value.(Input); isInput {
		if in.URI == "" || !reflect.DeepEqual(in, Input{URI: in.URI}) {
			return nil, false
		}
		if value = in.URI; strings.HasPrefix(in.URI, "-") && in.URI != Stdin {
			value = "./" + in.URI
		}
	} else if s.Help == "" {
		return nil, false
	}
	if s.Help != "" {
		words = []string{s.String()}
	}
	if s.Type() == "bool" {
		return words, true
	}
	return append(words, quote(fmt.Sprint(value))), true
}

// quote returns text as one word of a POSIX shell.
func quote(text string) string {
	plain := func(r rune) bool {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("_-+.,/:@", r)
	}
	if text != "" && !slices.ContainsFunc([]rune(text), func(r rune) bool { return !plain(r) }) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

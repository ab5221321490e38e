package job

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var idPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9_-]+$`) })

const maxIDLength = 64

// Resolve checks the job and returns it with its defaults filled in. Resolving
// the result changes nothing. An analysis keeps its embedding settings as they
// were given, since it chooses the others itself.
func (j Job) Resolve() (Job, error) {
	j.Kind = cmp.Or(j.Kind, Embed)
	spec, err := j.Kind.Spec()
	if err != nil {
		return j, err
	}
	if err := cmp.Or(j.checkID(), j.checkSettings(spec), j.checkInputs(spec), j.checkOutput()); err != nil {
		return j, err
	}
	if !slices.Contains(spec.Without, "format") {
		j.Format = cmp.Or(j.Format, CSV)
	}
	switch {
	case spec.Answers:
		j.Analysis.defaults(j)
		err = j.Analysis.check(j)
	case spec.Embeds:
		j.Embedding = j.WithDefaults(j.HasAttributes())
	case j.Kind == Sample:
		err = j.resolveSampling()
	}
	return j, err
}

// HasAttributes reports whether the job reads covariates or features.
func (j Job) HasAttributes() bool {
	hasText := func(in Input) bool { return in.EdgeText != "" }
	return len(j.Covariates)+len(j.Features) > 0 || j.EdgeText != "" || slices.ContainsFunc(j.Graphs, hasText)
}

func (j Job) checkID() error {
	if j.ID != "" && (len(j.ID) > maxIDLength || !idPattern().MatchString(j.ID)) {
		return Errorf(InvalidJob, "id is %.80q: use up to %d letters, digits, hyphens and underscores", j.ID, maxIDLength)
	}
	return nil
}

func (j Job) checkSettings(spec Spec) error {
	method := j.Method
	if j.Kind != Tune && j.Saved == "" {
		method = cmp.Or(method, Joint)
	}
	for _, s := range Settings() {
		value := s.in(&j)
		if value.IsZero() {
			continue
		}
		if !spec.Takes(s) {
			return Errorf(InvalidJob, "%s does not apply to %s: it is for %s", s, j.Kind, strings.Join(s.takers(), ", "))
		}
		if s.Methods != nil && method != "" && !slices.Contains(s.Methods, method) {
			return Errorf(InvalidJob, "%s does not apply to --method %s: it is for %s", s, method, strings.Join(s.Methods, ", "))
		}
		if err := s.check(value); err != nil {
			return err
		}
	}
	if j.Dim < 0 {
		return j.Dim.Set(j.Dim.String())
	}
	return nil
}

// takers lists the kinds that take the setting.
func (s Setting) takers() (kinds []string) {
	for _, spec := range Specs {
		if spec.Takes(s) {
			kinds = append(kinds, string(spec.Kind))
		}
	}
	return kinds
}

func (j Job) checkInputs(spec Spec) error {
	if len(j.Graphs) < spec.Fewest || len(j.Graphs) > spec.Most {
		return Errorf(InvalidJob, "%s takes %d inputs, not %d. For example: graphfuse %s", j.Kind, spec.Most, len(j.Graphs), spec.Example)
	}
	inputs := slices.Concat(j.Graphs, j.Covariates, j.Features)
	if spec.Reads && len(inputs) == 0 && j.Saved == "" {
		return Errorf(InvalidJob, "%s needs a graph to read. For example: graphfuse %s", j.Kind, spec.Example)
	}
	for _, in := range inputs {
		if in.URI == "" && in.Edges == nil && in.Table == nil {
			return Errorf(InvalidJob, "an input has no uri: give its path or address")
		}
		for _, s := range inputSettings() {
			if value := s.in(&in); !value.IsZero() {
				if err := s.check(value); err != nil {
					return Errorf(InvalidJob, "%s: %v", in.URI, err)
				}
			}
		}
	}
	return nil
}

func (j Job) checkOutput() error {
	if j.Out == Stdin {
		return Errorf(InvalidJob, "a result is a folder, so --out cannot be standard output: give a path")
	}
	if j.Out == "" {
		if j.Report {
			return Errorf(InvalidJob, "--report needs a folder to go in: add --out")
		}
		return nil
	}
	for _, address := range j.Addresses() {
		if within(address, j.Out) {
			return Errorf(InvalidJob, "the result would replace %s, which this job reads: give another --out", address)
		}
	}
	for _, in := range slices.Concat(j.Graphs, j.Covariates, j.Features) {
		if j.Kind != Align && in.URI != "" && within(j.Out, in.URI) {
			return Errorf(InvalidJob, "the result would lie in %s, and be read as part of it next time: give another --out", in.URI)
		}
	}
	return nil
}

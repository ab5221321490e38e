package analysis

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/ingest"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/method"
	"github.com/graphfuse/graphfuse/shared/result"
)

// study is one analysis under way.
type study struct {
	env       method.Env
	job       job.Job
	data      *graph.Dataset
	described graph.Description
	saved     *saved // nil unless the job reuses an embedding

	result   *result.Result
	findings *result.Findings // within result
}

var questions = map[job.Kind]func(*study, context.Context) error{
	job.Links:   (*study).links,
	job.Cluster: (*study).cluster,
	job.Similar: (*study).similar,
	job.Predict: (*study).predict,
	job.Rank:    (*study).rank,
	job.Compare: (*study).compare,
	job.Changes: (*study).changes,
	job.Tune:    (*study).tune,
}

// Prepare returns the job by which the inputs are to be read.
func Prepare(j job.Job) job.Job {
	if j.Labels != "" && !slices.Contains(j.Hidden, string(j.Target)) {
		j.Hidden = append(slices.Clip(j.Hidden), string(j.Target))
	}
	return j
}

// Run answers a resolved job from its inputs, which a saved embedding may stand
// in for. The result's summary holds the settings used, and the analysis's own notes.
func Run(ctx context.Context, env method.Env, input *ingest.Input, j job.Job) (*result.Result, error) {
	answer, ok := questions[j.Kind]
	if !ok {
		return nil, job.Errorf(job.InvalidJob, "%s is no analysis", j.Kind)
	}
	s := &study{env: env, job: j, data: &graph.Dataset{}, result: &result.Result{}}
	s.findings = &s.result.Summary.Findings
	if input != nil {
		*s.data, s.described = *input.Dataset, input.Description
	}
	if j.Saved != "" {
		if err := s.loadSaved(ctx); err != nil {
			return nil, err
		}
	}
	if err := answer(s, ctx); err != nil {
		return nil, err
	}
	s.result.Summary.Job = s.job
	return s.result, nil
}

// say adds a line to the answer.
func (s *study) say(format string, args ...any) {
	s.result.Summary.Answer = append(s.result.Summary.Answer, fmt.Sprintf(format, args...))
}

// note tells the user what was left out or assumed.
func (s *study) note(format string, args ...any) {
	s.result.Summary.Notes = append(s.result.Summary.Notes, fmt.Sprintf(format, args...))
}

// table adds a file to the result.
func (s *study) table(name string, rows int, columns ...result.Column) {
	s.result.Tables = append(s.result.Tables, result.Table{Name: name, Rows: rows, Columns: columns})
}

// vertex looks up an id that the user gave with a flag.
func (s *study) vertex(flag, id string) (int, error) {
	v, ok := s.data.IDs.Lookup(strings.TrimSpace(id))
	if !ok {
		return 0, job.Errorf(job.BadInput, "%s %q is no vertex: give an id as the inputs spell it, such as %q", flag, id, s.data.IDs.At(0))
	}
	return v, nil
}

// chosenGraphs returns the positions of the graphs that --graph names, or of all without it.
func (s *study) chosenGraphs() ([]int, error) {
	if len(s.data.Graphs) == 0 {
		return nil, job.Errorf(job.InvalidJob, "%s needs the edges too: give the graph's file", s.job.Kind)
	}
	var chosen []int
	var names []string
	for i, g := range s.data.Graphs {
		if s.job.Graph == "" || s.job.Graph == g.Name || s.job.Graph == g.Series {
			chosen = append(chosen, i)
		}
		names = append(names, g.Name)
	}
	if chosen == nil {
		return nil, job.Errorf(job.InvalidJob, "no graph is called %q: give --graph one of %s", s.job.Graph, listed(names, 20))
	}
	return chosen, nil
}

// columnIDs returns the ids of a graph's columns.
func columnIDs(data *graph.Dataset, shape graph.Shape) *graph.IDs {
	if shape == graph.TwoMode || shape == graph.Hypergraph {
		return data.Columns
	}
	return data.IDs
}

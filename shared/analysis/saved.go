package analysis

import (
	"cmp"
	"context"
	"math"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/ingest"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/shared/store"
)

// saved is an earlier embedding, with a row for each vertex of this job.
type saved struct {
	embedding
	summary result.Summary // zero for vectors from elsewhere
}

func (s *study) loadSaved(ctx context.Context) error {
	given := s.job.Embedding
	given.Seed = 0
	if !reflect.ValueOf(given).IsZero() {
		return job.Errorf(job.InvalidJob, "--embedding reuses %s as it is, so settings such as --dim and --method cannot apply: leave out one or the other", s.job.Saved)
	}
	ids, vectors, err := ingest.ReadVectors(ctx, s.env.Source, s.job.Saved)
	if err != nil {
		return err
	}
	if err := checkSize(floats.Norm(vectors.Data, math.Inf(1)), "rescale those in "+s.job.Saved); err != nil {
		return err
	}
	if s.data.IDs == nil || s.data.IDs.Len() == 0 {
		s.data.IDs, s.result.Summary.Vertices = ids, ids.Len()
	}
	x, missing := tall.New(s.data.IDs.Len(), vectors.D), 0
	for v := range x.N {
		if row, ok := ids.Lookup(s.data.IDs.At(v)); ok {
			x.SetRow(v, vectors.Row(row))
		} else {
			missing++
		}
	}
	if missing == x.N {
		return disjoint(s.job.Saved, ids, s.data.IDs)
	}
	if missing > 0 {
		s.note("%s has no vector for %d of the %d vertices; they sit at the origin", s.job.Saved, missing, x.N)
	}
	s.saved = &saved{embedding: embedding{&result.Embedding{IDs: s.data.IDs, Positions: x, Release: func() {}}, x}}
	if s.saved.summary, err = s.summaryOf(ctx, s.job.Saved); s.saved.summary.Spectrum != nil {
		s.saved.Spectrum = *s.saved.summary.Spectrum
	}
	s.saved.Dim = x.D
	return err
}

// disjoint is the error for a file that shares no id with the inputs.
func disjoint(uri string, its, ours *graph.IDs) error {
	return job.Errorf(job.BadInput, "%s shares no id with the inputs: it has %s, and they have %s; use the same ids in both",
		uri, firstFew(its.Len(), its.At), firstFew(ours.Len(), ours.At))
}

// summaryOf reads the summary of a result folder, or the one beside a result's
// embedding file. It is zero where there is none.
func (s *study) summaryOf(ctx context.Context, uri string) (result.Summary, error) {
	if name := path.Base(filepath.ToSlash(uri)); strings.HasPrefix(name, "embedding.") {
		uri = cmp.Or(strings.TrimSuffix(uri, name), ".")
	}
	files, err := s.env.Source.List(ctx, uri)
	if err != nil && !job.CodeOf(err).UsersFault() {
		return result.Summary{}, err
	}
	if !slices.ContainsFunc(files, func(file string) bool { return path.Base(filepath.ToSlash(file)) == store.SummaryFile }) {
		return result.Summary{}, nil
	}
	summary, err := result.ReadSummary(ctx, s.env.Source, uri)
	if err != nil {
		return result.Summary{}, err
	}
	return *summary, nil
}

// settingsOf returns the settings behind a result's embedding.
func settingsOf(summary result.Summary) job.Embedding {
	return *cmp.Or(summary.Winner, &summary.Job.Embedding)
}

// refuseLeak fails if a covariate of this name went into the vectors at uri,
// or into those that they were made from.
func (s *study) refuseLeak(ctx context.Context, uri, column string) error {
	const longestChain = 16
	for link, at := 0, uri; at != "" && link < longestChain; link++ {
		summary, err := s.summaryOf(ctx, at)
		if err != nil {
			return err
		}
		for _, table := range summary.Covariates {
			if slices.ContainsFunc(table.Columns, func(c graph.ColumnSummary) bool { return strings.EqualFold(c.Name, column) }) {
				return job.Errorf(job.BadInput, "the vectors in %s were made from the column %q, so predicting it from them would prove nothing: embed again with --exclude %s, or give the inputs in their place", uri, column, column)
			}
		}
		at = cmp.Or(summary.Job.Saved, summary.Job.VectorsFile())
	}
	return nil
}

// canEmbedAgain reports whether the inputs and settings behind the job's embedding are all at hand.
func (s *study) canEmbedAgain() bool {
	if s.saved == nil {
		return true
	}
	then, now := s.saved.summary, s.described
	return s.settings().Method != "" && portable(s.settings()) && then.Vertices == now.Vertices &&
		len(then.Graphs) == len(now.Graphs) && len(then.Covariates) == len(now.Covariates) && len(then.Features) == len(now.Features)
}

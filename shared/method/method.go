package method

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/graphfuse/graphfuse/shared/eigen"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/shared/shard"
	"github.com/graphfuse/graphfuse/shared/store"
)

// Env is where an embedding runs. Its zero value is this machine.
type Env struct {
	Fleet  shard.Fleet  // nil: direct calls
	Blocks int          // zero: by the input's size
	Source store.Source // opens a job's reference and vectors file
	// Checkpoints, if set, lets a long solve resume after its run is lost.
	Checkpoints Checkpoints
}

func (env Env) withDefaults() Env {
	if env.Fleet == nil {
		env.Fleet = shard.Direct{}
	}
	if env.Source == nil {
		env.Source = store.Local{}
	}
	return env
}

// Checkpoints keeps blobs from one attempt at a job to the next.
type Checkpoints interface {
	// Save stores a blob under a name of letters, digits and hyphens. The blob
	// replaces an earlier one only once write has returned nil.
	Save(ctx context.Context, name string, write func(io.Writer) error) error
	// Open returns the last blob saved under a name, or nil if there is none.
	Open(ctx context.Context, name string) (io.ReadCloser, error)
}

var methods = map[string]func(*run) error{
	job.Joint:          (*run).joint,
	job.Separate:       (*run).separate,
	job.Aligned:        (*run).aligned,
	job.Omnibus:        (*run).omnibus,
	job.MDS:            (*run).mds,
	job.MASE:           (*run).mase,
	job.Centroid:       (*run).centroid,
	job.Correspondence: (*run).correspondence,
}

// Embed returns one vector for each vertex. Unset settings take their defaults.
// The caller must call the embedding's Release.
func Embed(ctx context.Context, env Env, data *graph.Dataset, settings job.Embedding) (*result.Embedding, error) {
	t, err := newTask(ctx, env, data, settings)
	if err != nil {
		return nil, err
	}
	embedding, err := t.attempt(ctx, t.needsDouble())
	if errors.Is(err, eigen.ErrPrecision) {
		return t.attempt(ctx, true)
	}
	return embedding, err
}

// task is what an embedding needs before it has a run.
type task struct {
	job.Embedding
	env    Env
	data   *graph.Dataset
	blocks []*block

	reference *reference // or nil
	vectors   *vectors   // a centroid's file, or nil
}

func newTask(ctx context.Context, env Env, data *graph.Dataset, settings job.Embedding) (t *task, err error) {
	t = &task{Embedding: settings.WithDefaults(data.HasAttributes()), env: env.withDefaults(), data: data}
	if err := t.check(); err != nil {
		return nil, err
	}
	if err := cmp.Or(t.readReference(ctx), t.readVectors(ctx)); err != nil {
		return nil, err
	}
	return t, t.describe(ctx)
}

// check refuses settings that contradict each other or the data.
func (t *task) check() error {
	refuse := func(format string, args ...any) error { return job.Errorf(job.InvalidJob, format, args...) }
	switch {
	case methods[t.Method] == nil:
		return refuse("there is no method %q", t.Method)
	case t.data.IDs.Len() == 0:
		return job.Errorf(job.BadInput, "the inputs have no vertices")
	case len(t.data.Graphs) == 0 && (!t.data.HasAttributes() || (t.Method != job.Joint && t.Method != job.Separate)):
		return refuse("--method %s needs a graph", t.Method)
	case t.Reference != "" && (t.Views || t.SaveBasis):
		return refuse("--views and --save-basis need a solve, and --reference makes none: leave one out")
	case t.Coordinates != "" && t.Scale != job.ScaleDegree:
		return refuse("--coordinates does not apply to --scale %s, which gives the SVD embedding of the table itself", t.Scale)
	case (t.Vectors == job.VectorsCovariates || t.Vectors == job.VectorsBoth) && !t.data.HasAttributes():
		return refuse("--vectors %s needs --covariates or --features", t.Vectors)
	case t.Method == job.Centroid && t.Vectors != job.VectorsCovariates && t.Vectors != job.VectorsBoth && t.data.HasAttributes():
		return refuse("--vectors %s would ignore the covariates and features: leave them out, or use --vectors both", t.Vectors)
	case t.CombineFunc != nil && t.Combine != "":
		return refuse("set Combine or CombineFunc, not both")
	}
	return nil
}

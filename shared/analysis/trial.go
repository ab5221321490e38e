package analysis

import (
	"context"
	"math"

	"github.com/graphfuse/graphfuse/shared/analysis/regress"
	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/batch"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/method"
	"github.com/graphfuse/graphfuse/shared/raw"
	"github.com/graphfuse/graphfuse/shared/result"
)

// objective is the paper's β: the data to embed, and one way to score the outcome.
type objective struct {
	Data *graph.Dataset

	Vertices raw.Slice[int32] // those whose labels the search may see
	Target   regress.Target

	Links *linkTest // whose Data is left out, being this one

	custom func(context.Context, job.Trial) (float64, error)
}

func (o *objective) score(ctx context.Context, x *tall.Matrix, settings job.Embedding) (regress.Score, error) {
	switch {
	case o.custom != nil:
		return o.ask(ctx, x, settings)
	case o.Links != nil:
		test := *o.Links
		test.Data = o.Data
		found, err := test.examine(ctx, x, settings)
		if err != nil {
			return regress.Score{}, err
		}
		return found.auc(ctx)
	}
	_, score, err := regress.Choose(ctx, design(x).Pick(o.Vertices), o.Target)
	return score, err
}

// ask calls the user's function.
func (o *objective) ask(ctx context.Context, x *tall.Matrix, settings job.Embedding) (regress.Score, error) {
	dense, err := result.Gather(ctx, x)
	if err != nil {
		return regress.Score{}, err
	}
	trial := job.Trial{Settings: settings, IDs: make([]string, x.N), Vectors: make([][]float64, x.N)}
	for v := range x.N {
		trial.IDs[v], trial.Vectors[v] = o.Data.IDs.At(v), dense.Row(v)
	}
	value, err := o.custom(ctx, trial)
	if err == nil && (math.IsNaN(value) || math.IsInf(value, 0)) {
		err = job.Errorf(job.InvalidJob, "the objective function gave %v for %s: return a finite number", value, flagsOf(settings))
	}
	return regress.Score{Value: value, Loss: -value}, err
}

// trial is one embedding and its score.
type trial struct {
	Settings job.Embedding
	regress.Score
}

// solve is one embedding to make. The leading columns of a joint embedding
// are one too, so it is also scored at each of the smaller dimensions.
type solve struct {
	Settings job.Embedding
	Smaller  []job.Dim
}

// outcome is a solve's trials, or why these settings do not suit the data.
type outcome struct {
	Trials  []trial
	Refusal *job.Error
}

// wave is the input of a batch of solves.
type wave struct {
	Objective *objective
	Solves    []solve
}

var runWave = batch.Define("tune", func(ctx context.Context, w *wave, index int) (outcome, error) {
	return w.Objective.try(quiet(ctx), method.Env{}, w.Solves[index])
})

func (o *objective) try(ctx context.Context, env method.Env, one solve) (found outcome, err error) {
	e, err := embed(ctx, env, o.Data, rough(one.Settings))
	if code := job.CodeOf(err); code.UsersFault() || code == job.NotConverged {
		return outcome{Refusal: &job.Error{Code: code, Message: err.Error()}}, nil
	}
	if err != nil {
		return found, err
	}
	for i := range 1 + len(one.Smaller) {
		t, x := trial{Settings: one.Settings}, e.x
		if i < len(one.Smaller) {
			t.Settings.Dim = one.Smaller[i]
			x = x.Leading(int(t.Settings.Dim))
		}
		if t.Score, err = o.score(ctx, x, t.Settings); err != nil {
			return found, err
		}
		found.Trials = append(found.Trials, t)
	}
	return found, nil
}

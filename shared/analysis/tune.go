package analysis

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/graphfuse/graphfuse/shared/analysis/regress"
	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/batch"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/result"
)

// exam scores the winner on data that the search did not see, and counts that data.
type exam func(ctx context.Context, settings job.Embedding, x *tall.Matrix) (regress.Score, int, error)

// tuner climbs from each method's start towards better settings.
type tuner struct {
	*study
	space     space
	objective *objective
	trials    []trial
	refusal   error // the first
}

func (s *study) tune(ctx context.Context) error {
	t := &tuner{study: s, objective: &objective{Data: s.data, custom: s.job.ObjectiveFunc}}
	var examine exam
	var err error
	switch {
	case s.job.ObjectiveFunc != nil:
		s.findings.Measure = "objective"
	case s.job.Objective == job.ObjectiveLinks:
		examine, err = t.aimAtLinks(ctx)
	default:
		examine, err = t.aimAtLabels(ctx)
	}
	if err != nil {
		return err
	}
	t.space = space{s.data, s.job.Embedding, map[string]bool{}}
	if err := t.search(progress.Part(ctx, 0, 0.9)); err != nil {
		return err
	}
	ranked := rankTrials(t.trials)
	winner := t.trials[ranked[0]]
	e, err := embed(progress.Part(ctx, 0.9, 1), s.env, s.data, winner.Settings)
	if err != nil {
		return err
	}
	s.result.Embedding = e.Embedding
	s.findings.Trials, s.findings.Winner, s.findings.SearchScore = len(t.trials), &winner.Settings, &winner.Value
	s.say("Best of %d trials: %s.", len(t.trials), flagsOf(winner.Settings))
	t.tabulate(ranked)
	if examine == nil {
		s.say("Your function gave it %.4g. That chose it, so test it on other data.", winner.Value)
	} else {
		score, count, err := examine(quiet(ctx), winner.Settings, e.x)
		if err != nil {
			return err
		}
		s.findings.Score, s.findings.Scored = &score.Value, count
		s.say("Its %s is %.3f ± %.3f on %d cases that the search did not see, and was %.3f in the search.", s.findings.Measure, score.Value, score.Error, count, winner.Value)
	}
	return t.saveJob(winner.Settings)
}

// aimAtLabels keeps a fifth of the labels from the search.
func (t *tuner) aimAtLabels(ctx context.Context) (exam, error) {
	const fewest, mostSearched = 2 * fewestLabels, 5000
	l, err := t.readLabels(ctx)
	if err != nil {
		return nil, err
	}
	if len(l.vertices) < fewest {
		return nil, job.Errorf(job.BadInput, "%s gives %q for %d vertices: tune needs at least %d labels, to keep some for a final test", t.job.Labels, l.name, len(l.vertices), fewest)
	}
	seen, unseen := regress.Split(l.target, 0)
	searched := seen[:min(len(seen), mostSearched)]
	t.objective.Target, t.findings.Measure = l.target.Pick(searched), l.measure()
	for _, row := range searched {
		t.objective.Vertices = append(t.objective.Vertices, l.vertices[row])
	}
	return func(ctx context.Context, _ job.Embedding, x *tall.Matrix) (regress.Score, int, error) {
		x = design(x).Pick(l.vertices)
		model, err := regress.Train(ctx, x.Pick(seen), l.target.Pick(seen))
		if err != nil {
			return regress.Score{}, 0, err
		}
		return regress.Judge(model.Predict(x.Pick(unseen)), l.target.Pick(unseen)), len(unseen), nil
	}, nil
}

// aimAtLinks hides one part of the edges for the final test, and of the rest another for the search.
func (t *tuner) aimAtLinks(ctx context.Context) (exam, error) {
	const fewest = 100
	target, network, err := t.linkTarget()
	if err != nil {
		return nil, err
	}
	if network.Count() < fewest {
		return nil, job.Errorf(job.BadInput, "%s has %d edges: tune needs at least %d to hide some twice, or else --labels", t.job.Graph, network.Count(), fewest)
	}
	h, err := t.newHoldout(target, network)
	if err != nil {
		return nil, err
	}
	final, err := h.hide(ctx, 0, 1, t.job.Seed)
	if err != nil {
		return nil, err
	}
	h.Data = final.Data
	searched, err := h.hide(ctx, 1, 2, t.job.Seed)
	t.objective.Data, t.objective.Links, t.findings.Measure = searched.Data, &searched, "auc"
	searched.Data = nil
	return func(ctx context.Context, settings job.Embedding, _ *tall.Matrix) (regress.Score, int, error) {
		e, err := embed(ctx, t.env, final.Data, rough(settings))
		if err != nil {
			return regress.Score{}, 0, err
		}
		score, err := (&objective{Data: final.Data, Links: &final}).score(ctx, e.x, settings)
		return score, len(final.Present), err
	}, err
}

// search tries the starts, and then the neighbours of the leading trials
// until those have none left. The first solve may overrun the budget.
func (t *tuner) search(ctx context.Context) error {
	const leading, mostTrials = 3, 300
	started, budget := time.Now(), t.job.TimeBudget()
	limited, cancel := context.WithTimeout(ctx, budget)
	defer cancel()
	next := t.space.starts()
	if len(next) == 0 {
		return job.Errorf(job.InvalidJob, "no method takes all of %s: leave some out", flagsOf(t.job.Embedding))
	}
	for len(t.trials) == 0 && len(next) > 0 {
		found, err := t.objective.try(quiet(ctx), t.env, next[0])
		if err != nil {
			return err
		}
		t.record(found)
		next = next[1:]
	}
	if len(t.trials) == 0 {
		return t.refusal
	}
	for first := true; (first || len(next) > 0) && len(t.trials) < mostTrials; first = false {
		err := t.run(limited, next)
		if ctx.Err() == nil && errors.Is(limited.Err(), context.DeadlineExceeded) {
			t.note("the budget of %s ended the search; a longer one may find better settings", t.job.Budget)
			return nil
		}
		if err != nil {
			return err
		}
		progress.Report(ctx, progress.Solve, min(1, time.Since(started).Seconds()/budget.Seconds()))
		next = nil
		for rank, i := range rankTrials(t.trials) {
			if rank < leading && len(next) == 0 {
				next = t.space.around(t.trials[i].Settings)
			}
		}
	}
	return nil
}

// run records, in order, the solves that finish.
func (t *tuner) run(ctx context.Context, solves []solve) (err error) {
	outcomes := make([]outcome, len(solves))
	if t.objective.custom != nil {
		ctx = batch.With(ctx, nil)
	}
	if portable(t.space.fixed) && len(solves) > 0 {
		err = runWave.Map(ctx, &wave{t.objective, solves}, len(solves), func(i int, found outcome) error {
			outcomes[i] = found
			return nil
		})
	} else {
		for i := 0; i < len(solves) && err == nil; i++ {
			outcomes[i], err = t.objective.try(quiet(ctx), t.env, solves[i])
		}
	}
	for _, found := range outcomes {
		t.record(found)
	}
	return err
}

func (t *tuner) record(found outcome) {
	if t.trials = append(t.trials, found.Trials...); found.Refusal != nil && t.refusal == nil {
		t.refusal = found.Refusal
	}
}

// rankTrials returns the trials' places, the best first. A score within one
// standard error of the highest is no worse, so the smoother loss orders those.
// Of the trials within a hundredth of the least loss, the smallest goes first.
func rankTrials(trials []trial) []int {
	highest := slices.MaxFunc(trials, func(a, b trial) int { return cmp.Compare(a.Value, b.Value) })
	tier := func(i int) float64 { return min(trials[i].Value, highest.Value-highest.Error) }
	ranked, least := make([]int, len(trials)), math.Inf(1)
	for i := range ranked {
		if ranked[i] = i; trials[i].Value >= highest.Value-highest.Error {
			least = min(least, trials[i].Loss)
		}
	}
	loss := func(i int) float64 { return max(trials[i].Loss, least+math.Abs(least)/100) }
	slices.SortStableFunc(ranked, func(a, b int) int {
		first, second := trials[a].Settings, trials[b].Settings
		return cmp.Or(cmp.Compare(tier(b), tier(a)), cmp.Compare(loss(a), loss(b)),
			cmp.Compare(first.Dim, second.Dim), cmp.Compare(first.Rounds, second.Rounds), cmp.Compare(trials[a].Loss, trials[b].Loss))
	})
	return ranked
}

// tabulate lists the trials, the best first.
func (t *tuner) tabulate(ranked []int) {
	at := func(row int) *trial { return &t.trials[ranked[row]] }
	t.table("trials", len(ranked),
		result.Column{Name: "trial", Integer: func(row int) int64 { return int64(ranked[row]) + 1 }},
		result.Column{Name: "method", Text: func(row int) string { return at(row).Settings.Method }},
		result.Column{Name: "dim", Integer: func(row int) int64 { return int64(at(row).Settings.Dim) }},
		result.Column{Name: "scale", Text: func(row int) string { return at(row).Settings.Scale }},
		result.Column{Name: "score", Number: func(row int) float64 { return at(row).Value }},
		result.Column{Name: "error", Number: func(row int) float64 { return at(row).Error }},
		result.Column{Name: "loss", Number: func(row int) float64 { return at(row).Loss }},
		result.Column{Name: "winner", Flag: func(row int) bool { return row == 0 }},
		result.Column{Name: "settings", Text: func(row int) string { return flagsOf(at(row).Settings) }},
	)
}

// saveJob adds job.yaml, which embeds the same inputs with the winner's settings.
func (t *tuner) saveJob(winner job.Embedding) error {
	j := job.Job{Kind: job.Embed, Inputs: t.job.Inputs, Embedding: winner}
	if t.job.Labels != "" {
		j.Target, j.EdgeTarget = j.EdgeTarget, ""
	}
	text, err := j.YAML(t.job.Out)
	t.result.Files = append(t.result.Files, result.File{Name: "job.yaml", Write: result.Bytes(text)})
	return err
}

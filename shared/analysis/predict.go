package analysis

import (
	"cmp"
	"context"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/graphfuse/graphfuse/shared/analysis/regress"
	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/result"
)

// significance is the p-value at which an answer says yes.
const significance = 0.05

func (s *study) predict(ctx context.Context) error {
	l, err := s.readLabels(ctx)
	if err != nil {
		return err
	}
	e, err := s.embedding(progress.Part(ctx, 0, 0.7))
	if err != nil {
		return err
	}
	if s.saved != nil && s.saved.summary.Job.Kind == job.Tune && strings.EqualFold(string(s.saved.summary.Job.Target), l.name) {
		s.note("%s was tuned for %s, which flatters the score and the p-value here: the score in its own summary is the fair one", s.job.Saved, l.name)
	}
	x := design(e.x)
	seen := x.Pick(l.vertices)
	score, err := regress.CrossValidate(ctx, seen, l.target)
	if err != nil {
		return err
	}
	const tested = 10_000 // labels; the test has all the power it needs by then
	n := min(seen.N, tested)
	p, err := regress.PermutationTest(ctx, seen.Slice(0, n), regress.Target{Classes: l.target.Classes, Values: l.target.Values[:n]}, s.job.Replicates, uint64(s.job.Seed))
	if err != nil {
		return err
	}
	s.findings.Score, s.findings.Measure, s.findings.Scored, s.findings.PValue = &score.Value, l.measure(), seen.N, &p
	s.sayPrediction(l, score, p)
	if err := s.scoreCovariates(quiet(ctx), l); err != nil {
		return err
	}
	model, err := regress.Train(ctx, seen, l.target)
	if err != nil {
		return err
	}
	return s.tabulatePredictions(ctx, l, model, x)
}

// design returns the rows that models see: 1, the vertex's direction, and the
// logarithm of its length, which measures activity. No label has a part in them.
func design(x *tall.Matrix) *tall.Matrix {
	const lengthWeight = 0.3 // beside all the directions together
	unit, lengths := directions(x)
	typical, centre := cmp.Or(stat.Mean(lengths, nil), 1), make([]float64, x.D)
	row, placed := make([]float64, x.D), 0.0
	for v, length := range lengths {
		floats.AddScaled(centre, 1/float64(x.N), unit.Row(v, row))
		if length > 0 {
			placed++
		}
		lengths[v] = math.Log(length/typical + 0.1)
	}
	spread := math.Sqrt(max(1e-4, placed/float64(x.N)-floats.Dot(centre, centre)))
	mean, deviation := stat.PopMeanStdDev(lengths, nil)
	return unit.Map(x.D+2, func(v int, from, to []float64) {
		to[0], to[1] = 1, lengthWeight*(lengths[v]-mean)/max(deviation, 1e-2)
		floats.Scale(1/spread, floats.SubTo(to[2:], from, centre))
	})
}

func (s *study) sayPrediction(l *labels, score regress.Score, p float64) {
	gain := score.Value
	if l.classes == nil {
		name := l.name
		if l.logged {
			name = "the logarithm of " + name
		}
		s.say("R² for %s is %.3f ± %.3f, cross-validated on %d vertices.", name, score.Value, score.Error, len(l.vertices))
	} else {
		counts := make([]float64, len(l.classes))
		for _, class := range l.target.Values {
			counts[int(class)]++
		}
		baseline := floats.Max(counts) / float64(len(l.vertices))
		s.findings.Baseline, gain = &baseline, score.Value-baseline
		s.say("Accuracy for %s is %.3f ± %.3f, cross-validated on %d vertices; guessing the commonest of %d classes gives %.3f.",
			l.name, score.Value, score.Error, len(l.vertices), len(l.classes), baseline)
	}
	switch {
	case p > significance:
		s.say("There is no evidence that the embedding predicts it (p = %.3g).", p)
	case gain <= 0:
		s.say("The embedding is related to it (p = %.3g), but too weakly to predict it.", p)
	default:
		s.say("The embedding predicts it (p = %.3g).", p)
	}
}

// scoreCovariates scores the same kind of model on the covariates and features without the graphs.
func (s *study) scoreCovariates(ctx context.Context, l *labels) error {
	if !s.data.HasAttributes() || len(s.data.Graphs) == 0 {
		return nil
	}
	const dim = 64
	attributes := &graph.Dataset{IDs: s.data.IDs, Tables: s.data.Tables, Features: s.data.Features}
	e, err := embed(ctx, s.env, attributes, rough(job.Embedding{Dim: job.Dim(min(dim, attributeCount(attributes), attributes.IDs.Len())), Seed: s.job.Seed}))
	if err != nil {
		return err
	}
	x := design(e.x)
	if len(attributes.Features) == 0 { // a table's columns are amounts, not counts to be normalised
		size := cmp.Or(typicalLength(e.x), 1)
		x = e.x.Map(e.x.D+1, func(_ int, from, to []float64) {
			to[0] = 1
			floats.ScaleTo(to[1:], 1/size, from)
		})
	}
	score, err := regress.CrossValidate(ctx, x.Pick(l.vertices), l.target)
	s.findings.CovariatesScore = &score.Value
	s.say("The covariates alone give %.3f.", score.Value)
	return err
}

// attributeCount returns how many columns the covariates and features make, or 1 if none.
func attributeCount(data *graph.Dataset) (count int) {
	for _, table := range data.Tables {
		count += len(table.Numbers)
		for _, column := range table.Categories {
			count += len(column.Levels)
		}
	}
	for _, features := range data.Features {
		count += features.Names.Len()
	}
	return max(1, count)
}

func (s *study) tabulatePredictions(ctx context.Context, l *labels, model *regress.Model, x *tall.Matrix) error {
	predictions, probabilities := make([]float64, x.N), make([]float64, x.N)
	err := parallel.Ranges(ctx, x.N, tall.Chunk, func(_, lo, hi int) error {
		outputs := model.Predict(x.Slice(lo, hi))
		row := make([]float64, outputs.D)
		for v := lo; v < hi; v++ {
			if outputs.Row(v-lo, row); l.classes == nil {
				predictions[v] = l.amount(row[0])
			} else {
				class := floats.MaxIdx(row)
				predictions[v], probabilities[v] = float64(class), row[class]
			}
		}
		return nil
	})
	id := result.Column{Name: "id", Text: s.data.IDs.At}
	if l.classes == nil {
		s.table("predictions", x.N, id, numbers("prediction", predictions), numbers("known", l.known))
	} else {
		s.table("predictions", x.N, id, levelColumn("prediction", l.classes, predictions), numbers("probability", probabilities), levelColumn("known", l.classes, l.known))
	}
	if missing := floats.Count(math.IsNaN, l.known); missing > 0 {
		s.say("Predicted the %d vertices that had no value.", missing)
	}
	return err
}

// levelColumn names the level that each value numbers. NaN is an empty cell.
func levelColumn(name string, levels []string, values []float64) result.Column {
	return result.Column{Name: name, Text: func(row int) string {
		if math.IsNaN(values[row]) {
			return ""
		}
		return levels[int(values[row])]
	}}
}

package analysis_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/graphfuse/graphfuse/shared/job"
)

func predictJob(labels, target string, n int) job.Job {
	j := jobOn(job.Predict, draw(source(1), n, false, blocks(3, 0, 0.3, 0.02)))
	j.Labels, j.Target, j.Dim = labels, job.Text(target), 6
	return j
}

func TestPredictKeepsTheTargetOutOfTheEmbedding(t *testing.T) {
	table := people(t, 240)
	for target, want := range map[string][2]float64{"team": {0.97, 1}, "pay": {0.8, 0.92}, "NOISE": {-0.1, 0.03}} {
		j := predictJob(table, target, 240)
		j.Covariates = []job.Input{{URI: table}}
		s := run(t, j).Summary
		if *s.Score < want[0] || *s.Score > want[1] || *s.PValue < 0.01 != (want[0] > 0) || s.CovariatesScore == nil || *s.CovariatesScore > want[1] {
			t.Errorf("%s: %v", target, s.Answer)
		}
	}
	j := predictJob(table, "4", 240)
	j.Covariates = []job.Input{{URI: table}}
	refused(t, j, "write --target noise")
}

func TestPredictRefusesVectorsMadeFromTheTarget(t *testing.T) {
	table := people(t, 90)
	embed := jobOn(job.Embed, predictJob("", "", 90).Graphs...)
	embed.Covariates, embed.Exclude, embed.Dim = []job.Input{{URI: table}}, job.Texts{"team"}, 4
	j := job.Job{Kind: job.Predict}
	j.Saved, j.Labels, j.Target = save(t, embed), table, "team"
	if s := run(t, j).Summary; *s.Score < 0.9 {
		t.Error(s.Answer)
	}
	reused := save(t, j)
	j.Target = "noise"
	for _, j.Saved = range []string{j.Saved, j.Saved + "/embedding.csv", reused} {
		refused(t, j, `made from the column "noise"`)
	}
}

func TestPredictFillsMissingValues(t *testing.T) {
	labels := file(t, "labels.csv", "id,team,pay", 60, func(v int) string { return fmt.Sprintf("%d,%d,%g", v, 7+v%3, 1e9+0.5+float64(v%3)) })
	r := run(t, predictJob(labels, "team", 150))
	amounts, teams := values(t, run(t, predictJob(labels, "pay", 150)), "predictions", "prediction"), values(t, r, "predictions", "prediction")
	for row, id := range values(t, r, "predictions", "id") {
		if group := float64(int(id) % 3); teams[row] != 7+group || math.Abs(amounts[row]-1e9-0.5-group) > 0.6 {
			t.Errorf("vertex %g: team %g and pay %f", id, teams[row], amounts[row])
		}
	}
}

func TestPredictIsCalibrated(t *testing.T) {
	manyRuns(t)
	ps, j := make([]float64, 100), predictJob("", "y", 45)
	for seed := range ps {
		random := source(seed)
		j.Labels = file(t, "labels.csv", "id,y", 45, func(v int) string { return fmt.Sprint(v, ",", random.ExpFloat64()) })
		j.Replicates, j.Seed = 39, int64(seed)
		ps[seed] = *run(t, j).Summary.PValue
	}
	calibrated(t, ps)
}

func TestPredictSaysWhatLabelsLack(t *testing.T) {
	for words, c := range map[string]struct {
		rows int
		line func(v int) string
	}{
		"at least 10 labels": {9, func(v int) string { return fmt.Sprint(v, ",", v%2) }},
		"at least two":       {30, func(v int) string { return fmt.Sprint(v, ",same") }},
		"30 classes":         {30, func(v int) string { return fmt.Sprint(v, ",name", v) }},
		"shares no id":       {30, func(v int) string { return fmt.Sprint("x", v, ",", v%2) }},
	} {
		refused(t, predictJob(file(t, "labels.csv", "id,y", c.rows, c.line), "y", 30), words)
	}
}

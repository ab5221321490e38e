package analysis

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/graphfuse/graphfuse/shared/analysis/regress"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/result"
)

// environmentColumns returns the environment as columns of changes.csv.
func environmentColumns(environment *graph.Table) (columns []result.Column) {
	if environment == nil {
		return nil
	}
	for _, column := range environment.Numbers {
		columns = append(columns, numbers(column.Name, column.Values))
	}
	for _, column := range environment.Categories {
		columns = append(columns, levelColumn(column.Name, column.Levels, codeValues(column.Codes)))
	}
	for i, column := range columns {
		if slices.Contains([]string{"window", "score", "flagged", "volume"}, column.Name) {
			columns[i].Name = "environment_" + column.Name
		}
	}
	return columns
}

// relateEnvironment asks of each column whether the network changes most when that column does.
func (s *study) relateEnvironment(t *timeline) {
	if s.data.Environment == nil {
		return
	}
	for _, column := range s.data.Environment.Numbers {
		s.relate(t, column.Name, column.Values, math.Inf(1))
	}
	for _, column := range s.data.Environment.Categories {
		s.relate(t, column.Name, codeValues(column.Codes), 1)
	}
}

// relate correlates the scores with the sizes of a column's steps, none counting for more than largest.
func (s *study) relate(t *timeline, name string, values []float64, largest float64) {
	var steps, scores []float64
	for i := 1; i < len(values); i++ {
		if step := math.Abs(values[i] - values[i-1]); !math.IsNaN(step) {
			// Rounding keeps the equal steps of 0.1, 0.2, 0.3 tied.
			steps, scores = append(steps, float64(float32(min(step, largest)))), append(scores, t.scores[i])
		}
	}
	rho, p := shiftTest(steps, scores)
	if math.IsNaN(rho) {
		s.note("%s cannot be related to the changes: it needs at least three steps from one window to the next, of different sizes", name)
		return
	}
	s.findings.Correlations = append(s.findings.Correlations, result.Correlation{Name: name, Spearman: rho, PValue: p})
	s.say("Changes in %s have a rank correlation of %.2f with the score (p = %.3g).", name, rho, p)
}

// shiftTest returns Spearman's correlation, or NaN, and its two-sided p-value
// among the circular shifts of one series, which keep the dependence within each.
// The series is joined to its mirror image: a jump where its ends meet would
// triple the false alarms between two series that drift.
func shiftTest(a, b []float64) (rho, p float64) {
	const mostShifts = 1000
	n := len(a)
	if n < 3 {
		return math.NaN(), 1
	}
	a, b = ranks(a), ranks(b)
	mirrored := slices.Clone(b)
	slices.Reverse(mirrored)
	b = slices.Concat(b, mirrored, b)
	rho = stat.Correlation(a, b[:n], nil)
	shifted := make([]float64, min(2*n, mostShifts)-1)
	for i := range shifted {
		by := (i + 1) * 2 * n / (len(shifted) + 1)
		shifted[i] = math.Abs(stat.Correlation(a, b[by:by+n], nil))
	}
	return rho, regress.PValue(math.Abs(rho), shifted)
}

// ranks gives tied values the mean of their ranks.
func ranks(values []float64) []float64 {
	sorted, ranked := slices.Sorted(slices.Values(values)), make([]float64, len(values))
	for i, value := range values {
		ranked[i] = regress.Rank(sorted, value)
	}
	return ranked
}

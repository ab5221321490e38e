package regress

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/parallel"
)

// Folds is the parts that cross-validation cuts the rows into.
const Folds = 5

// choiceRows bounds the rows that choose a penalty. A penalty on the summed
// loss is a prior's precision, which does not depend on their number.
const choiceRows = 2000

// Score says how well predictions match a target.
type Score struct {
	Value float64 // accuracy, R² or AUC
	Error float64 // Value's standard error
	Loss  float64 // a smoother measure, lower being better: the mean squared error
}

// Judge scores predictions: accuracy for classes and R² for amounts.
func Judge(predictions *tall.Matrix, y Target) Score {
	gains, row, loss := make([]float64, predictions.N), make([]float64, predictions.D), 0.0
	spread := stat.PopVariance(y.Values, nil)
	for i, value := range y.Values {
		predictions.Row(i, row)
		if y.Classes > 0 {
			if floats.MaxIdx(row) == int(value) {
				gains[i] = 1
			}
			row[int(value)]--
		} else if row[0] -= value; spread > 0 {
			gains[i] = 1 - row[0]*row[0]/spread
		}
		loss += floats.Dot(row, row)
	}
	score := Score{Value: stat.Mean(gains, nil), Loss: loss / float64(len(gains))}
	if y.Classes > 0 {
		gains = slices.Concat(gains, []float64{0, 1}) // a few right answers out of a few are no certainty
	}
	score.Error = stat.StdErr(stat.PopStdDev(gains, nil), float64(len(gains)))
	return score
}

// Split returns one fold's rows and all the others, each in order. Classes are dealt evenly over the folds.
func Split(y Target, fold int) (train, test []int32) {
	dealt := make([]int32, len(y.Values))
	for i := range dealt {
		dealt[i] = int32(i)
	}
	if y.Classes > 0 {
		slices.SortStableFunc(dealt, func(a, b int32) int { return cmp.Compare(y.Values[a], y.Values[b]) })
	}
	for turn, i := range dealt {
		if turn%Folds == fold {
			test = append(test, i)
		} else {
			train = append(train, i)
		}
	}
	slices.Sort(train)
	slices.Sort(test)
	return train, test
}

// overFolds scores the predictions that predict makes for each fold's test rows.
func overFolds(ctx context.Context, y Target, predict func(fold int, train, test []int32) (*tall.Matrix, error)) (Score, error) {
	all := tall.New(len(y.Values), y.Outputs())
	err := parallel.For(ctx, min(Folds, all.N), func(_, fold int) error {
		train, test := Split(y, fold)
		predictions, err := predict(fold, train, test)
		if err != nil {
			return err
		}
		row := make([]float64, all.D)
		for k, i := range test {
			all.SetRow(int(i), predictions.Row(k, row))
		}
		return nil
	})
	return Judge(all, y), err
}

// Choose relaxes the penalty for as long as the cross-validated loss falls. It
// returns that penalty and its score, which having been chosen is a little high.
func Choose(ctx context.Context, x *tall.Matrix, y Target) (float64, Score, error) {
	const step, weakest = 4, 1e-3
	strongest := 256.0
	if y.Classes > 0 {
		strongest = 16
	}
	var problems [Folds]*problem
	chosen, best := strongest, Score{Loss: math.Inf(1)}
	for penalty := strongest; penalty > weakest; penalty /= step {
		score, err := overFolds(ctx, y, func(fold int, train, test []int32) (*tall.Matrix, error) {
			if problems[fold] == nil {
				problems[fold] = newProblem(x.Pick(train), y.Pick(train))
			}
			model, err := problems[fold].fit(ctx, penalty)
			if err != nil {
				return nil, err
			}
			return model.Predict(x.Pick(test)), nil
		})
		if err != nil || score.Loss >= best.Loss {
			return chosen, best, err
		}
		chosen, best = penalty, score
	}
	return chosen, best, nil
}

// Train chooses a penalty and fits every row.
func Train(ctx context.Context, x *tall.Matrix, y Target) (*Model, error) {
	n := min(x.N, choiceRows)
	penalty, _, err := Choose(ctx, x.Slice(0, n), Target{y.Classes, y.Values[:n]})
	if err != nil {
		return nil, err
	}
	return Fit(ctx, x, y, penalty)
}

// CrossValidate scores [Train] on rows that had no part in the fit or in choosing its penalty.
func CrossValidate(ctx context.Context, x *tall.Matrix, y Target) (Score, error) {
	inner := parallel.WithThreads(ctx, max(1, parallel.Threads(ctx)/Folds))
	return overFolds(ctx, y, func(_ int, train, test []int32) (*tall.Matrix, error) {
		model, err := Train(inner, x.Pick(train), y.Pick(train))
		if err != nil {
			return nil, err
		}
		return model.Predict(x.Pick(test)), nil
	})
}

// Rank returns how many sorted values lie below one value, a tie counting half.
func Rank(sorted []float64, value float64) float64 {
	below, _ := slices.BinarySearch(sorted, value)
	upTo, _ := slices.BinarySearch(sorted, math.Nextafter(value, math.Inf(1)))
	return float64(below+upTo) / 2
}

// AUC scores the chance that a positive outranks a negative, a tie counting half.
func AUC(positives, negatives []float64) Score {
	sorted := slices.Sorted(slices.Values(negatives))
	shares := make([]float64, len(positives))
	for i, score := range positives {
		shares[i] = Rank(sorted, score) / float64(len(sorted))
	}
	mean, deviation := stat.PopMeanStdDev(shares, nil)
	return Score{mean, stat.StdErr(deviation, float64(len(shares))), 1 - mean}
}

package mixture

import (
	"context"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/kernel"
)

// partition is a hard grouping of the points.
type partition struct {
	groups  int
	labels  []int
	scatter float64 // the summed squared distances to the centres
}

// kmeans grows a set of centres one at a time.
type kmeans struct {
	points  *tall.Matrix // rows of (1, x, ‖x‖²)
	centres [][]float64
	labels  []int
	gaps    []float64 // each point's squared distance to its centre
	random  *rand.Rand
}

// partitions returns a k-means partition for each of the ascending sizes, each grown from the one before.
func partitions(ctx context.Context, x *tall.Matrix, sizes []int, random *rand.Rand) ([]partition, error) {
	k := kmeans{points: spherical.monomials(x), labels: make([]int, x.N), gaps: make([]float64, x.N), random: random}
	k.centres = [][]float64{make([]float64, x.D)}
	k.settle()
	found := make([]partition, len(sizes))
	for i, size := range sizes {
		for len(k.centres) < size && ctx.Err() == nil {
			k.addCentre()
		}
		k.settle()
		found[i] = partition{size, slices.Clone(k.labels), floats.Sum(k.gaps)}
	}
	return found, context.Cause(ctx)
}

// distances returns the squared distance from each point to each centre.
func (k *kmeans) distances(centres [][]float64) *tall.Matrix {
	terms := mat.NewDense(len(centres), k.points.D, nil)
	for c, centre := range centres {
		row := terms.RawRowView(c)
		row[0], row[len(row)-1] = floats.Dot(centre, centre), 1
		floats.ScaleTo(row[1:len(row)-1], -2, centre)
	}
	return k.points.Times(tall.NewFactor(terms.T()))
}

// addCentre draws a few points with odds of their gaps, and keeps the one that closes most (greedy k-means++).
func (k *kmeans) addCentre() {
	odds := floats.CumSum(make([]float64, len(k.gaps)), k.gaps)
	candidates := make([][]float64, kernel.Width)
	for c := range candidates {
		i := sort.SearchFloat64s(odds, k.random.Float64()*odds[len(odds)-1])
		candidates[c] = k.points.Row(i, make([]float64, k.points.D-1))[1:]
	}
	distances, left, row := k.distances(candidates), make([]float64, len(candidates)), make([]float64, len(candidates))
	for i, gap := range k.gaps {
		for c, distance := range distances.Row(i, row) {
			left[c] += min(gap, distance)
		}
	}
	best := floats.MinIdx(left)
	for i, gap := range k.gaps {
		if distance := max(0, distances.At(i, best)); distance < gap {
			k.labels[i], k.gaps[i] = len(k.centres), distance
		}
	}
	k.centres = append(k.centres, candidates[best])
}

// settle runs Lloyd's iteration until hardly a point moves.
func (k *kmeans) settle() {
	const rounds, stillShare = 30, 0.002
	row, point := make([]float64, len(k.centres)), make([]float64, k.points.D)
	for range rounds {
		sums := mat.NewDense(len(k.centres), k.points.D, nil)
		for i, label := range k.labels {
			floats.Add(sums.RawRowView(label), k.points.Row(i, point))
		}
		for c, centre := range k.centres {
			if sum := sums.RawRowView(c); sum[0] > 0 {
				floats.ScaleTo(centre, 1/sum[0], sum[1:len(sum)-1])
			}
		}
		distances, moved := k.distances(k.centres), 0.0
		for i, label := range k.labels {
			nearest := floats.MinIdx(distances.Row(i, row))
			if nearest != label {
				moved++
			}
			k.labels[i], k.gaps[i] = nearest, max(0, row[nearest])
		}
		if moved <= stillShare*float64(len(k.labels)) {
			return
		}
	}
}

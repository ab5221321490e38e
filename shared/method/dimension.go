package method

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// screeLength returns how many singular values an automatic dimension is chosen from.
func screeLength(n int) int { return min(64, (n+1)/2) }

// chooseDim returns the second elbow of descending values, or the first if the rest are flat.
func chooseDim(values []float64) int {
	last := len(values) - 1
	span := values[0] - values[last]
	if span <= 1e-4*values[0] {
		return len(values) // one value throughout
	}
	first := elbow(values)
	if values[first]-values[last] < span/10 {
		return first
	}
	return first + elbow(values[first:])
}

// elbow returns Zhu and Ghodsi's split of two or more values: the one most
// likely under two normal groups with one variance, which leaves the least squares.
func elbow(values []float64) (split int) {
	squares := func(group []float64) float64 { return stat.PopVariance(group, nil) * float64(len(group)) }
	least := math.Inf(1)
	for q := 1; q < len(values); q++ {
		if sum := squares(values[:q]) + squares(values[q:]); sum < least*(1-1e-9) {
			least, split = sum, q
		}
	}
	return split
}

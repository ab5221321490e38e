package method

import (
	"context"
	"math"
	"slices"

	"github.com/graphfuse/graphfuse/shared/graph"
)

// Taming is a transform of edge weights that keeps their signs. Its zero value changes nothing.
type Taming struct {
	// GeometricMean g, if set, gives log(1 + |w| / g).
	GeometricMean float64
	// Sizes, if set, are the distinct |w| in ascending order, and Ranks their mean ranks among the edges.
	Sizes, Ranks []float64
}

// FitTaming fits a transform, "log" or "rank", to the weights of some graphs together.
func FitTaming(ctx context.Context, transform string, graphs []graph.Graph) (Taming, error) {
	var logs geometricMean
	var sizes []float64
	for _, g := range graphs {
		if !g.Out.Weighted() || (transform != "log" && transform != "rank") {
			continue
		}
		err := eachEntry(ctx, g.Out, func(row, column int32, weight float64) {
			switch {
			case g.Shape == graph.Undirected && column < row: // the same edge again
			case transform == "log":
				logs.add(weight)
			default:
				sizes = append(sizes, math.Abs(weight))
			}
		})
		if err != nil {
			return Taming{}, err
		}
	}
	taming := Taming{GeometricMean: logs.value()}
	slices.Sort(sizes)
	for lo, hi := 0, 0; lo < len(sizes); lo = hi {
		for hi < len(sizes) && sizes[hi] == sizes[lo] {
			hi++
		}
		taming.Sizes, taming.Ranks = append(taming.Sizes, sizes[lo]), append(taming.Ranks, float64(lo+1+hi)/2)
	}
	return taming, nil
}

// Apply returns g with its weights tamed as they are read.
func (t Taming) Apply(g graph.Graph) graph.Graph {
	if t.GeometricMean == 0 && len(t.Sizes) == 0 {
		return g
	}
	g.Out, g.In = &reweighted{g.Out, t.weight}, &reweighted{g.In, t.weight}
	if g.Shape == graph.Undirected {
		g.In = g.Out
	}
	return g
}

// weight gives a size that was not fitted the rank of the next larger one.
func (t Taming) weight(w float64) float64 {
	if t.GeometricMean > 0 {
		return logOver(w, t.GeometricMean)
	}
	i, _ := slices.BinarySearch(t.Sizes, math.Abs(w))
	return math.Copysign(t.Ranks[min(i, len(t.Ranks)-1)], w)
}

func logOver(x, unit float64) float64 { return math.Copysign(math.Log1p(math.Abs(x)/unit), x) }

// geometricMean is that of the sizes of some numbers, leaving out zeros and NaN.
type geometricMean struct{ logs, count float64 }

func (g *geometricMean) add(x float64) {
	if math.Abs(x) > 0 {
		g.logs, g.count = g.logs+math.Log(math.Abs(x)), g.count+1
	}
}

// value is 0 if there were no numbers.
func (g *geometricMean) value() float64 {
	if g.count == 0 {
		return 0
	}
	return math.Exp(g.logs / g.count)
}

package analysis

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/analysis/edges"
	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/parallel"
)

// The evidence for a link from u to v, by its place in a clues.
const (
	clueOne       = iota // the intercept
	clueProduct          // the reconstruction over the density, tamed by asinh
	clueCosine           // between the two directions
	clueOutDegree        // log(1 + degree) of u; in an undirected graph, of the busier end
	clueInDegree         // the same of the other end
	clueShared           // √Σ 1/degree(w) over the paths u → w → v
	clueReturned         // 1 if v links to u in a directed graph
	clueCount
)

// clues is the evidence about one pair, or a model's weight for each part of it.
type clues [clueCount]float64

// pairs measures pairs of vertices of one network, from any embedding X of it.
//
// The reconstruction projects the columns of F·A onto X, and undoes F:
//
//	Â = L·Rᵀ, with L = F⁻¹X and R = Aᵀ F X (XᵀX)⁺.
//
// A marks the edges, with the usual diagonal, and F holds the degree factors
// if the embedding used them. For the embedding of A itself this is
// x_u · x_v with the eigenvalues' signs kept.
type pairs struct {
	edges.Network
	sources, targets end // the same, unless there are two modes
	density          float64
	// kept is the share of the edges that were not hidden. Counts are scaled up by it, so
	// that a model learnt with edges hidden suits the whole graph.
	kept float64
}

// end holds what is known of each vertex side by side, so that a pair costs few
// fetches from memory. One more vertex, with zeros, stands for an unknown id.
type end struct {
	d       int
	vectors []float32 // rows of direction, L and R
}

const (
	directionPart = iota
	leftPart
	rightPart
	endParts
)

func (e end) part(v int32, part int) []float32 { return e.vectors[(int(v)*endParts+part)*e.d:][:e.d] }

func (e end) set(v, part int, values []float64) {
	for j, into := 0, e.part(int32(v), part); j < len(into); j++ {
		into[j] = float32(values[j])
	}
}

func degree(m *graph.CSR, v int32) float64 { return float64(len(neighbours(m, v))) }

// neighbours returns a row's columns, and none for the unknown vertex past the last.
func neighbours(m *graph.CSR, v int32) []int32 {
	if int(v) == len(m.Offsets)-1 {
		return nil
	}
	columns, _ := m.Row(int(v))
	return columns
}

func newPairs(ctx context.Context, network edges.Network, x *tall.Matrix, degreeScaled bool) (*pairs, error) {
	n, m := network.Out.Dims()
	entries := float64(max(1, len(network.Out.Columns)))
	p := &pairs{Network: network, density: entries / float64(n) / float64(m), kept: 1}
	factors := slices.Repeat([]float32{1}, n)
	for v := 0; degreeScaled && v < n; v++ {
		factors[v] = float32(1 / math.Sqrt(degree(network.Out, int32(v))+entries/float64(n)))
	}
	sums, err := tall.NeighbourSums(ctx, network.Transpose(), x, factors)
	if err != nil {
		return nil, err
	}
	p.sources = end{x.D, graph.Large[float32]((n + 1) * endParts * x.D)}
	p.targets = p.sources
	if !network.OneMode() {
		p.targets.vectors = graph.Large[float32]((m + 1) * endParts * x.D)
	}
	typical, inverse := typicalLength(x), pseudoInverse(x)
	return p, parallel.Ranges(ctx, max(n, m), tall.Chunk, func(_, lo, hi int) error {
		own, around := make([]float64, x.D), make([]float64, x.D)
		for v := lo; v < hi; v++ {
			if v < n {
				p.sources.set(v, leftPart, floats.ScaleTo(around, 1/float64(factors[v]), x.Row(v, own)))
			}
			if v < m {
				sums.Row(v, around)
			}
			if network.OneMode() {
				floats.AddScaled(around, degree(network.Out, int32(v))/float64(n-1)*float64(factors[v]), own)
				sums.SetRow(v, around)
			}
			p.setDirections(v, own, around, typical)
		}
		right := sums.Slice(min(lo, m), min(hi, m)).Times(inverse)
		for i := range right.N {
			p.targets.set(lo+i, rightPart, right.Row(i, own))
		}
		return nil
	})
}

// setDirections points a vertex halfway between its own position and the sum
// of its neighbours'. Of two modes, the first has only the one, and the second the other.
func (p *pairs) setDirections(v int, own, around []float64, typical float64) {
	n, m := p.Out.Dims()
	direction(own, typical)
	tall.Unit(around)
	if p.OneMode() {
		floats.Add(around, own)
		tall.Unit(around)
	} else if v < n {
		p.sources.set(v, directionPart, own)
	}
	if v < m {
		p.targets.set(v, directionPart, around)
	}
}

// pseudoInverse returns (XᵀX)⁺.
func pseudoInverse(x *tall.Matrix) tall.Factor {
	energies, axes := tall.Axes(x)
	inverses := make([]float64, len(energies))
	for j, energy := range energies {
		if energy > 1e-6*energies[0] {
			inverses[j] = 1 / energy
		}
	}
	var inverse mat.Dense
	inverse.Product(axes, mat.NewDiagDense(x.D, inverses), axes.T())
	return tall.NewFactor(&inverse)
}

func dot(a, b []float32) float64 { return float64(gonum.Implementation{}.Sdot(len(a), a, 1, b, 1)) }

// product returns the reconstruction at (u, v).
func (p *pairs) product(u, v int32) float64 {
	forward := dot(p.sources.part(u, leftPart), p.targets.part(v, rightPart))
	if p.Shape != graph.Undirected {
		return forward
	}
	return (forward + dot(p.sources.part(v, leftPart), p.targets.part(u, rightPart))) / 2
}

// linked reports whether u has an edge to v.
func (p *pairs) linked(u, v int32) bool {
	_, found := slices.BinarySearch(neighbours(p.Out, u), v)
	return found
}

// shared returns Σ 1/degree(w) over the paths u → w → v.
func (p *pairs) shared(u, v int32) (sum float64) {
	if !p.OneMode() {
		return 0
	}
	few, many := neighbours(p.Out, u), neighbours(p.Transpose(), v)
	if len(few) > len(many) {
		few, many = many, few
	}
	for _, w := range few {
		at, found := slices.BinarySearch(many, w)
		if many = many[at:]; found {
			sum += 1 / degree(p.Out, w)
		}
	}
	return sum
}

// clues gathers the evidence about a pair, given its shared neighbours.
func (p *pairs) clues(u, v int32, shared float64) clues {
	out, in := degree(p.Out, u), degree(p.Transpose(), v)
	if p.Shape == graph.Undirected {
		out, in = max(out, in), min(out, in)
	}
	c := clues{
		clueOne:       1,
		clueProduct:   math.Asinh(p.product(u, v) / p.density),
		clueCosine:    dot(p.sources.part(u, directionPart), p.targets.part(v, directionPart)),
		clueOutDegree: math.Log(1 + out/p.kept),
		clueInDegree:  math.Log(1 + in/p.kept),
		clueShared:    math.Sqrt(shared / p.kept),
	}
	if p.Shape == graph.Directed && p.linked(v, u) {
		c[clueReturned] = 1
	}
	return c
}

// linkModel is the paper's f, from the evidence about a pair to its probability of a link.
type linkModel struct {
	*pairs
	weights *clues // of a logistic model; nil for the clipped reconstruction
}

// estimate returns the score that a pair would have with these shared neighbours.
func (m linkModel) estimate(u, v int32, shared float64) float64 {
	if m.weights == nil {
		return m.product(u, v)
	}
	c := m.clues(u, v, shared)
	return floats.Dot(c[:], m.weights[:])
}

// score returns the log-odds of a link, or the reconstruction.
func (m linkModel) score(u, v int32) float64 { return m.estimate(u, v, m.shared(u, v)) }

func (m linkModel) probability(score float64) float64 {
	if m.weights == nil {
		return min(1, max(0, score))
	}
	return 1 / (1 + math.Exp(-score))
}

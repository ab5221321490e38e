package sample

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/result"
)

// DotProduct is a random dot product graph: u and v are joined with the
// probability Σ signs[k] out[u][k] in[v][k], clipped to [0, 1]. It has no loops.
//
// Candidates are drawn under the bound ‖out[u]‖ ‖in[v]‖, which exceeds the edges
// by a factor that depends on the dimension and not on the number of vertices.
type DotProduct struct {
	out, in          *result.Dense // the signs are in in
	sources, targets []vertex
	directed         bool
}

// NewDotProduct returns the model, which is safe to draw from in several
// goroutines. A nil in makes it undirected, with out on both sides. Missing signs are positive.
func NewDotProduct(out, in *result.Dense, signs []float64) *DotProduct {
	m := &DotProduct{out: out, in: cmp.Or(in, out), directed: in != nil, sources: byNorm(out)}
	m.targets = m.sources
	if m.directed {
		m.targets = byNorm(in)
	}
	if signs = signs[:min(len(signs), out.D)]; slices.Contains(signs, -1) {
		m.in = &result.Dense{N: m.in.N, D: m.in.D, Data: slices.Clone(m.in.Data)}
		for v := range m.in.N {
			floats.Mul(m.in.Row(v)[:len(signs)], signs)
		}
	}
	return m
}

func byNorm(positions *result.Dense) []vertex {
	vertices := make([]vertex, positions.N)
	for v := range vertices {
		norm := float32(min(floats.Norm(positions.Row(v), 2), math.MaxFloat32))
		// Rounding up keeps it a bound.
		vertices[v] = vertex{weight: math.Nextafter32(norm, math.MaxFloat32), id: int32(v)}
	}
	slices.SortFunc(vertices, func(a, b vertex) int { return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.id, b.id)) })
	return vertices
}

func (m *DotProduct) chunks() []int { return cut(m.sources, totalWeight(m.targets)) }

func (m *DotProduct) row(random *rand.Rand, row int, edge func(source, target int32)) {
	u, others := m.sources[row], m.targets
	if !m.directed {
		others = others[row+1:]
	}
	position := m.out.Row(int(u.id))
	candidates(random, float64(u.weight), others, func(v vertex, chance float64) {
		if v.id != u.id && random.Float64()*chance < floats.Dot(position, m.in.Row(int(v.id))) {
			edge(u.id, v.id)
		}
	})
}

// Draw returns one graph's edges, each listed once.
func (m *DotProduct) Draw(ctx context.Context, from int64) (source, target []int32, err error) {
	cuts := m.chunks()
	sources, targets := make([][]int32, len(cuts)-1), make([][]int32, len(cuts)-1)
	err = parallel.For(ctx, len(cuts)-1, func(_, i int) error {
		random := seed(from).child(i).random()
		for row := cuts[i]; row < cuts[i+1]; row++ {
			m.row(random, row, func(u, v int32) { sources[i], targets[i] = append(sources[i], u), append(targets[i], v) })
		}
		return nil
	})
	return slices.Concat(sources...), slices.Concat(targets...), err
}

package sample

import (
	"math"
	"math/rand/v2"
	"slices"
)

// blockModel joins u and v with the probability min(1, θ_u θ_v c), where θ is
// a vertex's weight, Θ the sum of all and Θ_g the sum over a group:
//
//	c = ends × mixing / Θ²                                  across groups
//	c = ends × (mixing / Θ² + (1 − mixing) / (Θ Θ_g))       within group g
//
// A vertex's expected degree is then in proportion to θ, whatever its group.
type blockModel struct {
	*population
	directed bool
	ends     float64 // the sum of the expected out-degrees
	mixing   float64
}

// population is the vertices, heaviest first, all together and by group.
type population struct {
	vertices []vertex
	members  [][]vertex
	place    []int32 // of each row in its group's members
	total    float64
	totals   []float64
}

// rankVertices gives the vertex of rank r the weight r^−skew, a random id, and
// a group: in turn, so that the groups are alike in size and degrees.
func rankVertices(random *rand.Rand, n, groups int, skew float64) []vertex {
	vertices := make([]vertex, n)
	for rank := range vertices {
		vertices[rank] = vertex{float32(math.Pow(float64(rank+1), -skew)), int32(rank), int32(rank % groups)}
	}
	random.Shuffle(n, func(a, b int) { vertices[a].id, vertices[b].id = vertices[b].id, vertices[a].id })
	return vertices
}

// moved returns the vertices after those with an id below count have joined the next group.
func moved(vertices []vertex, groups, count int) []vertex {
	later := slices.Clone(vertices)
	for i, v := range later {
		if int(v.id) < count {
			later[i].group = (v.group + 1) % int32(groups)
		}
	}
	return later
}

func newPopulation(vertices []vertex, groups int) *population {
	p := &population{
		vertices: vertices, total: totalWeight(vertices),
		members: make([][]vertex, groups), totals: make([]float64, groups), place: make([]int32, len(vertices)),
	}
	for g := range p.members {
		p.members[g] = make([]vertex, 0, len(vertices)/groups+1)
	}
	for row, v := range vertices {
		p.place[row] = int32(len(p.members[v.group]))
		p.members[v.group] = append(p.members[v.group], v)
		p.totals[v.group] += float64(v.weight)
	}
	return p
}

// groupsByID returns each vertex's group.
func (p *population) groupsByID() []int32 {
	groups := make([]int32, len(p.vertices))
	for _, v := range p.vertices {
		groups[v.id] = v.group
	}
	return groups
}

func (m blockModel) chunks() []int { return cut(m.vertices, m.ends/m.total) }

func (m blockModel) row(random *rand.Rand, row int, edge func(source, target int32)) {
	u := m.vertices[row]
	everyone, peers := m.vertices, m.members[u.group]
	if !m.directed {
		everyone, peers = everyone[row+1:], peers[m.place[row]+1:]
	}
	degree := m.ends * float64(u.weight) / m.total
	across := degree * m.mixing / m.total
	candidates(random, across, everyone, func(v vertex, _ float64) {
		if v.group != u.group {
			edge(u.id, v.id)
		}
	})
	candidates(random, across+degree*(1-m.mixing)/m.totals[u.group], peers, func(v vertex, _ float64) {
		if v.id != u.id {
			edge(u.id, v.id)
		}
	})
}

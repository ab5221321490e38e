package sample

import (
	"math"
	"math/rand/v2"
)

// vertex is kept small, since large models reach it at random.
type vertex struct {
	weight float32
	id     int32
	group  int32
}

// candidates visits each vertex independently, with the probability
// min(1, factor × weight), which it passes on. The weights must descend.
func candidates(random *rand.Rand, factor float64, vertices []vertex, visit func(v vertex, chance float64)) {
	if len(vertices) == 0 {
		return
	}
	bound := min(1, factor*float64(vertices[0].weight))
	for at := 0; at < len(vertices) && bound > 0; at++ {
		if bound < 1 {
			skip := random.ExpFloat64() / -math.Log1p(-bound)
			if skip >= float64(len(vertices)-at) {
				return
			}
			at += int(skip)
		}
		chance := min(1, factor*float64(vertices[at].weight))
		if random.Float64()*bound < chance {
			visit(vertices[at], chance)
		}
		bound = chance
	}
}

// network is a model whose edges are drawn row by row.
type network interface {
	// chunks cuts the rows into ranges of about equal work: chunk i is rows cuts[i] to cuts[i+1]−1.
	chunks() (cuts []int)
	row(random *rand.Rand, row int, edge func(source, target int32))
}

// chunkWork is about the most edges that one chunk holds, unless one row has more.
const chunkWork = 1 << 16

// cut returns the chunks of rows that each draw about factor × weight edges, and no more than one a vertex.
func cut(rows []vertex, factor float64) []int {
	cuts, work := []int{0}, 0.0
	for i, v := range rows {
		if work += 1 + min(float64(len(rows)), factor*float64(v.weight)); work >= chunkWork || i == len(rows)-1 {
			cuts, work = append(cuts, i+1), 0
		}
	}
	return cuts
}

func totalWeight(vertices []vertex) (total float64) {
	for _, v := range vertices {
		total += float64(v.weight)
	}
	return total
}

// seed names a random stream, and the streams below it.
type seed uint64

// child mixes i in with the SplitMix64 finaliser.
func (s seed) child(i int) seed {
	z := (uint64(s)+1)*0xd1342543de82ef95 + uint64(i)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return seed(z ^ z>>31)
}

func (s seed) random() *rand.Rand { return rand.New(rand.NewPCG(uint64(s), uint64(s.child(0)))) }

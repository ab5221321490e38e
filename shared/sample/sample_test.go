package sample

import (
	"bytes"
	"encoding/csv"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/result"
)

// checkChances draws a small network many times, and compares each pair's count with its probability.
func checkChances(t *testing.T, model network, n int, directed bool, chance func(u, v int) float64) {
	t.Helper()
	const draws = 3000
	counts, random := make([]float64, n*n), seed(1).random()
	for range draws {
		for row := range n {
			model.row(random, row, func(u, v int32) {
				if counts[int(u)*n+int(v)]++; !directed {
					counts[int(v)*n+int(u)]++
				}
			})
		}
	}
	for pair, count := range counts {
		p := min(1, max(0, chance(pair/n, pair%n)))
		if pair/n == pair%n {
			p = 0
		}
		if math.Abs(count-draws*p) > 5*math.Sqrt(draws*p*(1-p)) {
			t.Fatalf("directed %v: pair %d, %d came up %v times, want about %.0f", directed, pair/n, pair%n, count, draws*p)
		}
	}
}

func positions(from seed, n, d int, size float64) *result.Dense {
	m, random := &result.Dense{N: n, D: d, Data: make([]float64, n*d)}, from.random()
	for i := range m.Data {
		m.Data[i] = size * (random.Float64() - 0.3)
	}
	clear(m.Row(0))
	return m
}

func TestDotProductChances(t *testing.T) {
	out, in := positions(1, 20, 3, 1.6), positions(2, 20, 3, 1.6)
	signed := func(a, b []float64) float64 { return a[0]*b[0] - a[1]*b[1] + a[2]*b[2] }
	checkChances(t, NewDotProduct(out, nil, []float64{1, -1}), 20, false, func(u, v int) float64 { return signed(out.Row(u), out.Row(v)) })
	checkChances(t, NewDotProduct(out, in, []float64{1, -1, 1}), 20, true, func(u, v int) float64 { return signed(out.Row(u), in.Row(v)) })
}

func TestBlockModelChances(t *testing.T) {
	const n, ends, mixing = 20, 80, 0.3
	people := newPopulation(moved(rankVertices(seed(1).random(), n, 3, 0.6), 3, 4), 3)
	byID := slices.SortedFunc(slices.Values(people.vertices), func(a, b vertex) int { return int(a.id - b.id) })
	for _, directed := range []bool{false, true} {
		checkChances(t, blockModel{people, directed, ends, mixing}, n, directed, func(u, v int) float64 {
			c := mixing / people.total
			if byID[u].group == byID[v].group {
				c += (1 - mixing) / people.totals[byID[u].group]
			}
			return ends * float64(byID[u].weight*byID[v].weight) * c / people.total
		})
	}
}

// There are 2 × 10¹⁰ pairs here, which no test could afford to visit.
func TestSparseDrawSkipsPairsWhateverTheThreads(t *testing.T) {
	const n = 200_000
	model := NewDotProduct(&result.Dense{N: n, D: 1, Data: slices.Repeat([]float64{math.Sqrt(2.0 / n)}, n)}, nil, nil)
	_, alone, _ := model.Draw(parallel.WithThreads(t.Context(), 1), 7)
	_, together, err := model.Draw(parallel.WithThreads(t.Context(), 3), 7)
	if err != nil || !slices.Equal(alone, together) || math.Abs(float64(len(alone))-n) > 5*math.Sqrt(n) {
		t.Errorf("drew %d and %d edges, want about %d; %v", len(alone), len(together), n, err)
	}
}

func TestPlantedChangeMatchesTheLabels(t *testing.T) {
	j, err := job.Parse([]byte(`{kind: sample, vertices: 2000, edges: 8000, mixing: 0, periods: 4, movers: 0.25}`))
	if err == nil {
		j, err = j.Resolve()
	}
	if err != nil {
		t.Fatal(err)
	}
	made, err := Blocks(t.Context(), j)
	if err != nil {
		t.Fatal(err)
	}
	labels, _ := made.Table("labels")
	for v := range j.Vertices {
		if hasMoved := labels.Columns[1].Text(v) != labels.Columns[2].Text(v); hasMoved != (v < 500) {
			t.Fatalf("vertex %d moved: %v", v, hasMoved)
		}
	}
	for i, want := range []float64{32000, 16000} {
		var text bytes.Buffer
		if err := made.Files[i].Write(&text); err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(&text).ReadAll()
		if err != nil || math.Abs(float64(len(rows))-want) > 0.04*want || len(rows[0]) != 3+i {
			t.Fatalf("%s: %d rows under %q, %v", made.Files[i].Name, len(rows), rows[0], err)
		}
		for _, row := range rows[1:] {
			u, _ := strconv.Atoi(row[0])
			v, _ := strconv.Atoi(row[1])
			time, _ := strconv.Atoi(row[2+i])
			if group := labels.Columns[1+time/2].Text; group(u) != group(v) {
				t.Fatalf("%q joins two groups", row)
			}
		}
	}
}

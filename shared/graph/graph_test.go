package graph

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/graphfuse/graphfuse/shared/parallel"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestIDsAgreeWithAMap(t *testing.T) {
	spellings := []func(int) string{
		strconv.Itoa,
		func(i int) string { return strconv.Itoa(i * 7919) },
		func(i int) string { return fmt.Sprintf("%06d", i) },
		func(i int) string { return fmt.Sprintf("%d:vertex é", i) },
		func(i int) string { return fmt.Sprintf([]string{"%d", "0%d", "%d/", "%d00000", "%d:"}[i%5], i/5) },
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, spell := range spellings {
		ids, want := &IDs{}, map[string]int32{}
		for range 20 {
			var names Names
			var texts []string
			for range 2000 {
				texts = append(texts, spell(random.IntN(20000)))
				lo := len(names.Text)
				names.Text = append(names.Text, texts[len(texts)-1]...)
				names.Cut(uint32(lo), uint32(len(names.Text)))
			}
			for i, number := range ids.AddAll(&names) {
				if _, ok := want[texts[i]]; !ok {
					want[texts[i]] = int32(len(want))
				}
				if found, _ := ids.Lookup(texts[i]); number != want[texts[i]] || found != int(number) || ids.At(found) != texts[i] {
					t.Fatalf("%q is number %d and found as %d, want %d", texts[i], number, found, want[texts[i]])
				}
			}
		}
		if _, ok := ids.Lookup("absent"); ok || ids.Len() != len(want) {
			t.Errorf("%d ids, want %d; found an absent one: %v", ids.Len(), len(want), ok)
		}
	}
}

func TestAccentsHaveOneNumberAndKeepTheirSpelling(t *testing.T) {
	ids := &IDs{}
	if a, b := ids.Add([]byte("Jose\u0301")), ids.Add([]byte("Jos\u00e9")); a != b || ids.At(0) != "Jose\u0301" {
		t.Errorf("numbers %d and %d, spelled %+q", a, b, ids.At(0))
	}
}

type place struct{ graph, row, column int32 }

// naive sums the edges in a map.
func naive(e Edges, shape Shape) map[place]float64 {
	sums := map[place]float64{}
	for k := range e.Source {
		places := []place{{e.Graph[k], e.Source[k], e.Target[k]}}
		if shape == Undirected && e.Source[k] != e.Target[k] {
			places = append(places, place{e.Graph[k], e.Target[k], e.Source[k]})
		}
		for _, p := range places {
			if sums[p] += Weight(e.Weight, k); e.Weight == nil {
				sums[p] = 1
			} else if sums[p] == 0 {
				delete(sums, p)
			}
		}
	}
	return sums
}

func entriesIn(t *testing.T, built []Built, transposed bool) map[place]float64 {
	found := map[place]float64{}
	for g, b := range built {
		m := b.Out
		if transposed {
			m = b.In
		}
		rows, _ := m.Dims()
		for lo := 0; lo < rows; lo += 1000 {
			part, err := m.Rows(lo, min(lo+1000, rows))
			check(t, err)
			for i := range len(part.Offsets) - 1 {
				columns, weights := part.Row(i)
				for k, j := range columns {
					if k > 0 && columns[k-1] >= j {
						t.Fatalf("row %d does not ascend: %v", lo+i, columns)
					}
					p := place{int32(g), int32(lo + i), j}
					if transposed {
						p.row, p.column = p.column, p.row
					}
					found[p] = Weight(weights, k)
				}
			}
		}
	}
	return found
}

func randomEdges(random *rand.Rand, count, n, graphs int, weighted bool) (e Edges) {
	for range count {
		e.Graph = append(e.Graph, random.Int32N(int32(graphs)))
		e.Source = append(e.Source, random.Int32N(1+random.Int32N(int32(n))))
		e.Target = append(e.Target, random.Int32N(int32(n)))
		if weighted {
			e.Weight = append(e.Weight, float64(random.IntN(7)-2))
		}
	}
	return e
}

func TestBuilderAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	sizes := [][2]int{{0, 3}, {5, 2}, {300, 10}, {20000, 150}, {20000, 14000}}
	for trial := range 41 {
		size, shape, weighted := sizes[trial%5], Shape(trial/5%2), trial/10%2 == 1
		dir := either(trial >= 20, t.TempDir(), "")
		if trial == 40 { // one band, and one row, past the size at which bands are split
			size, weighted = [2]int{maxBandWords * 3 / 4, 2}, true
		}
		space, err := NewSpace(dir)
		check(t, err)
		b, graphs := Builder{Space: space, Shape: shape, Weighted: weighted}, 1+trial%3
		for g := range graphs {
			b.NewGraph(g)
		}
		edges := randomEdges(random, size[0], size[1], graphs, weighted)
		check(t, b.Add(edges))
		built, err := b.Build(parallel.WithThreads(t.Context(), 3), size[1], size[1])
		check(t, err)
		check(t, space.Trim())
		Grow(built[0].Out, size[1]+5, size[1]+5)
		want := naive(edges, shape)
		if !reflect.DeepEqual(entriesIn(t, built, false), want) || !reflect.DeepEqual(entriesIn(t, built, true), want) {
			t.Errorf("trial %d: entries differ", trial)
		}
		check(t, space.Close())
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("trial %d left %v", trial, left)
		}
	}
}

func TestPairsListedBothWays(t *testing.T) {
	for _, c := range []struct{ listed, want []float64 }{
		{[]float64{3, 3, 5, 5, 7}, []float64{3, 3, 5, 5, 7, 7}},
		{[]float64{3, 3, 5, 6, 7}, []float64{6, 6, 11, 11, 7, 7}},
		{[]float64{1, 1, 1, 1, 1}, nil},
		{[]float64{.5, .5, 1, 1, 1}, []float64{.5, .5, 1, 1, 1, 1}},
		{[]float64{1, 1, 3, -1, 1}, []float64{2, 2, 2, 2, 1, 1}},
	} {
		b := Builder{Mirrored: true}
		g := b.inMemory(4, 4, Edges{Source: []int32{0, 1, 1, 2, 2}, Target: []int32{1, 0, 2, 1, 3}, Weight: c.listed})
		if got := g.Out.(*CSR).Weights; !slices.Equal(got, c.want) {
			t.Errorf("%v gives %v, want %v", c.listed, got, c.want)
		}
	}
}

func TestMeasure(t *testing.T) {
	g := FromEdges("g", Directed, 7, []int32{0, 2, 2, 4}, []int32{1, 1, 3, 5}, nil)
	got, err := Measure(t.Context(), g)
	check(t, err)
	if want := (Structure{1, 0, 1, 8. / 7, 2, 2, 4}); *got != want {
		t.Errorf("got %+v, want %+v", *got, want)
	}
}

func TestDatasetSurvivesMessagePack(t *testing.T) {
	source, target := []int32{0, 1}, []int32{1, 2}
	want := Dataset{
		IDs:      NewIDs([]string{"a", "7", "007"}),
		Graphs:   []Graph{FromEdges("g", Undirected, 3, source, target, nil), FromEdges("h", Directed, 3, source, target, []float64{2, math.Pi})},
		Tables:   []Table{{Name: "t", Numbers: []Numbers{{"x", []float64{1, 2, 3}, true}}, Categories: []Categories{{"c", []string{"u"}, []int32{0, -1, 0}}}}},
		Features: []Features{{"f", Numbered(3), FromEntries(3, 3, source, target, nil), FromEntries(3, 3, target, source, nil)}},
	}
	data, err := msgpack.Marshal(want)
	check(t, err)
	var got Dataset
	check(t, msgpack.Unmarshal(data, &got))
	if !reflect.DeepEqual(got, want) || got.Graphs[0].In != got.Graphs[0].Out {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func BenchmarkFromEdges(b *testing.B) {
	for _, n := range []int{30, 300, 1_000_000} {
		e := randomEdges(rand.New(rand.NewPCG(1, 1)), 10*n, n, 1, false)
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			for b.Loop() {
				FromEdges("g", Undirected, n, e.Source, e.Target, nil)
			}
		})
	}
}

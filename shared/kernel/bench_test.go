package kernel

import (
	"math/rand/v2"
	"testing"

	"github.com/graphfuse/graphfuse/shared/parallel"
)

const benchRows, benchBlock = 1 << 20, 1 << 14

func benchPanels(b *testing.B, count int) [][]float32 {
	panels := make([][]float32, count)
	for p := range panels {
		panel, free := Allocate[float32](benchRows * Width)
		b.Cleanup(free)
		for i := range panel {
			panel[i] = float32(i%7) / 8
		}
		panels[p] = panel
	}
	return panels
}

func rowsOf(panels [][]float32, lo, hi int) [][]float32 {
	parts := make([][]float32, len(panels))
	for p := range parts {
		parts[p] = panels[p][lo*Width : hi*Width]
	}
	return parts
}

// benchSets times body over all rows on every core, for each kernel set. Bytes is the traffic to memory.
func benchSets(b *testing.B, bytes int64, body func(set *Set[float32], thread, lo, hi int)) {
	for _, set := range Available[float32]() {
		b.Run(set.Name, func(b *testing.B) {
			b.SetBytes(bytes)
			for b.Loop() {
				err := parallel.Ranges(b.Context(), benchRows, benchBlock, func(thread, lo, hi int) error {
					body(set, thread, lo, hi)
					return nil
				})
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkCopy is the yardstick: what memory allows.
func BenchmarkCopy(b *testing.B) {
	panels, into := benchPanels(b, 16), make([][chunk]float32, parallel.Threads(b.Context()))
	benchSets(b, 16*benchRows*Width*4, func(_ *Set[float32], thread, lo, hi int) {
		for _, panel := range rowsOf(panels, lo, hi) {
			for len(panel) > 0 {
				panel = panel[copy(into[thread][:], panel):]
			}
		}
	})
}

// BenchmarkProduct has 20 random entries a row on average, and counts a cache line for each.
func BenchmarkProduct(b *testing.B) {
	rng, panels := rand.New(rand.NewPCG(1, 2)), benchPanels(b, 2)
	p := Product[float32]{Offsets: []int64{0}, Dst: panels[0], Src: panels[1], Alpha: 1}
	for range benchRows {
		for range 5 + rng.IntN(31) {
			p.Columns = append(p.Columns, rng.Int32N(benchRows))
		}
		p.Offsets = append(p.Offsets, int64(len(p.Columns)))
	}
	benchSets(b, int64(len(p.Columns))*(64+4), func(set *Set[float32], _, lo, hi int) { set.Product(p.rows(lo, hi)) })
}

func BenchmarkGram(b *testing.B) {
	panels := benchPanels(b, 16)
	benchSets(b, 16*benchRows*Width*4, func(set *Set[float32], _, lo, hi int) {
		parts := rowsOf(panels, lo, hi)
		set.Gram(make([]float64, 16*Width*Width), parts, parts[15:])
	})
}

func BenchmarkCombine(b *testing.B) {
	panels, coefficients := benchPanels(b, 16), make([]float64, 15*Width*Width)
	for i := range coefficients {
		coefficients[i] = 1e-3
	}
	tiles, scratch := Tiles[float32](coefficients, Width), make([][]float32, parallel.Threads(b.Context()))
	benchSets(b, 17*benchRows*Width*4, func(set *Set[float32], thread, lo, hi int) {
		parts := rowsOf(panels, lo, hi)
		scratch[thread] = set.Combine(parts[15:], parts[:15], tiles, true, scratch[thread])
	})
}

package shard

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/kernel"
	"github.com/graphfuse/graphfuse/shared/raw"
)

func TestSumHasTheSameBitsUnderAnyPlacement(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		values := make([]float64, 1+rng.IntN(40))
		for b := range values {
			values[b] = rng.NormFloat64() * float64(int64(1)<<rng.IntN(50))
		}
		host := func(first, end int) (partials []Partial) {
			for b := first; b < end; b++ {
				partials = append(partials, Partial{b, 1, []float64{values[b]}})
			}
			return merge(partials)
		}
		var spread []Partial
		for first, end := 0, 0; first < len(values); first = end {
			end = first + 1 + rng.IntN(len(values)-first)
			spread = append(host(first, end), spread...)
		}
		if got, want := Sum(spread), Sum(host(0, len(values))); !slices.Equal(got, want) {
			t.Fatalf("%v on several hosts, %v on one", got, want)
		}
	}
}

// neighbour is the other of two hosts.
type neighbour struct {
	*Host
	rowsPulled int
}

func (n *neighbour) Pull(ctx context.Context, spans []Span, into [][]byte) error {
	for i, span := range spans {
		n.rowsPulled += span.Hi - span.Lo
		if err := n.Read(ctx, span, into[i]); err != nil {
			return err
		}
	}
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestHostPullsOnlyThePagesItNeedsAndOnlyOnce(t *testing.T) {
	const space, source, image, matrix, rows = 1, 2, 3, 4, 4 * PageRows
	plan := Plan{Blocks: 2, Double: true}
	other := &neighbour{Host: NewHost(plan, 1, 2, nil)}
	host := NewHost(plan, 0, 1, other)
	for _, h := range []*Host{host, other.Host} {
		defer h.Close()
		_, err := h.Run(t.Context(), &Step{Spaces: []Space{{space, []int{0, 1, rows}}}, Panels: []NewPanel{{source, space}, {image, space}}})
		must(t, err)
	}
	must(t, host.Load(t.Context(), &Load{Target: matrix, Matrix: &graph.CSR{Width: rows, Offsets: []int64{0, 1}, Columns: []int32{rows - 1}}}))

	for version := 1; version <= 2; version++ {
		values := slices.Repeat([]float64{float64(version)}, (rows-1)*kernel.Width)
		must(t, other.Load(t.Context(), &Load{Block: 1, Target: source, Values: values}))
		for range 2 {
			_, err := host.Run(t.Context(), &Step{Source: source, Version: version, Tasks: []Task{{Product: &Product{Dst: image, Matrix: matrix, Alpha: 3}}}})
			must(t, err)
		}
		got := make([]float64, kernel.Width)
		must(t, host.Read(t.Context(), Span{Panel: image, Hi: 1}, raw.Bytes(got)))
		if got[0] != 3*float64(version) || other.rowsPulled != version*PageRows {
			t.Fatalf("version %d gave %v after %d rows were pulled", version, got, other.rowsPulled)
		}
	}
}

func TestMalformedRequestsFail(t *testing.T) {
	host := NewHost(Plan{Blocks: 1}, 0, 1, nil)
	for _, m := range []*graph.CSR{
		{Width: 2, Offsets: []int64{0, 1}, Columns: []int32{2}},
		{Width: 2, Offsets: []int64{0, 1}, Columns: []int32{-1}},
		{Width: 2, Offsets: []int64{0, 3, 1}, Columns: []int32{0}},
		{Width: 2, Offsets: []int64{0, 2}, Columns: []int32{0, 1}, Weights: []float64{1}},
	} {
		if host.Load(t.Context(), &Load{Target: 1, Matrix: m}) == nil {
			t.Errorf("%+v was loaded", m)
		}
	}
	if _, err := host.Run(t.Context(), &Step{Tasks: []Task{{Scale: &Scale{Dst: 7, Src: 8}}}}); err == nil {
		t.Error("a task ran on panels that do not exist")
	}
	host.Close()
	if _, err := host.Run(t.Context(), &Step{}); err == nil {
		t.Error("a closed host ran a step")
	}
}

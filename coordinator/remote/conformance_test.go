package remote_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/coordinator/remote"
	"github.com/graphfuse/graphfuse/shared/batch"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/kernel"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/raw"
	"github.com/graphfuse/graphfuse/shared/shard"
	"github.com/graphfuse/graphfuse/worker"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func pooled(t testing.TB, workers int) *remote.Fleet {
	t.Helper()
	pool := must(worker.StartPool(t.Context(), workers))
	t.Cleanup(pool.Close)
	return remote.New(pool)
}

// overTransports runs the same assertions by direct calls and over NATS.
func overTransports(t *testing.T, test func(ctx context.Context, t *testing.T, fleet shard.Fleet)) {
	t.Helper()
	t.Run("direct", func(t *testing.T) { test(t.Context(), t, shard.Direct{}) })
	for _, workers := range []int{1, 3, 8} {
		t.Run(fmt.Sprint(workers, " workers"), func(t *testing.T) {
			fleet := pooled(t, workers)
			test(batch.With(t.Context(), fleet), t, fleet)
		})
	}
}

const (
	space shard.ID = iota + 1
	matrix
	source
	product
)

// problem is a random sparse matrix A and a panel X, in float64.
type problem struct {
	bounds []int
	a      *graph.CSR
	x      []float64
}

func newProblem(rows, blocks int) problem {
	random := rand.New(rand.NewPCG(1, 2))
	p := problem{a: &graph.CSR{Width: rows, Offsets: []int64{0}}, x: make([]float64, rows*kernel.Width)}
	for b := range blocks + 1 {
		p.bounds = append(p.bounds, rows*b/blocks)
	}
	for range rows {
		for column := random.IntN(rows / 2); column < rows; column += 1 + random.IntN(rows/2) {
			p.a.Columns, p.a.Weights = append(p.a.Columns, int32(column)), append(p.a.Weights, random.NormFloat64())
		}
		p.a.Offsets = append(p.a.Offsets, int64(len(p.a.Columns)))
	}
	for i := range p.x {
		p.x[i] = random.NormFloat64()
	}
	return p
}

// times returns A·x by a plain loop.
func (p problem) times(x []float64) []float64 {
	y := make([]float64, len(x))
	for i := range p.a.Width {
		columns, weights := p.a.Row(i)
		for k, j := range columns {
			floats.AddScaled(y[i*kernel.Width:][:kernel.Width], weights[k], x[int(j)*kernel.Width:][:kernel.Width])
		}
	}
	return y
}

func (p problem) open(ctx context.Context, fleet shard.Fleet) shard.Executor {
	blocks := len(p.bounds) - 1
	run := must(fleet.Open(ctx, shard.Plan{Blocks: blocks, Double: true}))
	must(run.Run(ctx, &shard.Step{
		Spaces: []shard.Space{{ID: space, Bounds: p.bounds}},
		Panels: []shard.NewPanel{{ID: source, Space: space}, {ID: product, Space: space}},
	}))
	must(0, parallel.For(ctx, blocks, func(_, b int) error {
		lo, hi := p.bounds[b], p.bounds[b+1]
		return errors.Join(
			run.Load(ctx, &shard.Load{Block: b, Target: matrix, Matrix: must(p.a.Rows(lo, hi))}),
			run.Load(ctx, &shard.Load{Block: b, Target: source, Values: p.x[lo*kernel.Width : hi*kernel.Width]}))
	}))
	return run
}

// multiply sets to = A·from, and returns toᵀ·to.
func multiply(ctx context.Context, run shard.Executor, to, from shard.ID, version int) ([]float64, error) {
	return run.Run(ctx, &shard.Step{Source: from, Version: version, Results: kernel.Width * kernel.Width, Tasks: []shard.Task{
		{Product: &shard.Product{Dst: to, Matrix: matrix, Alpha: 1}},
		{Gram: &shard.Gram{Left: [][]shard.ID{{to}}, Right: [][]shard.ID{{to}}}},
	}})
}

func (p problem) read(ctx context.Context, run shard.Executor, panel shard.ID) []float64 {
	rows := make([]float64, len(p.x))
	for b := range len(p.bounds) - 1 {
		for lo := p.bounds[b]; lo < p.bounds[b+1]; lo += shard.PageRows {
			hi := min(p.bounds[b+1], lo+shard.PageRows)
			must(0, run.Read(ctx, shard.Span{Panel: panel, Block: b, Lo: lo, Hi: hi}, raw.Bytes(rows[lo*kernel.Width:hi*kernel.Width])))
		}
	}
	return rows
}

func TestProductsMatchAPlainLoopWithTheSameBitsEverywhere(t *testing.T) {
	p := newProblem(50_000, 5) // a block's load takes several messages
	want := p.times(p.times(p.x))
	var wantGram mat.Dense
	tall := mat.NewDense(p.a.Width, kernel.Width, want)
	wantGram.Mul(tall.T(), tall)
	var first []float64
	overTransports(t, func(ctx context.Context, t *testing.T, fleet shard.Fleet) {
		run := p.open(ctx, fleet)
		defer run.Close()
		must(multiply(ctx, run, product, source, 1))
		gram, got := must(multiply(ctx, run, source, product, 1)), p.read(ctx, run, source)
		if !floats.EqualApprox(got, want, 1e-12) || !floats.EqualApprox(gram, wantGram.RawMatrix().Data, 1e-9) {
			t.Error("A·A·X or its Gram matrix is wrong")
		}
		if first == nil {
			first = gram
		}
		if !slices.Equal(gram, first) {
			t.Error("the placement changed some bits")
		}
	})
}

func TestRunsAreApartAndFailAlone(t *testing.T) {
	large, small := newProblem(300, 4), newProblem(6, 8) // some blocks are empty
	overTransports(t, func(ctx context.Context, t *testing.T, fleet shard.Fleet) {
		one, two := large.open(ctx, fleet), small.open(ctx, fleet)
		defer two.Close()
		if _, err := multiply(ctx, one, 99, source, 1); job.CodeOf(err) != job.Internal || err == nil {
			t.Errorf("a step on no panel gave %v", err)
		}
		one.Close()
		one.Close()
		if _, err := multiply(ctx, one, product, source, 1); err == nil {
			t.Error("a closed run took a step")
		}
		must(multiply(ctx, two, product, source, 1))
		if !floats.EqualApprox(small.read(ctx, two, product), small.times(small.x), 1e-12) {
			t.Error("one run disturbed another")
		}
	})
}

func TestARunThatCannotFitIsRefused(t *testing.T) {
	overTransports(t, func(ctx context.Context, t *testing.T, fleet shard.Fleet) {
		if _, err := fleet.Open(ctx, shard.Plan{Blocks: 16, Bytes: 1 << 55}); job.CodeOf(err) != job.InsufficientMemory {
			t.Errorf("got %v", err)
		}
	})
}

type tails struct {
	Data   []byte
	FailAt int
	Hang   bool
}

// tail returns the last index bytes of the data.
var tail = batch.Define("remote_test.tail", func(ctx context.Context, input *tails, index int) ([]byte, error) {
	switch {
	case input.Hang && index > 0:
		<-ctx.Done()
		return nil, ctx.Err()
	case index == input.FailAt:
		return nil, job.Errorf(job.BadInput, "item %d", index)
	case index == 0:
		return input.Data, nil
	}
	return input.Data[len(input.Data)-index%100:], nil
})

func TestBatchesGiveEachResultOnce(t *testing.T) {
	input := &tails{Data: make([]byte, 3<<20), FailAt: -1}
	_, _ = rand.NewChaCha8([32]byte{}).Read(input.Data)
	overTransports(t, func(ctx context.Context, t *testing.T, _ shard.Fleet) {
		for _, count := range []int{0, 1, 5000} {
			seen := make([]int, count)
			must(0, tail.Map(ctx, input, count, func(index int, output []byte) error {
				want := input.Data[len(input.Data)-index%100:]
				if index == 0 {
					want = input.Data
				}
				if seen[index]++; !slices.Equal(output, want) {
					t.Errorf("item %d is wrong", index)
				}
				return nil
			}))
			if slices.ContainsFunc(seen, func(times int) bool { return times != 1 }) {
				t.Errorf("of %d items, not each came once", count)
			}
		}
	})
}

func TestBatchesStopAtAFailure(t *testing.T) {
	data, stop := make([]byte, 100), errors.New("stop")
	overTransports(t, func(ctx context.Context, t *testing.T, _ shard.Fleet) {
		if err := tail.Map(ctx, &tails{Data: data, FailAt: 77}, 1000, func(int, []byte) error { return nil }); job.CodeOf(err) != job.BadInput {
			t.Errorf("an item's failure became %v", err)
		}
		if err := tail.Map(ctx, &tails{Data: data, FailAt: -1}, 1000, func(int, []byte) error { return stop }); !errors.Is(err, stop) {
			t.Errorf("the receiver's failure became %v", err)
		}
		ctx, cancel := context.WithTimeout(ctx, 30*time.Millisecond)
		defer cancel()
		if err := tail.Map(ctx, &tails{Data: data, FailAt: -1, Hang: true}, 10, func(int, []byte) error { return nil }); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a cancelled batch gave %v", err)
		}
	})
}

func TestTrafficCountsThePanels(t *testing.T) {
	p, fleet := newProblem(1000, 4), pooled(t, 2)
	run := p.open(t.Context(), fleet)
	defer run.Close()
	must(multiply(t.Context(), run, product, source, 1))
	must(multiply(t.Context(), run, product, source, 1)) // the same version is not pulled again
	got, panel := fleet.Traffic(), int64(8*len(p.x))
	if got.Workers != 2 || got.Blocks != 4 || got.Rounds != 3 || got.PanelBytes != panel || got.BytesMoved < 2*panel {
		t.Errorf("got %+v, with a panel of %d bytes", got, panel)
	}
}

// BenchmarkPull times steps that are mostly a transfer of the panel between two workers.
func BenchmarkPull(b *testing.B) {
	p := newProblem(1<<19, 8)
	p.a = &graph.CSR{Width: p.a.Width, Offsets: make([]int64, p.a.Width+1)}
	for i := range p.a.Width {
		if i%1024 < 64 { // a few entries that touch every page
			p.a.Columns = append(p.a.Columns, int32(i%1024*shard.PageRows))
		}
		p.a.Offsets[i+1] = int64(len(p.a.Columns))
	}
	run := p.open(b.Context(), pooled(b, 2))
	defer run.Close()
	b.SetBytes(int64(8 * len(p.x)))
	b.ReportAllocs()
	for version := 1; b.Loop(); version++ {
		must(multiply(b.Context(), run, product, source, version))
	}
}

func BenchmarkStartPool(b *testing.B) {
	for b.Loop() {
		must(worker.StartPool(b.Context(), 4)).Close()
	}
}

package method_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/coordinator"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/method"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/shared/store"
)

// save writes an embedding as a result folder.
func (p place) save(e *result.Embedding) string {
	folder := filepath.Join(p.TempDir(), "saved")
	staged, err := store.Local{}.Stage(p.ctx, folder)
	if err != nil {
		p.Fatal(err)
	}
	defer staged.Discard()
	saved := &result.Result{Embedding: e, Summary: result.Summary{Format: result.FormatVersion, Job: job.Job{Output: job.Output{Format: job.CSV}}}}
	if err := errors.Join(saved.WriteData(p.ctx, staged), result.File{Name: "summary.json", Write: saved.Summary.WriteJSON}.Save(p.ctx, staged), staged.Commit(p.ctx)); err != nil {
		p.Fatal(err)
	}
	return folder
}

func TestReferenceProjectsOntoSavedAxes(t *testing.T) {
	const n = 40
	g, h, f := randomAdjacency(seeded(1), n, true, false), randomAdjacency(seeded(2), n, false, true), randomCounts(seeded(3), n, 9)
	everywhere(t, func(p place) {
		for _, scale := range scales {
			data := dataset(g, h)
			addTable(seeded(4), data, scale)
			addFeatures(data, f)
			saved := p.embed(data, job.Embedding{Scale: scale, Transform: "log", Dim: 9, Tol: exact, SaveBasis: true, BlockWeights: []float64{1, 2, 3, 4}})
			folder, want := p.save(saved), p.stack(saved.Positions)

			again := p.embed(data, job.Embedding{Reference: folder})
			p.near(scale, p.stack(again.Positions), want, 1e-8)
			if *again.Drift > 1e-8 {
				p.Fatalf("the same inputs drifted by %g", *again.Drift)
			}

			// A newcomer with vertex 0's edges and attributes, listed in other orders.
			copied := func(m *mat.Dense, columns int) *mat.Dense {
				return matrixOf(n+1, columns, func(i, j int) float64 {
					if columns > n && j == n {
						return m.At(i%n, 0)
					}
					return m.At(i%n, j)
				})
			}
			later := dataset(copied(g, n+1), copied(h, n+1))
			addFeatures(later, copied(f, 9))
			table := data.Tables[0]
			later.Tables = []graph.Table{{Name: table.Name}}
			for _, column := range slices.Backward(table.Numbers) {
				later.Tables[0].Numbers = append(later.Tables[0].Numbers, graph.Numbers{Name: column.Name, Values: append(column.Values[:n:n], column.Values[0])})
			}
			team := table.Categories[0]
			later.Tables[0].Categories = []graph.Categories{{Name: team.Name, Levels: team.Levels, Codes: append(team.Codes[:n:n], team.Codes[0])}}
			slices.Reverse(later.Graphs)
			// It lacks only the diagonal's small term.
			p.near("newcomer", p.stack(p.embed(later, job.Embedding{Reference: folder}).Positions).RowView(n), want.RowView(0), 0.03)

			if _, err := method.Embed(p.ctx, p.env, dataset(g), job.Embedding{Reference: folder}); job.CodeOf(err) != job.BadInput {
				p.Fatalf("other inputs gave %v", err)
			}
		}
	})
}

func TestAlignUndoesAReflectionAndPads(t *testing.T) {
	rng := seeded(1)
	narrow := matrixOf(20, 2, func(_, _ int) float64 { return rng.NormFloat64() })
	turn, _, _ := svd(matrixOf(3, 3, func(_, _ int) float64 { return rng.NormFloat64() }), 3, 0)
	wide := times(beside(narrow, mat.NewDense(20, 1, nil)), scaled(-mat.Det(turn), turn))
	everywhere(t, func(p place) {
		j := job.Job{Inputs: job.Inputs{Graphs: []job.Input{{URI: vectorsFile(t, narrow)}, {URI: vectorsFile(t, rowRange(wide, 0, 15))}}}}
		got, err := method.Align(p.ctx, p.env, j)
		if err != nil {
			p.Fatal(err)
		}
		// The files list their ids backwards.
		p.near("aligned", p.stack(got.Embedding.Positions), mapped(wide, func(v, c int, _ float64) float64 { return wide.At(19-v, c) }), 1e-12)
		if got.Tables[0].Rows != 15 {
			p.Fatalf("%d shared ids, want 15", got.Tables[0].Rows)
		}
	})
}

type memory map[string][]byte

func (m memory) Save(_ context.Context, name string, write func(io.Writer) error) error {
	var blob bytes.Buffer
	err := write(&blob)
	m[name] = blob.Bytes()
	return err
}

func (m memory) Open(_ context.Context, name string) (io.ReadCloser, error) {
	if m[name] == nil {
		return nil, nil
	}
	return io.NopCloser(bytes.NewReader(m[name])), nil
}

func TestCheckpointResumesToTheSameBits(t *testing.T) {
	method.CheckpointAtEveryRestart(t)
	a, settings := randomAdjacency(seeded(1), 600, true, false), job.Embedding{Method: job.Omnibus, Dim: 12}
	other := mapped(a, func(_, _ int, x float64) float64 { return x * x })
	everywhere(t, func(p place) {
		fresh := p.embed(dataset(other, a), settings)
		saved := memory{}
		p.env.Checkpoints = saved
		first, resumed := p.embed(dataset(a, a), settings), p.embed(dataset(a, a), settings)
		if resumed.Products >= first.Products {
			p.Fatalf("resuming took %d products, and the whole solve %d", resumed.Products, first.Products)
		}
		p.near("resumed", p.views(resumed), p.views(first), 0)

		for name, blob := range saved {
			saved[name] = blob[:len(blob)/2]
		}
		p.near("after a cut checkpoint", p.views(p.embed(dataset(a, a), settings)), p.views(first), 0)
		p.near("after other inputs' checkpoint", p.views(p.embed(dataset(other, a), settings)), p.views(fresh), 0)
	})
}

// The folder is generated: `graphfuse sample --vertices 12`, embedded with --save-basis. It must never be remade.
func TestBasisOfFormatOneOpens(t *testing.T) {
	const folder = "testdata/format1/"
	var j job.Job
	j.Graphs, j.Covariates = []job.Input{{URI: folder + "weighted.csv"}}, []job.Input{{URI: folder + "covariates.csv"}}
	j.Reference = folder + "result"
	got, err := coordinator.Run(t.Context(), j)
	if err != nil {
		t.Fatal(err)
	}
	if got.Summary.Dim != 3 || *got.Summary.Drift > 1e-9 {
		t.Fatalf("%d dimensions, and a drift of %g from the saved positions", got.Summary.Dim, *got.Summary.Drift)
	}
}

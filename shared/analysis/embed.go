package analysis

import (
	"bytes"
	"context"
	"math"

	"github.com/graphfuse/graphfuse/shared/analysis/edges"
	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/method"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/result"
)

// roughTol is the tolerance of embeddings that are scored and thrown away.
const roughTol = 1e-3

// embedding is a result.Embedding that lives on this machine.
type embedding struct {
	*result.Embedding
	x *tall.Matrix // the positions
}

// embed solves, gathers and frees the run, so that an analysis never holds workers while it waits for more.
func embed(ctx context.Context, env method.Env, data *graph.Dataset, settings job.Embedding) (embedding, error) {
	solved, err := method.Embed(ctx, env, data, settings)
	if err != nil {
		return embedding{}, err
	}
	defer solved.Release()
	if len(solved.Values) > 0 {
		if err := checkSize(math.Sqrt(solved.Values[0]), "use --scale degree, or bring the weights nearer to 1"); err != nil {
			return embedding{}, err
		}
	}
	local := *solved
	local.Release = func() {}
	parts := []*result.Rows{&local.Positions, &local.Columns}
	for i := range local.Views {
		parts = append(parts, &local.Views[i].Positions)
	}
	for _, rows := range parts {
		if *rows != nil && local.Double {
			*rows, err = result.Gather(ctx, *rows)
		} else if *rows != nil {
			*rows, err = tall.Gather(ctx, *rows)
		}
		if err != nil {
			return embedding{}, err
		}
	}
	if solved.Basis != nil {
		var basis bytes.Buffer
		if err := solved.Basis.Write(&basis); err != nil {
			return embedding{}, err
		}
		local.Basis = &result.Basis{Write: result.Bytes(basis.Bytes())}
	}
	x, err := tall.Gather(ctx, local.Positions)
	return embedding{&local, x}, err
}

// checkSize refuses positions whose products a float32 cannot hold.
func checkSize(size float64, remedy string) error {
	const limit = 1e12
	if size > limit || size > 0 && size < 1/limit {
		return job.Errorf(job.BadInput, "the positions are of size %.0e, and analyses take %.0e to %.0e: %s", size, 1/limit, limit, remedy)
	}
	return nil
}

// spectrum returns as many singular values as are known.
func (e embedding) spectrum() []float64 {
	if len(e.Scree) > len(e.Values) {
		return e.Scree
	}
	return e.Values
}

// alone returns a dataset of one graph.
func alone(ids, columns *graph.IDs, network edges.Network, name string) *graph.Dataset {
	if network.OneMode() {
		columns = nil
	}
	return &graph.Dataset{IDs: ids, Columns: columns, Graphs: []graph.Graph{network.Graph(name)}}
}

// rough returns the settings for an embedding of which only the positions matter, and those roughly.
func rough(settings job.Embedding) job.Embedding {
	settings.Tol, settings.Views, settings.SaveBasis = max(settings.Tol, roughTol), false, false
	return settings
}

// quiet keeps an inner embedding from moving the progress bar.
func quiet(ctx context.Context) context.Context { return progress.With(ctx, nil) }

// embedding returns the job's own embedding, saved or solved, and makes it the result's.
func (s *study) embedding(ctx context.Context) (embedding, error) {
	return s.embeddingOf(ctx, s.data, s.settings())
}

func (s *study) embeddingOf(ctx context.Context, data *graph.Dataset, settings job.Embedding) (e embedding, err error) {
	if s.saved != nil {
		e = s.saved.embedding
	} else {
		s.job.Embedding = s.settings()
		e, err = embed(ctx, s.env, data, settings)
	}
	s.result.Embedding = e.Embedding
	return e, err
}

// settings returns what the job's embedding is made with. It is empty for saved vectors of unknown origin.
func (s *study) settings() job.Embedding {
	if s.saved != nil {
		return settingsOf(s.saved.summary)
	}
	return s.job.WithDefaults(s.data.HasAttributes())
}

// portable reports whether settings need nothing that only this process has.
func portable(settings job.Embedding) bool {
	return settings.CombineFunc == nil && settings.Reference == "" && settings.VectorsFile() == ""
}

func typicalLength(x *tall.Matrix) float64 { return math.Sqrt(x.Energy() / float64(x.N)) }

// direction scales a position to length 1, and returns the length that it had.
// The solver leaves a vertex with no position at rounding's distance from the
// origin, in no meaningful direction, so that gets zeros.
func direction(position []float64, typical float64) float64 {
	if length := tall.Unit(position); length > 1e-6*typical {
		return length
	}
	clear(position)
	return 0
}

// directions returns each row's direction and length.
func directions(x *tall.Matrix) (unit *tall.Matrix, lengths []float64) {
	typical, lengths := typicalLength(x), make([]float64, x.N)
	return x.Map(x.D, func(v int, from, to []float64) {
		copy(to, from)
		lengths[v] = direction(to, typical)
	}), lengths
}

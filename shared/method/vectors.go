package method

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/ingest"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/panel"
	"github.com/graphfuse/graphfuse/shared/result"
)

// vectors is a file's vectors, matched to some ids.
type vectors struct {
	*result.Dense
	rows []int // of each id, or −1
}

func readVectors(ctx context.Context, env Env, uri string, ids *graph.IDs) (*vectors, error) {
	names, dense, err := ingest.ReadVectors(ctx, env.Source, uri)
	if err != nil {
		return nil, err
	}
	return &vectors{dense, match(ids, names)}, nil
}

// match returns each id's number among others, or −1.
func match(ids, others *graph.IDs) []int {
	numbers := make([]int, ids.Len())
	for i := range numbers {
		var found bool
		if numbers[i], found = others.Lookup(ids.At(i)); !found {
			numbers[i] = -1
		}
	}
	return numbers
}

// load returns the vectors as a matrix, with zeros for the ids and columns that they lack.
func (v *vectors) load(space *panel.Space, columns int) panel.Tall {
	return space.LoadTall(columns, func(row, column int) float64 {
		if v.rows[row] < 0 || column >= v.D {
			return 0
		}
		return v.Row(v.rows[row])[column]
	})
}

// extreme reports whether the vectors are too large or small for float32.
func (v *vectors) extreme() bool {
	return v != nil && math.Abs(math.Log10(floats.Norm(v.Data, math.Inf(1)))) > 12
}

// readVectors reads a centroid's starting vectors, if they are a file.
func (t *task) readVectors(ctx context.Context) (err error) {
	if t.VectorsFile() == "" {
		return nil
	}
	if t.vectors, err = readVectors(ctx, t.env, t.Vectors, t.data.IDs); err != nil {
		return err
	}
	for v, row := range t.vectors.rows {
		if row < 0 {
			return job.Errorf(job.BadInput, "%s has no vector for vertex %q: give every vertex one", t.Vectors, t.data.IDs.At(v))
		}
	}
	if t.Dim != 0 && int(t.Dim) != t.vectors.D {
		return job.Errorf(job.InvalidJob, "--dim is %d, but %s has %d numbers a vertex: leave --dim out", t.Dim, t.Vectors, t.vectors.D)
	}
	t.Dim = job.Dim(t.vectors.D)
	return nil
}

// randomDims returns the columns of a centroid's random vectors.
func (t *task) randomDims() int {
	if t.Dim == 0 {
		return 128
	}
	return int(t.Dim)
}

// startingVectors returns a centroid's U.
func (r *run) startingVectors() (panel.Tall, error) {
	var each []panel.Tall
	if r.vectors != nil {
		each = append(each, r.vectors.load(r.vertices, r.vectors.D))
	}
	if _, attributes := r.inputs(); len(attributes) > 0 {
		d, err := r.ownSVD(attributes)
		if err != nil {
			return panel.Tall{}, err
		}
		r.out.Values, r.out.Scree = d.Singular, d.Scree
		exponent := 0.5
		if r.Unit {
			exponent = 1 // principal components
		}
		each = append(each, d.scaled(exponent))
	}
	if r.Vectors == job.VectorsRandom || r.Vectors == job.VectorsBoth {
		random := panel.Tall{Columns: r.randomDims()}
		for i := range panel.Count(random.Columns) {
			random.Panels = append(random.Panels, r.vertices.Normal(^(uint64(r.Seed)<<20 + 1<<19 + uint64(i))))
		}
		each = append(each, random)
	}
	for i := 0; i < len(each) && r.Unit; i++ {
		r.scaleRows(each[i], r.inverseLengths(each[i]), 1)
	}
	return panel.Join(each...), nil
}

// inverseLengths returns 1 over each row's length, or 0 for a row that is zero but for rounding.
func (r *run) inverseLengths(t panel.Tall) []float64 {
	squares, sums, w := r.vertices.NewPanels(1), r.vertices.NewTall(1), panel.Set
	defer panel.Free(append(squares, sums.Panels...)...)
	for i, p := range t.Panels {
		ones := mat.NewVecDense(min(panel.Width, t.Columns-i*panel.Width), nil)
		floats.AddConst(1, ones.RawVector().Data)
		panel.Copy(squares[0], p, panel.Set)
		panel.Multiply(squares[0], p)
		panel.Combine(sums.Panels, squares, ones, w)
		w = w.Then()
	}
	inverses := sums.Gather().RawMatrix().Data
	negligible := floats.Max(inverses) * math.Pow(100*r.session.Epsilon(), 2)
	for v, square := range inverses {
		if inverses[v] = 0; square > negligible {
			inverses[v] = 1 / math.Sqrt(square)
		}
	}
	return inverses
}

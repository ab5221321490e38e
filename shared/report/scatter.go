package report

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/graphfuse/graphfuse/shared/job"
)

const (
	maxPoints     = 20_000 // of the vertices; the second mode has half, and all views together as many
	plainAxes     = 8
	directionAxes = 3
	fittedPoints  = 2000
)

// scatter is a sample of the vertices, on the axes that a reader can choose from.
type scatter struct {
	Axes     []string    `json:"axes"`
	Start    int         `json:"start"` // the first of the two axes that are shown at first
	Vertices points      `json:"vertices"`
	Columns  points      `json:"columns"`
	Views    []points    `json:"views"`
	Colours  []colouring `json:"colours"`
	// Movers are the least consistent vertices.
	Movers []string `json:"movers"`
	Notes  []string `json:"-"`
}

type points struct {
	Name string      `json:"name"`
	IDs  []string    `json:"ids"`
	At   [][]float64 `json:"at"`
}

// scatter returns nil for a result that has no embedding. The vertices in the listings are always in the sample.
func (f Folder) scatter(ctx context.Context, listings []listing) (*scatter, error) {
	s, summary, named := &scatter{}, f.Summary, map[string]bool{}
	always := slices.Concat(summary.Job.To, summary.Path)
	for _, l := range listings {
		if always = append(always, l.ids()...); strings.HasPrefix(l.File, "consistency.") {
			s.Movers = l.ids()
		}
	}
	for _, id := range always {
		named[id] = true
	}
	vertices, err := f.vectors(ctx, "embedding", "ids.txt", sample(maxPoints, summary.Vertices, named))
	if err != nil || vertices == nil {
		return nil, err
	}
	columns, err := f.vectors(ctx, "columns", "column_ids.txt", sample(maxPoints/2, summary.Columns, named))
	if err != nil {
		return nil, err
	}
	views, err := f.vectors(ctx, "views", "ids.txt", sample(maxPoints, summary.Vertices*len(summary.Views), named))
	if err != nil {
		return nil, err
	}
	axes := fitAxes(vertices, len(vertices[0].values))
	s.Axes, s.Vertices, s.Columns = axes.names(), axes.place(vertices), axes.place(columns)
	if method := summary.Job.Method; method == job.MDS || method == job.Correspondence {
		s.Start = len(axes.directions) // their own first axes are the map
	}
	if own := fitAxes(views, axes.d); len(own.directions) == len(axes.directions) {
		axes = own // the embedding may have columns, from covariates, that the views lack
	}
	for len(views) > 0 {
		end := slices.IndexFunc(views, func(v vector) bool { return v.view != views[0].view })
		if end < 0 {
			end = len(views)
		}
		s.Views, views = append(s.Views, axes.place(views[:end])), views[end:]
	}
	return s, s.addColours(ctx, f)
}

// sample chooses about size of total rows by their ids, so that every file yields the same vertices.
func sample(size, total int, always map[string]bool) func(id []byte) bool {
	share := float64(size) / float64(max(1, total))
	return func(id []byte) bool { return float64(xxh3.Hash(id)>>11)/(1<<53) < share || always[string(id)] }
}

// axes are the principal axes of the vectors' directions, and then their first
// columns as they are. A vector's length follows its degree, so groups show best in the directions.
type axes struct {
	directions [][]float64
	plain, d   int
}

func fitAxes(vectors []vector, d int) axes {
	a := axes{plain: min(plainAxes, d), d: d}
	n := min(fittedPoints, len(vectors))
	if min(d, n) < directionAxes {
		return a
	}
	fitted := mat.NewDense(n, d, nil)
	for i := range n {
		fitted.SetRow(i, a.direction(vectors[i*len(vectors)/n]))
	}
	var components stat.PC
	if components.PrincipalComponents(fitted, nil) {
		var basis mat.Dense
		components.VectorsTo(&basis)
		for k := range directionAxes {
			a.directions = append(a.directions, mat.Col(nil, k, &basis))
		}
	}
	return a
}

// padded returns v at the embedding's width, since a view can be narrower.
func (a axes) padded(v vector) []float64 {
	row := make([]float64, a.d)
	if !floats.HasNaN(v.values) {
		copy(row, v.values)
	}
	return row
}

func (a axes) direction(v vector) []float64 {
	row := a.padded(v)
	if norm := floats.Norm(row, 2); norm > 1e-300 {
		floats.Scale(1/norm, row)
	}
	return row
}

func (a axes) names() (names []string) {
	for k := range a.directions {
		names = append(names, "direction "+strconv.Itoa(k+1))
	}
	for k := range a.plain {
		names = append(names, "x"+strconv.Itoa(k+1))
	}
	return names
}

func (a axes) place(vectors []vector) points {
	p := points{IDs: make([]string, len(vectors)), At: make([][]float64, len(vectors))}
	for i, v := range vectors {
		p.Name, p.IDs[i] = v.view, v.id
		direction := a.direction(v)
		for _, axis := range a.directions {
			p.At[i] = append(p.At[i], math.Round(1e4*floats.Dot(axis, direction))/1e4)
		}
		for _, x := range a.padded(v)[:a.plain] {
			p.At[i] = append(p.At[i], parse(short(x)))
		}
	}
	return p
}

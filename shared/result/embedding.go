package result

import (
	"context"

	"github.com/graphfuse/graphfuse/shared/graph"
)

// Rows is a tall matrix that is read by ranges of rows, since it may live on
// workers. Read is safe to call from several goroutines.
type Rows interface {
	Dims() (rows, columns int)
	// Read fills into with rows lo to hi−1, row by row.
	Read(ctx context.Context, lo, hi int, into []float64) error
}

// Dense is a [Rows] in memory, row by row.
type Dense struct {
	N, D int
	Data []float64
}

// Dims returns the shape.
func (m *Dense) Dims() (rows, columns int) { return m.N, m.D }

// Row returns row i, sharing its memory.
func (m *Dense) Row(i int) []float64 { return m.Data[i*m.D : (i+1)*m.D] }

// Read copies rows lo to hi−1.
func (m *Dense) Read(_ context.Context, lo, hi int, into []float64) error {
	copy(into, m.Data[lo*m.D:hi*m.D])
	return nil
}

// Embedding is one vector per vertex, with what its method found on the way.
type Embedding struct {
	IDs       *graph.IDs
	Positions Rows
	Views     []View

	// The second mode of a two-mode network, or nil.
	ColumnIDs *graph.IDs
	Columns   Rows

	// Double is set when the numbers carry more digits than a float32 holds.
	Double bool
	Spectrum

	// Basis holds what a later run needs to project onto these axes, or is nil.
	Basis *Basis
	// Release frees the memory behind the Rows, which must not be read after it.
	Release func()
}

// View is the vertices' positions in one graph, on the embedding's axes.
type View struct {
	Name      string
	Positions Rows
	Present   []bool // whether each vertex has an edge in the graph
}

// Spectrum is the embedding's part of summary.json.
type Spectrum struct {
	Dim int `json:"dim"`
	// Values are the singular values, one for each column that has one.
	Values []float64 `json:"values"`
	// Signs are the eigenvalues' signs, when one symmetric matrix was decomposed.
	Signs []float64 `json:"signs,omitempty"`
	// Scree holds the rough values from which the dimension was chosen.
	Scree     []float64 `json:"scree,omitempty"`
	Residual  float64   `json:"residual"`
	Shares    []Share   `json:"shares,omitempty"`
	Precision string    `json:"precision,omitempty"`
	// Products counts the multiplications of a sparse matrix by eight vectors.
	Products int `json:"products,omitempty"`
	// Inertias are the squared Values of a correspondence analysis, and TotalInertia the sum of all.
	Inertias     []float64 `json:"inertias,omitempty"`
	TotalInertia float64   `json:"total_inertia,omitempty"`
	// Scores are mase's d × d matrices, by graph.
	Scores map[string][][]float64 `json:"scores,omitempty"`
	// Drift is ‖X − X₀‖ / ‖X₀‖ against a reference result, over the shared vertices.
	Drift *float64 `json:"drift,omitempty"`
}

// Share is one input's part of the kept energy.
type Share struct {
	Name  string  `json:"name"`
	Share float64 `json:"share"`
}

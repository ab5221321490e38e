package job

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
)

// The embedding methods.
const (
	Joint          = "joint"
	Separate       = "separate"
	Aligned        = "aligned"
	Omnibus        = "omnibus"
	MDS            = "mds"
	MASE           = "mase"
	Centroid       = "centroid"
	Correspondence = "correspondence"
)

// The scales.
const (
	ScaleDegree   = "degree"
	ScaleSpectral = "spectral"
	ScaleNone     = "none"
)

// The sources of a centroid's vectors. Any other value is a file.
const (
	VectorsCovariates = "covariates"
	VectorsRandom     = "random"
	VectorsBoth       = "both"
)

// MaxDim is the largest dimension that a job may ask for.
const MaxDim = 2048

// Embedding chooses and tunes the embedding.
type Embedding struct {
	Method       string    `json:"method,omitempty" choices:"joint,separate,aligned,omnibus,mds,mase,centroid,correspondence" help:"how to fuse the inputs (default joint)"`
	Dim          Dim       `json:"dim,omitempty" max:"2048" help:"numbers per vertex, or auto (default auto)"`
	Scale        string    `json:"scale,omitempty" choices:"degree,spectral,none" help:"how inputs are balanced; none is the paper's form (default degree)"`
	BlockWeights []float64 `json:"block_weights,omitempty" min:"0" max:"1e12" help:"a factor for each input: graphs, then covariates, then features"`
	Transform    string    `json:"transform,omitempty" choices:"none,log,rank" help:"tame edge weights first"`
	Direction    string    `json:"direction,omitempty" methods:"joint,separate,aligned,omnibus,mase" choices:"both,out,in" help:"side of a directed graph to embed (default both; out with --scale none)"`
	Tol          float64   `json:"tol,omitempty" min:"1e-13" max:"0.1" help:"largest relative residual (default 1e-4)"`
	Seed         int64     `json:"seed,omitempty" help:"seed of every random choice"`
	Views        bool      `json:"views,omitempty" methods:"joint,aligned,omnibus,mds" help:"also write each graph's own positions, on common axes"`
	SaveBasis    bool      `json:"save_basis,omitempty" methods:"joint" help:"store what --reference needs"`
	Reference    string    `json:"reference,omitempty" path:"yes" methods:"joint" help:"project onto the axes of this saved result, without solving"`

	Dissimilarity string `json:"dissimilarity,omitempty" methods:"mds" choices:"path,dice" help:"distance between vertices (default path)"`
	Coordinates   string `json:"coordinates,omitempty" methods:"correspondence" choices:"principal,standard,symmetric" help:"scaling of the axes (default principal)"`

	Combine  string  `json:"combine,omitempty" methods:"centroid" choices:"mean,product,difference" help:"an edge's vector from its members' (default mean)"`
	Subgraph string  `json:"subgraph,omitempty" methods:"centroid" choices:"incident,ego" help:"the edges that a vertex averages (default incident)"`
	Vectors  string  `json:"vectors,omitempty" methods:"centroid" help:"starting vectors: covariates, random, both, or a file (default covariates if any, else random)"`
	Rounds   int     `json:"rounds,omitempty" methods:"centroid" min:"1" max:"1000" help:"times the result is fed back in (default 1; for mean, 4 from covariates and 16 from random vectors)"`
	Keep     float64 `json:"keep,omitempty" methods:"centroid" min:"0" max:"1" help:"share of the starting vectors mixed back in after each round (default 0)"`
	Unit     bool    `json:"unit,omitempty" methods:"centroid" help:"start from vectors of length 1; those of covariates are then principal components"`

	// CombineFunc replaces Combine in Go programs. It writes an edge's vector
	// from its members' vectors, and is called from several goroutines.
	CombineFunc func(edge []float64, members [][]float64) `json:"-" msgpack:"-"`
}

// WithDefaults returns e with every unset setting of its method filled in.
// Attributes says whether the job has covariates or features.
func (e Embedding) WithDefaults(attributes bool) Embedding {
	e.Method = cmp.Or(e.Method, Joint)
	if e.Reference != "" {
		return e // the saved result has the rest
	}
	e.Scale = cmp.Or(e.Scale, ScaleDegree)
	e.Transform = cmp.Or(e.Transform, "none")
	e.Tol = cmp.Or(e.Tol, 1e-4)
	switch e.Method {
	case MDS:
		e.Dissimilarity = cmp.Or(e.Dissimilarity, "path")
	case Correspondence:
		if e.Scale == ScaleDegree {
			e.Coordinates = cmp.Or(e.Coordinates, "principal")
		}
	case Centroid:
		e.centroidDefaults(attributes)
	default:
		if e.Scale == ScaleNone {
			e.Direction = cmp.Or(e.Direction, "out")
		}
		e.Direction = cmp.Or(e.Direction, "both")
	}
	return e
}

func (e *Embedding) centroidDefaults(attributes bool) {
	if e.CombineFunc == nil {
		e.Combine = cmp.Or(e.Combine, "mean")
	}
	e.Subgraph = cmp.Or(e.Subgraph, "incident")
	if attributes {
		e.Vectors = cmp.Or(e.Vectors, VectorsCovariates)
	}
	e.Vectors = cmp.Or(e.Vectors, VectorsRandom)
	if e.Combine == "mean" {
		e.Rounds = cmp.Or(e.Rounds, map[string]int{VectorsCovariates: 4, VectorsBoth: 4, VectorsRandom: 16}[e.Vectors])
	}
	e.Rounds = cmp.Or(e.Rounds, 1)
}

// VectorsFile returns the address of the centroid's vectors, or "" if they are not a file.
func (e Embedding) VectorsFile() string {
	switch e.Vectors {
	case VectorsCovariates, VectorsRandom, VectorsBoth:
		return ""
	}
	return e.Vectors
}

// Dim is a number of dimensions. Its zero value, written "auto", lets the method choose.
type Dim int

func (d Dim) String() string {
	if d == 0 {
		return "auto"
	}
	return strconv.Itoa(int(d))
}

// Set parses a number from 1, or "auto".
func (d *Dim) Set(text string) error {
	n, err := strconv.Atoi(text)
	if !strings.EqualFold(text, "auto") && (err != nil || n < 1) {
		return Errorf(InvalidJob, "dim is %q: give a whole number from 1, or auto", text)
	}
	*d = Dim(n)
	return nil
}

// Type names the value in a flag's help.
func (*Dim) Type() string { return "int|auto" }

// UnmarshalJSON accepts what Set does, quoted or not.
func (d *Dim) UnmarshalJSON(data []byte) error {
	text := string(data)
	_ = json.Unmarshal(data, &text) // a bare number is its own text
	return d.Set(text)
}

package graph

import (
	"errors"
	"slices"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/graphfuse/graphfuse/shared/raw"
)

// EncodeMsgpack writes the names without their index.
func (ids *IDs) EncodeMsgpack(e *msgpack.Encoder) error {
	return e.Encode(wireIDs{ids.text, ids.ends})
}

// DecodeMsgpack reads the names and indexes them.
func (ids *IDs) DecodeMsgpack(d *msgpack.Decoder) error {
	var w wireIDs
	if err := d.Decode(&w); err != nil {
		return err
	}
	if n := len(w.Ends); n > 0 && (w.Ends[0] < 0 || w.Ends[n-1] != int64(len(w.Text)) || !slices.IsSorted(w.Ends)) {
		return errors.New("graph: ids do not fit their text")
	}
	ids.text, ids.ends = w.Text, w.Ends
	ids.reindex()
	return nil
}

type wireIDs struct {
	Text []byte
	Ends raw.Slice[int64]
}

// wirePair is a matrix and its transpose, which is nil if it is the matrix itself.
type wirePair struct{ Matrix, Transpose *CSR }

func pairOf(matrix, transpose Matrix) (p wirePair, err error) {
	if p.Matrix, err = Whole(matrix); err == nil && transpose != matrix {
		p.Transpose, err = Whole(transpose)
	}
	return p, err
}

func (p wirePair) matrices() (matrix, transpose Matrix, err error) {
	if p.Transpose == nil {
		p.Transpose = p.Matrix
	}
	if !p.Matrix.valid() || !p.Transpose.valid() {
		return nil, nil, errors.New("graph: a matrix's entries do not fit its shape")
	}
	return p.Matrix, p.Transpose, nil
}

// valid reports whether every index is in range, which the kernels take on trust.
func (m *CSR) valid() bool {
	return m != nil && len(m.Offsets) > 0 && slices.IsSorted(m.Offsets) && Entries(m) == int64(len(m.Columns)) &&
		(m.Weights == nil || len(m.Weights) == len(m.Columns)) &&
		!slices.ContainsFunc(m.Columns, func(column int32) bool { return column < 0 || int(column) >= m.Width })
}

type wireGraph struct {
	Name, Series string
	Shape        Shape
	Pair         wirePair
}

// EncodeMsgpack writes the graph with all its entries, wherever they are kept.
func (g Graph) EncodeMsgpack(e *msgpack.Encoder) error {
	pair, err := pairOf(g.Out, g.In)
	if err != nil {
		return err
	}
	return e.Encode(wireGraph{g.Name, g.Series, g.Shape, pair})
}

// DecodeMsgpack reads a graph into memory.
func (g *Graph) DecodeMsgpack(d *msgpack.Decoder) (err error) {
	var w wireGraph
	if err := d.Decode(&w); err != nil {
		return err
	}
	g.Name, g.Series, g.Shape = w.Name, w.Series, w.Shape
	g.Out, g.In, err = w.Pair.matrices()
	return err
}

type wireFeatures struct {
	Name  string
	Names *IDs
	Pair  wirePair
}

// EncodeMsgpack writes the features with all their entries, wherever they are kept.
func (f Features) EncodeMsgpack(e *msgpack.Encoder) error {
	pair, err := pairOf(f.ByVertex, f.ByFeature)
	if err != nil {
		return err
	}
	return e.Encode(wireFeatures{f.Name, f.Names, pair})
}

// DecodeMsgpack reads features into memory.
func (f *Features) DecodeMsgpack(d *msgpack.Decoder) (err error) {
	var w wireFeatures
	if err := d.Decode(&w); err != nil {
		return err
	}
	f.Name, f.Names = w.Name, w.Names
	f.ByVertex, f.ByFeature, err = w.Pair.matrices()
	return err
}
